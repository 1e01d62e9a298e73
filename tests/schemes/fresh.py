"""Fresh keys of every scheme but PMark, for counting false positives."""

from dataclasses import replace

import numpy as np

from auditor.schemes.common.bins import valid_bins
from auditor.schemes.sglang.synthid import null_tables


def fresh(key, rng):
    """The same settings under a new secret."""
    tables, secret = dict(key.tables), int(rng.integers(1, 2**32))
    if key.scheme == "green-red":
        tables["secret"] = np.array([secret])
    elif key.scheme == "synthid":
        tables["keys"] = rng.integers(0, 2**16, len(tables["keys"]))
    elif key.scheme in ("vllm", "sglang"):
        tables["keys"] = rng.integers(0, 2**64, len(tables["keys"]), np.uint64).view(tables["keys"].dtype)
        tables |= null_tables(tables["keys"]) if "null_counts" in tables else {}
    elif key.scheme == "upv":
        # It was trained on random labels for random numbers, so it might as well have learnt them with
        # their bits shuffled and flipped, or with the colours swapped.
        weight = rng.permutation(tables["sub_net.layers.0.weight"], axis=1)
        flips = rng.integers(0, 2, weight.shape[1]).astype(np.float32)
        tables["sub_net.layers.0.weight"] = weight * (1 - 2 * flips)
        tables["sub_net.layers.0.bias"] = tables["sub_net.layers.0.bias"] + weight @ flips
        for name in ("output_layer.weight", "output_layer.bias"):
            tables[name] = tables[name] * (-1) ** secret
    else:
        tables["valid"] = valid_bins(secret, key.settings["bins"], key.settings["valid_share"], "cpu")
    return replace(key, tables=tables)

"""The screen's int8 weights, and the self-test that decides whether this machine may use them."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from auditor.encoder import runtime
from auditor.encoder.profiles import GRAPHS, RECIPE, SCREEN_GRAPH, SELF_TEST


def write_weights(published: Path, path: Path) -> None:
    """From the published weights, which are in the folder `published`."""
    # The optimiser would work out the whole graph as constants, and hold every step of it at once.
    recipe = runtime.open_session((GRAPHS / RECIPE).read_bytes(), published, optimize=False)
    with path.open("wb") as file:
        file.writelines(recipe.run(None, {}))


def works_from(folder: Path) -> bool:
    return passes_self_test(runtime.open_session((GRAPHS / SCREEN_GRAPH).read_bytes(), folder))


def passes_self_test(session: Any) -> bool:
    """Whether a few sentences come as near to their fp32 vectors as they did when the screen was made."""
    known = json.loads((GRAPHS / SELF_TEST).read_bytes())
    vectors = runtime.unit_vectors(session, [np.array(tokens, np.int32) for tokens in known["tokens"]])
    return bool((vectors * known["exact_vectors"]).sum(1).mean() >= known["least_mean_cosine"])

"""Writes the tables of docs/evaluation.md."""

import secrets
import time

import numpy as np

from benchmarks.data import parser
from benchmarks.evaluation import base, chat, highlighted, pooled, replay, screen, validity

PARTS = {
    "answers": chat.answers,
    "resampled": chat.with_candidates,
    "lengths": chat.lengths,
    "pooled": pooled.shares,
    "highlights": highlighted.shares,
    "edits": base.edits,
    "later": base.later_texts,
    "authors-key": base.authors_key,
    "disguises": base.disguised,
    "limits": base.limits,
    "false-positives": validity.false_positives,
    "spread": validity.spread,
    "screen": screen.losses,
    "n-and-b": replay.samples_and_channels,
    "distortion": replay.distortion,
}

if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    arguments.add_argument(
        "--seed", type=int, default=secrets.randbits(32), help="default: fresh keys each run"
    )
    options = arguments.parse_args()
    print(f"seed {options.seed}")
    rng = np.random.default_rng(options.seed)
    for part in options.only:
        PARTS[part](options.data, rng)
        print(f"{part}: done after {time.process_time():.0f} CPU seconds", flush=True)

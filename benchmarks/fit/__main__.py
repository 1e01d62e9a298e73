"""Refits every constant of the PMark test, and writes auditor/schemes/pmark/parameters.json.

It sees only the corpus's parts `fit` and `base-fit`, under fresh keys.
"""

import argparse
import json
import time

import numpy as np

from auditor.schemes.pmark import parameters
from benchmarks.fit import edit_models, emission_models, response_models

STAGES = {
    "centre": emission_models.centre,
    "emissions": emission_models.emissions,
    "resampled": emission_models.with_candidates,
    "innovations": emission_models.innovations,
    "alignments": edit_models.alignments,
    "responses": response_models.responses,
    "highlights": response_models.highlights,
}


def rounded(value):
    if isinstance(value, dict):
        return {name: rounded(each) for name, each in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [rounded(each) for each in value]
    return float(f"{value:.4g}") if isinstance(value, float) else value


def save(fitted):
    """A line for each model, so that a refit's diff can be read."""
    tables = []
    for name, table in rounded(vars(fitted)).items():
        nested = isinstance(table, list) and isinstance(table[0], list | dict)
        lines = "[\n  " + ",\n  ".join(map(json.dumps, table)) + "\n ]" if nested else json.dumps(table)
        tables.append(f' "{name}": {lines}')
    parameters.FILE.write_text("{\n" + ",\n".join(tables) + "\n}\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=STAGES, default=list(STAGES))
    rng, fitted = np.random.default_rng(0), parameters.FITTED
    for stage in parser.parse_args().only:
        fitted = STAGES[stage](fitted, rng)
        save(fitted)
        print(f"{stage}: done after {time.process_time():.0f} CPU seconds", flush=True)

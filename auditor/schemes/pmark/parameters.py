"""Every fitted constant of the test. They cost or gain power, and never validity.

`python -m benchmarks.fit` writes parameters.json. The module that uses a table says what its axes are.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from auditor.schemes.pmark.arrays import Floats

FILE = Path(__file__).with_name("parameters.json")


@dataclass(frozen=True, eq=False)
class Parameters:
    centre: Floats  # centres.py
    emissions: Floats  # emissions.py
    channel_gains: Floats
    edit_noise: Floats
    resampled: Floats  # resampled.py
    alignments: list[dict[str, Any]]  # alignment.py
    excerpts: list[dict[str, Any]]  # excerpts.py
    permutations: list[dict[str, Any]]  # permutation.py
    innovations: Floats  # innovations.py
    innovation_gains: Floats
    responses: list[dict[str, Any]]  # responses.py
    response_weights: Floats  # pivots_test.py
    highlight_above: float  # highlights.py

    @classmethod
    def load(cls) -> Self:
        def table(value: Any) -> Any:
            return (
                np.array(value, float)
                if isinstance(value, list) and not isinstance(value[0], dict)
                else value
            )

        return cls(**{name: table(value) for name, value in json.loads(FILE.read_bytes()).items()})


FITTED = Parameters.load()

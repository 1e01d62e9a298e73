"""The files of models/."""

import json
import tempfile
from dataclasses import replace
from pathlib import Path

from auditor.encoder import profiles, runtime
from tools.encoder import mpnet
from tools.encoder.graph import Weights
from tools.encoder.screen import Screen

# One for each path through the screen: with function words, short, and without fixed marks.
TRIAL_SENTENCES = [
    "The library on the square will close for a month, as its roof is to be mended.",
    "Bees navigate by polarised light.",
    "Who left 40 crates outside?",
]
TOLERANCE = 0.005  # of the mean cosine; another CPU's rounding moves it by under 0.001


def self_test(exact, screen, folder, tokenizer):
    """What `auditor.encoder.screen.passes_self_test` reads."""
    tokens, _ = runtime.tokenize(tokenizer, TRIAL_SENTENCES)
    vectors = runtime.unit_vectors(runtime.open_session(exact, folder), tokens)
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, screen.weights.name).write_bytes(b"".join(screen.weights.arrays.values()))
        screened = runtime.unit_vectors(runtime.open_session(screen.graph, Path(scratch)), tokens)
    known = {
        "least_mean_cosine": round(float((vectors * screened).sum(1).mean()) - TOLERANCE, 4),
        "tokens": [each.tolist() for each in tokens],
        "exact_vectors": vectors.astype(float).round(5).tolist(),
    }
    return json.dumps(known).encode() + b"\n"


def files(profile, folder, tokenizer, calibration):
    """{name: content}. `folder` holds the published weights."""
    weights = Weights.from_safetensors(folder / profiles.PUBLISHED_WEIGHTS)
    exact, screen = mpnet.exact(weights), Screen(weights, folder, tokenizer, calibration)
    hashes = profile.given | {screen.weights.name: screen.sha256}
    return {
        profiles.EXACT_GRAPH: exact,
        profiles.SCREEN_GRAPH: screen.graph,
        profiles.RECIPE: screen.recipe,
        profiles.SELF_TEST: self_test(exact, screen, folder, tokenizer),
        profiles.PROFILE: replace(profile, files=hashes, screen=screen.weights.name).dumps(),
    }

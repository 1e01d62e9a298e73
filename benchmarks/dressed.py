"""Marked chat answers, dressed as students dress them and saved as they save them, against the plain text.

python -m benchmarks.dressed [--part fit]    needs LibreOffice and Chromium
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from auditor.documents import read
from auditor.schemes.pmark.segmentations import segmentations
from benchmarks.corpus import store
from benchmarks.evaluation.texts import corpus
from benchmarks.evaluation.trials import detected, percent, prose_of, text_of
from benchmarks.tables import publish, table
from tests.documents.dresses import DRESSES, SAVED_AS, save

SENTENCES, KEYS = 14, 2  # of each answer; for each answer and variant of the mark


def flags(answer, paths, rng):
    """[path]: the share of fresh keys that detect it. Forms that are read alike are tested once."""
    keys = [answer.keys(variant, KEYS, rng) for variant in ("offline-best", "online")]
    keys = tuple(map(np.concatenate, zip(*keys, strict=True)))
    shares, known = [], {}
    for document in read(paths):
        cuts = segmentations(prose_of(document))
        if (alike := repr([(cut.texts, [*cut.opens], [*cut.numbered]) for cut in cuts])) not in known:
            known[alike] = detected(text_of(document), keys, encode=None).mean()
        shares.append(known[alike])
    return shares


def main():
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--part", default="held-out", choices=store.MODELS)
    arguments.add_argument("--folder", type=Path, help="keeps the files, and makes only those that it lacks")
    options = arguments.parse_args()
    answers, rng = corpus(options.part), np.random.default_rng(0)
    names = [
        [f"{answer.id.partition('/')[2]}-{place}" for place in range(len(DRESSES))] for answer in answers
    ]
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.folder or Path(scratch)
        texts = {
            name: dress(answer.sentences[:SENTENCES])
            for answer, own in zip(answers, names, strict=True)
            for name, dress in zip(own, DRESSES.values(), strict=True)
            if not (folder / f"{name}.web.pdf").exists()
        }
        save(texts, folder)
        shares = [
            flags(answer, [folder / f"{name}.{ending}" for name in own for ending in SAVED_AS], rng)
            for answer, own in zip(answers, names, strict=True)
        ]
    means = np.mean(shares, axis=0).reshape(len(DRESSES), -1)
    rows = [[dress, *(percent(share, 1) for share in row)] for dress, row in zip(DRESSES, means, strict=True)]
    publish("sentences.md", "dressed", table([f"{len(answers)} answers", *SAVED_AS.values()], rows))


if __name__ == "__main__":
    main()

"""Many tests, each under a key of its own, through the product's own splitter, cascade and statistic."""

from functools import cache

import numpy as np

from auditor.documents import from_text
from auditor.schemes.pmark import cascade
from auditor.schemes.pmark.emissions import EXACT_ERROR
from auditor.schemes.pmark.parameters import FITTED
from auditor.schemes.pmark.segmentations import segmentations
from auditor.schemes.pmark.statistic import Keys, weigh, with_bits_of
from auditor.schemes.pmark.text import Text
from auditor.sentences import split
from benchmarks import data
from benchmarks.evaluation import rekey

DEFAULT, LOOSE = 1e-4, 0.01


def prose_of(document):
    return split(from_text(document, "text") if isinstance(document, str) else document)


def text_of(document, encode=data.vectors, error=EXACT_ERROR, fitted=FITTED):
    return Text.of(segmentations(prose_of(document)), encode, error, fitted)


def looks(text, keys):
    """`keys` are pivots and rows, of one key or of many."""
    return weigh([text], Keys(*keys) if keys[1].ndim == 2 else Keys(keys[0][None], keys[1][None]))


def detected(text, keys, alphas=(DEFAULT,), encode=data.vectors):
    """[key, alpha]: whether `--exact` flags the text."""
    with_parts = cache(lambda: text.with_parts(encode) if encode else text)
    return np.array([_flags(look, np.array(alphas), with_parts) for look in looks(text, keys)])


def _flags(look, alphas, with_parts):
    """As `cascade.p_value` decides. The p-value is never above its bound, so one set of draws serves all."""
    passed = np.array([look.log_e_value > cascade.thresholds(alpha)[1] for alpha in alphas])
    flags = look.bound_without_parts() <= alphas
    if (doubtful := passed & ~flags).any():
        flags |= doubtful & (
            with_bits_of([look], [with_parts()])[0].p_value(alphas[doubtful].max()) <= alphas
        )
    return flags


def fresh_keys(rng, count, channels=4):
    rows = rng.integers(0, 2**channels, (count, rekey.ROWS))
    return rekey.random_pivots(rng, channels=channels, count=count), rows


def screen_vectors(sentences):
    return data.vectors(sentences, precision="screen")


def percent(share, digits=0):
    return f"{100 * np.mean(share):.{digits}f}%"

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from auditor.encoder.cache import CachedEncoder
from tests.tiny import TinyEncoder

TEXTS = st.sampled_from(["One.", "Two.", "Three.", "Four.", "word " * 400])


@given(st.lists(st.tuples(st.lists(TEXTS), st.sampled_from(["screen", "exact"]))), st.integers(1, 6))
def test_the_cache_changes_no_result(calls, size):
    plain, cached = TinyEncoder(noise=0.1), CachedEncoder(TinyEncoder(noise=0.1), size)
    for call in calls:
        np.testing.assert_equal(vars(cached.encode(*call)), vars(plain.encode(*call)))


def test_the_sentence_met_longest_ago_is_forgotten_first():
    inner = TinyEncoder()
    cached = CachedEncoder(inner, size=2)
    for text in "abacab":
        cached.encode([text])
    assert [text for text, _ in inner.seen] == list("abcb")

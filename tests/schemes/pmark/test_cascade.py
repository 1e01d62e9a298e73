import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from auditor import Auditor
from auditor.encoder import Encoded
from auditor.schemes.pmark import cascade
from auditor.schemes.pmark.payload import Payload
from tests import tiny

DOUBTFUL = cascade.DOUBTFUL / np.sqrt(768)


class Flipping(tiny.TinyEncoder):
    """A screen that puts the cosines of some sentences just on the wrong side of zero."""

    def __init__(self, key, flipped):
        super().__init__()
        self.pivots, self.flipped = Payload.of(key).pivots, flipped

    def encode(self, sentences, precision="exact"):
        encoded = super().encode(sentences, precision)
        for vector, text in zip(encoded.vectors, sentences, strict=True):
            if precision == "screen" and text in self.flipped:
                cosines = vector @ self.pivots
                vector -= self.pivots @ (cosines + np.sign(cosines) * DOUBTFUL * 0.9)
        return Encoded(encoded.vectors, encoded.cut, precision)


@given(st.floats(1e-12, 0.5))
def test_the_second_look_comes_first_and_both_well_before_a_detection(alpha):
    look, recheck = cascade.thresholds(alpha)
    assert look < recheck < -np.log(10 * alpha)


def test_a_second_look_recovers_marks_that_flipped_signs_hid(tiny_key, monkeypatch):
    texts = [tiny.marked(tiny_key, 6, seed) for seed in range(12)]
    encoder = Flipping(tiny_key, {sentence for text in texts for sentence in text[::2]})
    auditor = Auditor([tiny_key], encoders=lambda _: encoder)

    def detected():
        return {place for place, text in enumerate(texts) if auditor.scan_text(" ".join(text)).passages}

    with_it = detected()
    monkeypatch.setattr(cascade, "_second_look", lambda text, *_: text)
    assert detected() < with_it


def test_a_text_that_is_let_go_after_a_second_look_had_only_its_doubtful_sentences_encoded_again(tiny_key):
    pivots, looked = Payload.of(tiny_key).pivots, 0
    for seed in range(30):
        sentences, encoder = tiny.unmarked(20, seed), tiny.TinyEncoder(noise=0.1)
        finding = Auditor([tiny_key], alpha=0.01, encoders=lambda _, e=encoder: e).scan_text(
            " ".join(sentences)
        )
        again = [text for text, precision in encoder.seen if precision == "exact"]
        if again and finding.precision == "screen":
            cosines = encoder.encode(sentences, "screen").vectors @ pivots
            assert again == np.array(sentences)[abs(cosines).min(1) < DOUBTFUL].tolist()
            looked += 1
    assert looked >= 3


def test_halves_and_pairs_are_encoded_only_for_a_text_in_doubt(tiny_key):
    def encoded_besides(sentences):
        encoder = tiny.TinyEncoder()
        Auditor([tiny_key], encoders=lambda _: encoder).scan_text(" ".join(sentences))
        return {text for text, _ in encoder.seen} - set(sentences)

    doubtful = tiny.marked(tiny_key, 5)
    assert encoded_besides(doubtful) >= {" ".join(doubtful[:2])}
    assert not encoded_besides(tiny.marked(tiny_key, 20))
    assert not encoded_besides(tiny.unmarked(20))


def test_an_account_whose_evidence_the_screen_understates_is_detected(tiny_key):
    accounts = [[" ".join(tiny.marked(tiny_key, 2, 10 * a + post)) for post in range(4)] for a in range(12)]
    found = {}
    for exact in (True, False):
        auditor = Auditor([tiny_key], exact=exact, encoders=lambda _: tiny.TinyEncoder(noise=0.9))
        found[exact] = [auditor.scan_group(posts).verdict == "detected" for posts in accounts]
    assert sum(found[True]) >= 8
    assert found[False] == found[True]


def test_a_text_that_the_screen_stops_has_the_p_value_one(tiny_key):
    auditor = Auditor([tiny_key], encoders=lambda _: tiny.TinyEncoder(noise=0.1))
    findings = [auditor.scan_text(" ".join(tiny.unmarked(12, seed))) for seed in range(40)]
    assert {each.p_value for each in findings if each.precision == "screen"} == {1}

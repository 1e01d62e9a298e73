import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auditor.encoder import DEFAULT_ENCODER, identify, load, profiles, runtime
from auditor.errors import UsageError
from tests.encoder.conftest import Strict

SENTENCES = [
    "The ferry leaves at dawn, and the harbour master expects calm water until noon.",
    "Nobody on the committee had read the appendix.",
    "Prices rose by 4.2% in March, the steepest climb since the mill closed.",
    "Il faut arroser les tomates avant le coucher du soleil.",
    "She folded the map, put it in her coat, and walked on without a word to either of them.",
    "Why would a cell spend so much energy on pumping sodium?",
    "Not today.",
    "A literal <pad> or </s> is a token like any other.",
]
LONG = "The survey covered the northern valleys, and then the team went home. " * 40
# The first three components of the first three vectors, from sentence-transformers.
PUBLISHED = [[-0.04276, 0.06887, -0.04853], [0.04406, -0.0071, 0.01901], [-0.03219, 0.04325, 0.02008]]


def test_exact_vectors_are_the_published_ones(encoder):
    encoded = encoder.encode(SENTENCES[:3])
    assert encoded.precision == "exact"
    np.testing.assert_allclose(encoded.vectors[:, :3], PUBLISHED, atol=2e-5)
    np.testing.assert_allclose(np.linalg.norm(encoded.vectors, axis=1), 1, atol=1e-5)


@pytest.mark.full
def test_exact_vectors_match_sentence_transformers(encoder):
    from sentence_transformers import SentenceTransformer

    sentences = [*SENTENCES, LONG, "", "图书馆 🙂 Ærøskøbing"]
    original = SentenceTransformer(DEFAULT_ENCODER, revision=identify(DEFAULT_ENCODER).revision, device="cpu")
    cosines = (original.encode(sentences, batch_size=1) * encoder.encode(sentences).vectors).sum(1)
    assert cosines.min() > 0.99999


def test_the_screen_is_close_to_exact_also_on_odd_text(encoder):
    sentences = [*SENTENCES, "7"]
    cosines = (encoder.encode(sentences, "screen").vectors * encoder.encode(sentences).vectors).sum(1)
    assert 0.975 < cosines.mean() < 0.999
    assert cosines.min() > 0.92


@pytest.mark.parametrize("precision", ["screen", "exact"])
def test_a_vector_does_not_depend_on_its_batch(encoder, precision):
    together = encoder.encode([*SENTENCES, LONG[:400]], precision)
    with ThreadPoolExecutor(3) as callers:
        alone = list(callers.map(lambda text: encoder.encode([text], precision).vectors[0], SENTENCES))
    np.testing.assert_allclose(together.vectors[:-1], alone, rtol=0, atol=1e-6)


@pytest.mark.parametrize(
    "sentence",
    [
        "The parcel was held for a week at a depot in the U.S.",
        "The parcel was held for a week at a depot in the north, and then sent back...",
        "Was the parcel held for a week at a depot in the north, as they say?",
        "the parcel was held for a week at a depot in the north and that was that",
        "A: the parcel was held for a week at a depot in the north of the country.",
        "The parcel was held at the depot and " * 9 + "that was that.",
    ],
)
def test_the_screen_takes_no_short_cut_that_an_unusual_sentence_forbids(encoder, sentence):
    screened, exact = (encoder.encode([sentence], precision).vectors[0] for precision in ("screen", "exact"))
    assert screened @ exact > 0.94


WORDS = st.sampled_from(["the", "of", ",", ".", "harbour", "closed", "seven", "unremarkably", "</s>"])
RANDOM_SENTENCES = st.builds(
    lambda words, filler, end: " ".join(words + ["boats"] * filler) + end,
    st.lists(WORDS, max_size=12),
    st.sampled_from([0, 5, 14, 60]),
    st.sampled_from([".", ".", "?", ""]),
)


@settings(max_examples=25)
@given(st.lists(RANDOM_SENTENCES, min_size=2, max_size=6))
def test_no_mix_of_sentences_moves_a_screened_vector(encoder, sentences):
    alone = [encoder.encode([text], "screen").vectors[0] for text in sentences]
    np.testing.assert_allclose(encoder.encode(sentences, "screen").vectors, alone, rtol=0, atol=1e-6)


def test_a_screened_vector_does_not_depend_on_the_number_of_workers(encoder, monkeypatch):
    monkeypatch.setattr("auditor.encoder.copies.WORTH_A_COPY", 1)
    many = Strict(workers=5)
    vectors = [each.encode(SENTENCES, "screen").vectors for each in (encoder, many)]
    np.testing.assert_allclose(*vectors, rtol=0, atol=1e-6)


def test_a_sentence_past_the_token_limit_is_reported_as_cut(encoder):
    assert encoder.encode(["word " * 382, "word " * 383, "Short."], "screen").cut.tolist() == [
        False,
        True,
        False,
    ]


def test_no_sentences_give_no_vectors(encoder):
    assert encoder.encode([], "screen").vectors.shape == (0, 768)


def test_cuda_without_its_package_says_what_to_install(monkeypatch):
    monkeypatch.setattr(runtime._onnxruntime(), "get_available_providers", lambda: ["CPUExecutionProvider"])
    with pytest.raises(UsageError, match="onnxruntime-gpu"):
        load(identify(DEFAULT_ENCODER), device="cuda")


@pytest.mark.parametrize("damage", ["flipped", "truncated"])
def test_damaged_weights_are_refused(real_folder, new_machine, monkeypatch, damage):
    profile = profiles.built_in()
    profile.folder.mkdir()
    (profile.folder / profile.weights).touch()
    for name in ("tokenizer.json", profile.screen):
        shutil.copy(real_folder / name, profile.folder)
    with (profile.folder / profile.screen).open("r+b") as file:
        file.seek(50_000_000)
        file.write(b"damage") if damage == "flipped" else file.truncate()
    for precision in ("screen", "exact"):
        with pytest.raises(UsageError, match=r"damaged.*auditor model fetch"):
            load(profile.identity).encode(SENTENCES, precision)
    shutil.rmtree(profile.folder)

"""Our counts against the makers' detectors. A z-score is equal only if both of its counts are."""

import json
import subprocess
import sys
from functools import cache

import pytest

from auditor import Auditor
from auditor.encoder import load
from auditor.schemes import Batch, scheme
from tests.schemes import corpus, make_vectors, makers, support

VECTORS = json.loads(support.VECTORS.read_bytes())
TOKEN_LEVEL = [name for name, case in VECTORS.items() if case["scheme"] in corpus.TOKEN_LEVEL]


encoder = cache(load)


def our_score(key, text):
    return scheme(key.scheme).detector(key).score([support.prose(text)], Batch(encoder), 0.01)[0]


@pytest.mark.parametrize("name", make_vectors.CASES)
def test_the_makers_text_gets_the_makers_score(name):
    case = VECTORS[name]
    key = support.imported(case["scheme"], case["fields"])
    marked, other = our_score(key, case["text"]), our_score(key, make_vectors.OTHER_TEXT)
    assert (marked.published_z, other.published_z) == pytest.approx((case["z"], case["other_z"]))
    assert marked.p_value < other.p_value or name not in TOKEN_LEVEL  # the others' texts are too short


def test_a_scan_needs_neither_torch_nor_the_tokenizers_files(tmp_path):
    for name in corpus.TOKEN_LEVEL:
        support.key(name).save(tmp_path / name)
    program = (
        "import sys; sys.modules.update(torch=None, transformers=None, huggingface_hub=None)\n"
        "from auditor import Auditor, Key\n"
        "print(Auditor(map(Key.load, sys.argv[2:])).scan_text(sys.argv[1]).scheme)"
    )
    command = [sys.executable, "-c", program, corpus.texts("synthid")[0], *tmp_path.iterdir()]
    assert subprocess.run(command, capture_output=True, check=True).stdout.strip() == b"synthid"


@pytest.mark.full
@pytest.mark.parametrize("name", TOKEN_LEVEL)
def test_the_installed_makers_agree_on_marked_and_unmarked_text(name, tmp_path):
    case = VECTORS[name]
    config = make_vectors.write_files(case["fields"], tmp_path)
    device = {} if name == "upv" else {"device": "cpu"}
    key = scheme(case["scheme"]).import_key(config, {"tokenizer": makers.MODEL} | device)
    theirs = makers.detector(config)
    digits_and_spaces = corpus.texts("green-red")[10].replace("\xa0", " ")
    for text in (case["text"], digits_and_spaces, "Again and again. " * 20):
        assert our_score(key, text).published_z == pytest.approx(theirs(text))


@pytest.mark.full
@pytest.mark.parametrize("name", corpus.TOKEN_LEVEL)
def test_text_that_the_makers_write_now_is_detected_with_their_score(name):
    config = corpus.config(name)
    text = make_vectors.generate(config, corpus.texts("prompts")[0])
    finding = Auditor([corpus.key(name)], alpha=0.05).scan_text(text)
    assert finding.verdict == "detected"
    assert finding.published_z == pytest.approx(makers.detector(config)(text))
    assert ("public_key" in [note.code for note in finding.notes]) == (name == "upv")


@pytest.mark.full
def test_markllms_self_window_is_matched(tmp_path):
    """It shuffles the vocabulary once for each of its entries at every token, so this one is tiny."""
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers

    tokenizer = Tokenizer(models.WordLevel({f"w{token}": token for token in range(61)}, "w0"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    fields = support.KGW | {"window_scheme": "self", "prefix_length": 2}
    key = support.imported("green-red", fields, tokenizer=str(tmp_path), vocab_size="61")
    theirs = makers.markllm(make_vectors.write_files(fields, tmp_path), vocab_size=61)
    tokens = torch.randint(61, (150,), generator=torch.Generator().manual_seed(0))
    ours = our_score(key, " ".join(f"w{token}" for token in tokens.tolist()))
    assert ours.published_z == pytest.approx(theirs.utils.score_sequence(tokens)[0])

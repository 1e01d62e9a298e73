import json

import pytest
from click.testing import CliRunner

from auditor import Auditor, Key
from auditor.cli import main
from auditor.documents import from_text
from auditor.errors import UsageError
from auditor.schemes import Batch, hybrid, scheme
from tests import tiny
from tests.schemes import corpus, makers, support

TOKEN_MARKED = corpus.texts("green-red")[0]


@pytest.fixture
def paired(tiny_key):
    return hybrid.pair(tiny_key, support.key("green-red"))


def p_value(key, text):
    return support.auditor(key).scan_text(text).p_value


def test_each_mark_pays_for_the_other(paired, tiny_key, marked_text):
    assert p_value(paired, marked_text) == pytest.approx(p_value(tiny_key, marked_text) / 0.8, abs=0)
    assert p_value(paired, TOKEN_MARKED) == pytest.approx(
        p_value(support.key("green-red"), TOKEN_MARKED) / 0.2, abs=0
    )


def test_one_sentence_is_enough_for_the_token_level_half(paired, tiny_key):
    sentence = max(TOKEN_MARKED.split(". "), key=len)
    assert support.auditor(tiny_key).scan_text(sentence).verdict == "insufficient_text"
    assert support.auditor(paired, decoys=5).scan_text(sentence).verdict == "detected"
    assert support.auditor(paired).scan_text("Too short.").verdict == "insufficient_text"


def test_the_passages_of_both_marks_are_shown(paired, marked_text):
    text = "\n\n".join([marked_text, *corpus.texts("upv")[:2], TOKEN_MARKED])
    (examination,) = support.auditor(paired).examine_batch([from_text(text, "text")])
    first, last = examination.finding.passages
    assert first.start < len(marked_text) / 2 < first.end < len(text) - 2 * len(TOKEN_MARKED) < last.start
    assert {row["Mark"] for row in examination.location.workings} == {"pmark", "green-red"}


def test_only_exact_vectors_stand_behind_a_detection(paired):
    finding = Auditor([paired], encoders=lambda _: tiny.TinyEncoder(noise=0.05)).scan_text(TOKEN_MARKED)
    assert (finding.verdict, finding.precision) == ("detected", "exact")


def test_decoys_flag_no_more_than_their_share(paired, unmarked_text):
    proses, batch = (
        [support.prose(unmarked_text), support.prose("Short.")],
        Batch(lambda _: tiny.TinyEncoder()),
    )
    long, short = scheme("hybrid").detector(paired).decoys(proses, batch, 0.1, 1, 200)
    assert 0 < (long <= 0.1).mean() <= 0.14
    assert (short == 1).all()


def test_only_pmark_and_a_token_level_key_can_be_paired(paired, tiny_key):
    for first, second in [
        (support.key("synthid"), tiny_key),
        (tiny_key, support.key("semstamp")),
        (tiny_key, paired),
    ]:
        with pytest.raises(UsageError, match="in that order"):
            hybrid.pair(first, second)


def test_the_commands_import_pair_export_and_scan(tiny_key_file, tmp_path):
    def run(*arguments):
        result = CliRunner().invoke(main, list(map(str, arguments)), input=TOKEN_MARKED)
        assert result.exit_code == 0, result.output
        return result.stdout

    token, both = tmp_path / "token.key", tmp_path / "both.key"
    source = [corpus.config("green-red"), "--scheme", "green-red", "--tokenizer", makers.MODEL]
    run("key", "import", *source, "--set", "device=cpu", "--output", token)
    shown = run("key", "pair", tiny_key_file, token, "--name", "Both", "--output", both)
    assert Key.load(token).fingerprint in shown
    assert Key.load(tiny_key_file).fingerprint in shown
    finding = json.loads(run("scan", "-", "--key", both, "--format", "jsonl"))
    assert (finding["verdict"], finding["scheme"], finding["key_name"]) == ("detected", "hybrid", "Both")
    run("key", "export", both, "--output", tmp_path / "files")
    assert {"secret_mbit.json", "watermark.json"} < {file.name for file in (tmp_path / "files").iterdir()}


@pytest.mark.full
def test_three_really_doubly_marked_sentences_are_detected():
    from auditor.sentences import split_text

    auditor, text = Auditor([corpus.key("hybrid")]), corpus.texts("hybrid")[2]
    assert auditor.scan_text(" ".join(split_text(text)[:3])).verdict == "detected"
    assert Auditor([corpus.key("pmark")]).scan_text(text).verdict == "detected"

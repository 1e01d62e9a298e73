import pytest
from hypothesis import given
from hypothesis import strategies as st

from auditor.resampling.candidates import candidate, is_noise, trigrams


@pytest.mark.parametrize(
    ("continuation", "expected"),
    [
        (" The river rose", "The river rose."),
        (" The river rose. It fell again", "The river rose."),
        (" Did it rise? It did", "Did it rise?"),
        ("\n\nShe said “it rose.” Then it fell", 'She said "it rose."'),
        (" Dr. Smith left. ", "Dr. Smith left."),
        (" Half a pair \ud83d here", "Half a pair here."),
        ("", None),
        (" \n...", None),
    ],
)
def test_a_candidate_is_the_first_sentence_with_its_full_stop(continuation, expected):
    assert candidate(continuation) == expected


@pytest.mark.parametrize(
    ("continuation", "expected"),
    [
        ("\n\n## The plan\nIt is **simple**", "## The plan It is **simple**."),
        ("\n\n2", "2."),
        (" Try these:\n\n1. **Sleep**: go to bed", "Try these: 1."),
    ],
)
def test_a_chat_candidate_keeps_its_markdown_and_runs_over_line_breaks(continuation, expected):
    assert candidate(continuation, chat=True) == expected


@given(st.text(st.characters(), max_size=60), st.booleans())
def test_any_continuation_gives_one_encodable_line_or_nothing(continuation, chat):
    found = candidate(continuation, chat=chat)
    assert found is None or (found.encode() and "\n" not in found)


@pytest.mark.parametrize(
    ("document", "pool"),
    [
        (
            "The river rose in the night. The bridge was closed to traffic. Workers stayed at home.",
            ["Nobody could get to work on time.", "The mayor spoke to the press."],
        ),
        ("河水在夜里上涨，桥被关闭了。", ["第二天早上没有人能按时上班。"]),
    ],
)
def test_prose_is_not_noise_in_any_script(document, pool):
    assert not is_noise(pool, trigrams(document))
    assert is_noise(["xq7#kz 9fj2 qqpv zzkw@@ 0x1f."], trigrams(document))

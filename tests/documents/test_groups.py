import json
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from auditor.documents import Document, ReadOptions, Unreadable, from_record, grouped
from tests.documents.support import items, notes, zipped


def posts(*records, group_by="by", **settings):
    return items(
        "a.jsonl", "".join(json.dumps(each) + "\n" for each in records), group_by=group_by, **settings
    )


@given(
    st.lists(st.tuples(st.sampled_from("abc"), st.text("xy .\n", min_size=1).map("z{}".format)), min_size=1)
)
def test_groups_come_by_their_first_member_and_hold_each_text_at_its_offset(records):
    found = posts(*({"by": by, "text": text} for by, text in records))
    assert [group.id for group in found] == list(dict.fromkeys(by for by, _ in records))
    for group in found:
        own = [text for by, text in records if by == group.id]
        assert [group.text[member.start : member.end] for member in group.members] == own
        assert group.source.members == len(own)


@pytest.mark.parametrize(
    ("values", "name"),
    [
        ((0, 0.0, "0", " 0"), "0"),
        ((False, False), "false"),
        ((2**63 + 1,), str(2**63 + 1)),
        (("\ud800",), "\ufffd"),
    ],
)
def test_any_value_names_a_group(values, name):
    (group,) = posts(*({"user": {"id": value}, "text": "One."} for value in values), group_by="user.id")
    assert (group.id, group.source.members) == (name, len(values))


def test_documents_without_the_field_are_never_pooled():
    found = posts({"text": "One."}, {"by": None, "text": "Two."}, {"by": "", "text": "Three."})
    assert [(item.text, "no_group" in notes(item)) for item in found] == [
        (t, True) for t in ("One.", "Two.", "Three.")
    ]


def test_an_unreadable_member_has_its_own_error_and_counts_in_its_group():
    bad, worse, group, empty = posts(
        {"id": 1, "by": "a", "text": None}, {"by": "a", "text": "One."}, {"by": "b"}
    )
    assert [type(item) for item in (bad, worse, empty)] == [Unreadable] * 3
    assert (bad.id, group.id, group.text, group.source.members, empty.id) == ("1", "a", "One.", 2, "b")
    assert "1 document of 2" in notes(group)["unread_members"]


def test_a_group_keeps_a_shared_value_or_else_each_member_s():
    records = ({"id": n, "by": "a", "name": "A", "url": f"/{n}", "text": "One."} for n in (1, 2))
    (group,) = posts(*records, keep_fields=("name", "url"))
    assert group.source.fields == {"name": "A", "url": {"1": "/1", "2": "/2"}}


@pytest.mark.parametrize("limit", ["characters", "sentences"])
def test_a_group_past_a_limit_costs_no_other(limit):
    large, small = posts(*[{"by": "a", "text": "One."}] * 9, {"by": "b", "text": "Two."}, **{limit: 8})
    assert (f"--limit {limit}=" in large.reason, large.source.members, small.text) == (True, 9, "Two.")


def test_a_submitter_s_files_are_one_group_and_a_note_names_the_file():
    hidden = "<p>Shown.</p><p hidden>Not shown.</p>"
    files = {"a_1_1_x.txt": "One.", "b_2_2_x.txt": "Two.", "a_1_3_x.html": hidden, "a_1_4_x.pdf": ""}
    _, first, second = items("class.zip", zipped(files), group_by="submitter")
    assert (first.id, first.source.submitter, first.source.members) == ("a (1)", "a (1)", 3)
    assert (first.text, second.text) == ("One.\n\nShown.", "Two.")
    assert notes(first)["hidden_text"].startswith("In class.zip/a_1_3_x.html: ")


def test_memory_does_not_grow_with_the_number_of_groups():
    options = ReadOptions(group_by="by")
    records = (
        from_record({"by": n % 500, "text": f"{n} " + "word " * 1000}, "x", options) for n in range(1500)
    )
    tracemalloc.start()
    count = sum(isinstance(group, Document) for group in grouped(records, options))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 500
    assert peak < 750_000  # the texts are ten times that

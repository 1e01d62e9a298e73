import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from auditor.documents import Document, Ignored, ReadOptions, from_record, json_records
from tests.documents.support import items, refusal, zipped

POSTS = [{"id": "a", "text": "One café."}, {"id": "b", "text": 'Two [lines],\n{and} a "quote".'}]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=5,
)


def texts(name, value, **settings):
    return [getattr(item, "text", None) for item in items(name, json.dumps(value, indent=1), **settings)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("name", ["a.json", "A.JSONL", "a.txt"])
def test_an_array_is_read_however_it_was_saved(name, indent, encoding):
    found = items(name, json.dumps(POSTS, indent=indent, ensure_ascii=False).encode(encoding))
    assert [{"id": item.id, "text": item.text} for item in found] == POSTS


@pytest.mark.parametrize(
    "data",
    [
        json.dumps({"users": [{"name": "x"}], "page": {"posts": POSTS}, "count": 2}),
        "\n".join(json.dumps(post, indent=2) for post in POSTS),
        "".join(json.dumps([post]) + "\n" for post in POSTS),
    ],
    ids=["wrapped", "one after another", "an array a line"],
)
def test_records_are_found_inside_and_beside_one_another(data):
    assert [item.id for item in items("a.json", data)] == ["a", "b"]


def test_an_object_with_a_text_is_one_record():
    assert texts("a.json", {"text": "Own.", "blocks": [{"text": "Copy."}]}) == ["Own."]
    assert texts("a.json", {"data": {"text": "Own."}}, text_field="data.text") == ["Own."]


@given(
    st.lists(st.tuples(st.text(st.characters(exclude_characters="\ufeff")), VALUES), min_size=1, max_size=4),
    st.integers(1, 40),
)
def test_an_array_cut_into_pieces_anywhere_gives_what_json_lines_give(records, piece):
    records = [{"id": number, "more": more, "text": text} for number, (text, more) in enumerate(records)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_records, "_PIECE", piece)
        array = items("a.json", json.dumps({"n": 1.5e300, "posts": records}), keep_fields=("more",))
    lines = items("a.jsonl", "\n".join(map(json.dumps, records)), keep_fields=("more",))
    assert [(a.id, a.text, a.source.fields) for a in array] == [
        (a.id, a.text, a.source.fields) for a in lines
    ]


def test_a_bad_record_costs_only_itself_and_bad_syntax_the_rest():
    assert texts("a.json", [{"x": 1}, POSTS[0], 7, {"text": None}]) == [None, "One café.", None, None]
    first, rest = items("a.json", '[{"text": "One."},\n{"text": "Two." "x"},\n{"text": "Three."}]')
    assert (first.text, "line 2" in rest.reason, "not read" in rest.reason) == ("One.", True, True)
    assert "line 1" in refusal("a.json", f"```json\n{json.dumps(POSTS)}\n```")
    assert "cut short" in items("a.json", json.dumps(POSTS)[:-1])[-1].reason
    assert "--limit file_mb=" in refusal("a.json", json.dumps([{"text": "x" * 1_100_000}]), file_mb=1)


def test_a_wrong_text_field_is_one_error_that_lists_the_nested_fields():
    assert "'id', 'data.body'" in refusal("a.json", json.dumps([{"id": 1, "data": {"body": "x"}}] * 3))


def test_fields_are_named_by_their_paths_and_kept_as_they_came():
    record = {
        "data": {"Text": "One.", "n": 0, "tags": ["x", {"y": 1.5}], "nan": float("nan")},
        "a.b": "\ud800",
    }
    kept = {
        "data.tags": ["x", {"y": 1.5}],
        "data.tags.1.y": 1.5,
        "data.nan": None,
        "a.b": "\ufffd",
        "z": None,
    }
    item = from_record(record, "x", ReadOptions(None, "data.text", "data.n", keep_fields=tuple(kept)))
    assert (item.id, item.text, item.source.fields) == ("0", "One.", kept)


def groups(found):
    return {item.id: item.text for item in found if isinstance(item, Document)}


def test_slack_s_export_groups_by_user():
    def message(user, text):
        blocks = [{"type": "rich_text", "elements": [{"type": "text", "text": text}]}]
        return {"user": user, "type": "message", "ts": "1772445600.000100", "blocks": blocks, "text": text}

    export = {
        "channels.json": [{"id": "C1", "name": "general", "topic": {"value": ""}}],
        "users.json": [{"id": "U1", "name": "student01"}],
        "integration_logs.json": [],
        "general/2026-03-02.json": [message("U1", "One."), message("U2", "Two.")],
        "general/2026-03-03.json": [message("U1", "Three.")],
    }
    found = items("a.zip", zipped({k: json.dumps(v, indent=4) for k, v in export.items()}), group_by="user")
    assert groups(found) == {"U1": "One.\n\nThree.", "U2": "Two."}
    assert [type(item) for item in found[:-2]] == [Ignored] * 3


@pytest.mark.parametrize("whole_account", [False, True])
def test_telegram_s_export_groups_by_sender_and_joins_formatted_text(whole_account):
    formatted = ["It is ", {"type": "bold", "text": "very"}, " good."]
    messages = [
        {"id": 1, "type": "service", "actor_id": "user1", "action": "join_group_by_link", "text": ""},
        {"id": 2, "type": "message", "from": "A", "from_id": "user1", "text": formatted, "text_entities": []},
        {"id": 3, "type": "message", "from": "A", "from_id": "user1", "text": "Yes."},
    ]
    export = {"name": "Chat", "type": "private_group", "id": 9, "messages": messages}
    if whole_account:
        export = {"about": "", "contacts": {"list": [{"first_name": "A"}]}, "chats": {"list": [export]}}
    notice, group = items(
        "result.json", json.dumps(export, indent=1), group_by="from_id", keep_fields=("from",)
    )
    assert isinstance(notice, Ignored)
    assert (group.id, group.text, group.source.fields) == ("user1", "It is very good.\n\nYes.", {"from": "A"})


def test_discord_s_export_groups_by_author():
    messages = [{"id": str(n), "content": f"Post {n}.", "author": {"id": str(n % 2)}} for n in range(3)]
    export = {"guild": {"id": "1"}, "channel": {"id": "2"}, "messages": messages, "messageCount": 3}
    found = items("a.json", json.dumps(export, indent=2), text_field="content", group_by="author.id")
    assert groups(found) == {"0": "Post 0.\n\nPost 2.", "1": "Post 1."}

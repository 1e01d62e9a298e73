import csv
import gzip
import io
import json
import os
import tracemalloc
from collections import deque
from datetime import date

import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from auditor.documents import Document, ReadOptions, from_record, read
from tests.documents.support import items, refusal

RECORDS = [("a", "It’s a “good” café; the owner said so, twice."), ("b", 'Two lines,\nand a "quote".')]


def jsonl(records=RECORDS, names=("id", "text")):
    return "".join(
        json.dumps(dict(zip(names, each, strict=True)), ensure_ascii=False) + "\n" for each in records
    )


def table(records=RECORDS, names=("id", "text"), **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows([names, *records])
    return file.getvalue()


def parquet(columns, **options):
    file = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(columns), file, **options)
    return file.getvalue()


def outcome(name, data, **settings):
    """Each record's id, and its text or else None."""
    return [(item.id, getattr(item, "text", None)) for item in items(name, data, **settings)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", jsonl()),
        ("A.JSONL", "\r\n" + jsonl(names=("ID", "Text")).replace("\n", "\r\n\r\n")),
        ("a.json", jsonl()),
        ("a.txt", jsonl()),
        ("a.csv", table()),
        ("a.txt", table(delimiter="\t")),
        ("A.CSV", table(names=(" Id", "TEXT "), delimiter=";", lineterminator="\r")),
        ("a.csv", "sep=;\nPosts, with their text\n;\n" + table(delimiter=";") + ";\n\n"),
    ],
    ids=range(8),
)
def test_records_as_people_save_them_give_the_same_documents(name, text, encoding):
    assert outcome(name, text.encode(encoding)) == RECORDS


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")), min_size=1, max_size=4))
def test_any_text_comes_back_from_a_record_file_unchanged(texts):
    records = [(f"r{number}", text) for number, text in enumerate(texts)]
    assert outcome("a.jsonl", jsonl(records)) == records
    assert outcome("a.csv", table(records, quoting=csv.QUOTE_ALL)) == records


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.jsonl.gz", jsonl().encode()),
        ("a.csv.gz", table().encode()),
        ("a.parquet.gz", parquet({"ID": ["a", "b"], "Text": [text for _, text in RECORDS], "other": [1, 2]})),
    ],
    ids=["jsonl", "csv", "parquet"],
)
def test_records_are_read_with_and_without_gzip(name, data):
    assert outcome(name, gzip.compress(data)) == outcome(name.removesuffix(".gz"), data) == RECORDS


def test_other_fields_can_be_named_and_the_prompt_is_kept_apart():
    (item,) = items("a.csv", "post,body,prompt\n7,The text.,The prompt.", text_field="body", id_field="post")
    assert (item.id, item.text, item.prompt) == ("7", "The text.", "The prompt.")


@pytest.mark.parametrize(
    ("id", "shown"), [(0, "0"), (7.0, "7"), (None, "spare"), ("", "spare"), ("\ud800", "\ufffd")]
)
def test_an_id_is_always_text(id, shown):
    assert from_record({"id": id, "text": "A text."}, "spare").id == shown


def test_a_lone_surrogate_is_replaced_in_place():
    assert outcome("a.jsonl", '{"text": "a\\ud83d b"}') == [("a.jsonl:1", "a\ufffd b")]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"text": "cut', "Line 2 is not valid JSON"),
        (b"[" * 100_000, "not valid JSON"),
        (b"\xff\xfe\x81", "not valid JSON"),
        (b'["text"]', "not a JSON object"),
        (b'{"body": "x"}', "its fields are 'body'"),
        (b'{"text": null}', "is empty"),
        (b'{"text": 5}', "does not hold text"),
        (b'{"text": "' + b"x" * 200 + b'"}', "--limit characters="),
        (b'{"text": "' + b"x" * 2_500_000 + b'"}', "--limit file_mb="),
    ],
    ids=range(9),
)
def test_a_bad_line_costs_only_itself(line, cause):
    good = jsonl(RECORDS[:1]).encode()
    first, bad, last = items("a.jsonl", good + line + b"\n" + good, file_mb=1, characters=100)
    assert first.text == last.text == RECORDS[0][1]
    assert (bad.id, cause in bad.reason) == ("a.jsonl:2", True)


@pytest.mark.parametrize("row", ['2,"never closed', "2,an unquoted, comma", "2", "2," + "x" * 500])
def test_a_bad_row_costs_only_itself(row):
    found = outcome("a.csv", f'id,text\n1,One.\n{row}\n3,Three.\n4,"Four."\n', characters=100)
    assert [text for _, text in found] == ["One.", None, "Three.", "Four."]


def test_a_table_without_quoting_keeps_its_quotes_and_commas():
    assert outcome("a.tsv", 'id\ttext\n1\t"So," he said.\n') == [("1", '"So," he said.')]
    assert outcome("a.csv", "text\nOne, two.\n") == [("a.csv:1", "One, two.")]


@pytest.mark.parametrize("row", ["{id},{text}", "{text},{id}", "{id};{text};ok"])
def test_two_stray_quotes_swallow_no_rows(row):
    records = [("id", "text"), ("1", '"So it began.'), ("2", "It went on."), ("3", 'It was 6"')]
    found = items("a.csv", "".join(row.format(id=id, text=text) + "\n" for id, text in records))
    assert [(item.id, item.text) for item in found] == records[1:]
    assert "lines 2 and 4" in found[1].notes[0].message


@pytest.mark.parametrize("text", ["One,\nHowever, two.", "It cost\n1,000 in all.", "Call\nprint(a,b)"])
def test_a_text_of_several_lines_with_commas_is_one_record(text):
    assert outcome("a.csv", table([("1", text)])) == [("1", text)]


def test_parquet_s_nested_fields_are_read_grouped_and_kept():
    data = [{"text": "One.", "by": 0, "tags": ["x"]}, {"text": "Two.", "by": 0, "tags": ["x"]}]
    file = parquet({"data": data, "day": [date(2026, 3, 2)] * 2})
    (group,) = items(
        "a", file, text_field="data.text", group_by="data.by", keep_fields=("day", "data.tags.0")
    )
    assert (group.id, group.text) == ("0", "One.\n\nTwo.")
    assert group.source.fields == {"day": "2026-03-02", "data.tags.0": "x"}


def test_a_small_parquet_file_that_stands_for_much_text_keeps_to_the_limits():
    def repeated(times):
        texts = pyarrow.DictionaryArray.from_arrays([0, *[1] * times, 0], ["One.", "x" * 1_000_000])
        return parquet({"id": range(times + 2), "text": texts}, compression="zstd", store_schema=False)

    first, long, last = items("a", repeated(1), characters=1000)
    assert (first.text, long.id, "--limit characters=" in long.reason, last.text) == (
        "One.",
        "1",
        True,
        "One.",
    )
    assert "to 100002 cannot be read" in items("a", repeated(100_000), characters=1000)[-1].reason
    assert "--limit archive_mb=" in items("a", repeated(20), archive_mb=1)[-1].reason


def test_a_missing_or_doubled_text_column_is_named():
    assert "'id', 'body'" in refusal("a.csv", "id;body\n1;x\n")
    assert "--text-field" in refusal("a.parquet", parquet({"body": ["x"]}))
    assert "Two columns" in refusal("a.csv", "text,text\nx,y\n")


def test_a_file_without_records_is_an_error_that_names_the_cause():
    for name, data in (("a.jsonl", ""), ("a.json", "[]"), ("a.csv", ""), ("a.csv", "id,text\n,\n")):
        assert "no records" in refusal(name, data)


def test_a_damaged_row_group_costs_only_its_rows():
    data = parquet({"text": ["One.", "Two.", None, "Four."]}, row_group_size=1, use_dictionary=False)
    start = pyarrow.parquet.read_metadata(io.BytesIO(data)).row_group(1).column(0).data_page_offset
    damaged = data[:start] + b"\xff" * 12 + data[start + 12 :]
    assert [text for _, text in outcome("a.parquet", damaged)] == ["One.", None, None, "Four."]


def test_a_cut_gzip_file_gives_its_whole_records_and_then_an_error():
    data = gzip.compress(jsonl([(number, f"Post {number}.") for number in range(1000)]).encode())
    *whole, last = items("a.jsonl.gz", data[: len(data) // 2])
    assert [item.text for item in whole] == [f"Post {number}." for number in range(len(whole))]
    assert len(whole) > 400
    assert "cut short" in last.reason


@pytest.mark.parametrize(("format", "lines"), [("jsonl", '{"text": "One."}\n'), ("csv", "text\r\nOne.\r\n")])
def test_a_record_from_a_pipe_comes_while_the_pipe_is_open(format, lines, monkeypatch):
    reading, writing = os.pipe()
    with os.fdopen(reading, encoding="utf-8") as stdin, os.fdopen(writing, "wb", buffering=0) as pipe:
        monkeypatch.setattr("sys.stdin", stdin)
        pipe.write(lines.encode())
        if os.name == "posix":
            os.set_blocking(reading, False)  # so that waiting for more fails, and does not hang
        assert next(read(["-"], ReadOptions(input_format=format))).text == "One."


def array(records):
    return '{"posts": [%s]}' % ",".join(jsonl(records).splitlines())  # noqa: UP031


@pytest.mark.parametrize(("ending", "write"), [("jsonl", jsonl), ("json", array), ("csv", table)])
def test_memory_does_not_grow_with_the_file(ending, write, tmp_path):
    path = tmp_path / f"a.{ending}.gz"
    path.write_bytes(gzip.compress(write([(number, "word " * 2000) for number in range(500)]).encode(), 1))
    tracemalloc.start()
    (last,) = deque(read([path]), maxlen=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert isinstance(last, Document)
    assert peak < 1_000_000  # the file unpacks to five times that

import json
from dataclasses import asdict

from hypothesis import given, settings
from hypothesis import strategies as st

from auditor.documents import Document, Limits
from auditor.documents.readers import html, pdf, rtf
from auditor.errors import DocumentError
from tests.documents import support
from tests.documents.support import SENTENCES

WORDS = [
    *SENTENCES[:2],
    "References",
    "Example (2019).",
    "é🌳",
    "word",
    "Word",
    " ",
    "\n",
    "\n\n",
    "\r",
    "\t",
    ".",
]
HTML = [
    "<p>",
    "<pre>",
    "<table><td>",
    "</table>",
    "<h1>",
    "<br>",
    "<sup>",
    "<b hidden>",
    "</b>",
    "<blockquote>",
]
HTML += ["<style>", "</style>", "p{", "}", "display:none", "@media", "<p style='color:white'>", "&#xD800;"]
RTF = [*"{}\\", r"\par ", r"\u-10180?", r"\u-8397?", r"\'e9", r"\v ", r"\intbl ", r"\footnote ", r"\bin2 "]
RTF += [r"\*", r"\uc-3 ", r"\colortbl;", r"\cf9 ", r"\fcharset128 ", r"\super ", r"\deleted ", r"\ansicpg7 "]


def made_of(pieces):
    return st.lists(st.sampled_from(WORDS + pieces), max_size=25).map("".join)


def check(item):
    """Regions and pages lie inside the text, in order, and the whole of it can be written out."""
    assert all(0 <= region.start < region.end <= len(item.text) for region in item.regions)
    assert [region.start for region in item.regions] == sorted(region.start for region in item.regions)
    assert list(item.page_starts) == sorted(min(start, len(item.text)) for start in item.page_starts)
    json.dumps([item.text, item.links, item.headers, *map(asdict, item.notes)], ensure_ascii=False).encode()


@given(made_of(HTML))
def test_any_html_is_read(source):
    check(html.content_of(source))


@given(made_of(RTF))
def test_any_rtf_is_read_or_refused(source):
    try:
        content = rtf.read(rf"{{\rtf1 {source}}}}}}}".encode(), Limits())
    except DocumentError:
        assert source.count("{") + source.count("\\") > 0
    else:
        check(content)


PIECE = st.tuples(
    st.sampled_from([*SENTENCES[:2], "and so on-", "1", "-", "Word", "a      b      c", "note.12"]),
    st.integers(0, 500),
    st.integers(0, 790),
    st.sampled_from(["", "/F 7 Tf", "/F 30 Tf", "/F 0 Tf", "1 g"]),
)


@settings(max_examples=60)
@given(st.lists(st.lists(PIECE, max_size=8), min_size=1, max_size=3))
def test_a_sentence_of_a_pdf_is_found_on_its_own_page(pages):
    markers = [f"This stands on page {'x' * number}y alone." for number in range(len(pages))]
    drawings = [
        "".join(support.drawn([text], x, y, before) for text, x, y, before in page if not 350 < y < 450)
        + support.drawn([marker], y=400)
        for page, marker in zip(pages, markers, strict=True)
    ]
    content = pdf.read(support.pdf(*drawings), Limits())
    check(content)
    item = Document("a", content.text, page_starts=content.page_starts)
    assert [item.page_at(item.text.index(marker)) for marker in markers] == list(range(1, len(pages) + 1))

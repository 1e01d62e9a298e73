"""Searching, going back and printing, which differ between Chromium and Firefox."""

import pytest

from auditor.documents import Document, group_of
from tests import tiny
from tests.browsers import driver, printed, until  # noqa: F401

pytestmark = pytest.mark.full

NAMES = ["Student O’Connor", "José García", "Łukasz Student", "学生 一"]


@pytest.fixture
def window(driver):  # noqa: F811
    return driver


@pytest.fixture
def folder(write_report, examine, tiny_key, unmarked_text):
    essay = "\n\n".join(" ".join(tiny.unmarked(10, n)) for n in range(12)) + " ".join(
        tiny.marked(tiny_key, 14)
    )
    plain = examine(unmarked_text)
    results = [examine(essay, "/cases/essay.txt", NAMES[0], p_value=2e-10)]
    results += [
        examine(unmarked_text, "/cases/b.txt", name, p_value=0.1 * n) for n, name in enumerate(NAMES[1:], 1)
    ]
    return write_report([*results, *[plain] * 60], case="AI-17")


def submitters(window):
    cells = "[...document.querySelectorAll('tbody tr:not([hidden]) td:nth-child(2)')]"
    return [name for name in window.execute_script(f"return {cells}.map((cell) => cell.textContent)") if name]


def test_search_finds_names_as_people_type_them(window, folder):
    window.get((folder / "index.html").as_uri())
    box = window.find_element("id", "search")
    for typed, name in zip(["O'Connor", "garcia jose", "lukasz", "学生"], NAMES, strict=True):
        box.clear()
        box.send_keys(typed)
        assert submitters(window) == [name]
    window.find_element("css selector", "tbody tr:not([hidden]) a").click()
    until(window, lambda: "Watermark not detected" in window.page_source)


def test_back_keeps_the_sort_and_the_filter(window, folder):
    window.get((folder / "index.html").as_uri())
    for _ in range(2):
        window.find_element("xpath", "//button[.='p-value']").click()
    window.find_element("xpath", "//option[@value='not_detected']").click()
    assert submitters(window) == NAMES[:0:-1]
    window.find_element("link text", "b.txt").click()
    until(window, lambda: "report.html" in window.current_url)
    window.back()
    until(window, lambda: "index.html" in window.current_url)
    assert submitters(window) == NAMES[:0:-1]
    assert window.find_element("id", "standing").get_attribute("value") == "not_detected"


def test_every_sheet_of_the_index_has_its_headings(window, folder):
    window.get((folder / "index.html").as_uri())
    sheets = [sheet for sheet in printed(window) if "Not detected" in sheet]
    assert len(sheets) > 1
    assert all("Submitter" in sheet and "Case AI-17" in sheet for sheet in sheets)


def test_every_sheet_of_a_page_has_the_documents_name_and_number(window, folder):
    window.get(min(folder.glob("documents/*/report.html")).as_uri())
    sheets = printed(window)
    assert len(sheets) > 2
    for number, sheet in enumerate(sheets, 1):
        assert f"Document 1 · {NAMES[0]} · essay.txt" in sheet
        assert window.name == "firefox" or f"Sheet {number} of {len(sheets)}" in sheet


def test_a_group_of_2000_posts_opens_on_those_with_evidence(window, write_report, tiny_auditor, tiny_key):
    texts = [tiny.marked(tiny_key, 12, n) if n % 700 == 9 else tiny.unmarked(1, n) for n in range(2000)]
    group = group_of("heron", [Document(f"post {n}", " ".join(text)) for n, text in enumerate(texts)])
    window.get(next(write_report(tiny_auditor.examine_batch([group])).glob("*/*/report.html")).as_uri())
    visible = "[...document.querySelectorAll('.member bdi')].filter((name) => name.checkVisibility())"
    shown = window.execute_script(f"return {visible}.map((name) => name.textContent)")
    assert {"post 9", "post 709", "post 1409"} & set(shown)
    assert len(shown) < 100
    window.find_element("tag name", "summary").click()
    assert window.execute_script(f"return {visible}.length") == 2000

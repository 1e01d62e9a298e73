"""Dresses a chat answer as students dress it, and saves it as they save it."""

import json
import re

from markdown_it import MarkdownIt

from tests.documents.office import convert, print_pages

CITED = ["Okafor, 2019", "Lindqvist & Rao, 2021, p. 44", "Moreau et al., 2020; Tanaka, 2017"]
SOURCES = [
    "Okafor, N. (2019). A short history of the question. Example Press.",
    "Lindqvist, M., & Rao, P. (2021). Causes and effects. Sample Reports, 12(3), 41–67.",
    "Moreau, C., Ito, K., & Silva, A. (2020). What we know so far. https://example.org/report",
]
COVER = [
    "Coursework, Second Term",
    "Student 01",
    "Department of General Studies",
    "Example University",
    "4 May 2026",
]
PAGE_BREAK = "\n\n---\n\n"
SAVED_AS = {
    "txt": "Markdown",
    "plain.txt": "Plain text",
    "docx": "DOCX",
    "pdf": "PDF (LibreOffice)",
    "web.pdf": "PDF (Chromium)",
    "jsonl": "HTML post",
}
_MARKDOWN = MarkdownIt("commonmark", {"breaks": True, "html": False}).enable("table")


def cited(sentences, ending):
    """With `ending(n)` for the full stop of every second sentence."""
    places = [place for place, each in enumerate(sentences) if re.search(r"[a-z]\.\Z", each)][::2]
    endings = {place: ending(number) for number, place in enumerate(places)}
    text = "".join(each[:-1] + endings[n] if n in endings else each for n, each in enumerate(sentences))
    return text, len(places)


def apa(sentences):
    return "\n\n".join([cited(sentences, lambda n: f" ({CITED[n % 3]}).")[0], "## References", *SOURCES])


def numeric(sentences):
    sources = (f"[{number}] {source}" for number, source in enumerate(SOURCES, 1))
    return "\n\n".join([cited(sentences, lambda n: f" [{n % 3 + 1}].")[0], "## References", *sources])


def footnotes(sentences):
    text, count = cited(sentences, lambda n: f".[^{n + 1}]")
    return "\n\n".join([text, *(f"[^{n + 1}]: {SOURCES[n % 3]}" for n in range(count))])


def bullets(sentences):
    """A bullet for each sentence, without its full stop or any number that it had."""
    lines = (line for each in sentences for line in each.splitlines())
    items = (re.sub(r"\A\s*(?:[-*] |#+ |\d+\.)", "", line).strip().removesuffix(".") for line in lines)
    return "\n".join(f"- {item}" for item in items if item)


def cover_page(sentences):
    return "\n\n".join(COVER) + PAGE_BREAK + "".join(sentences)


DRESSES = {
    "as it came": "".join,
    "APA citations": apa,
    "numeric citations": numeric,
    "footnotes": footnotes,
    "bullets": bullets,
    "cover page": cover_page,
}


def rendered(markdown):
    """With footnotes in the form that LibreOffice imports as real ones."""
    html = _MARKDOWN.render(markdown).replace("<hr />\n<p>", '<p style="page-break-before: always">')
    number = r'<a class="sdfootnotesym" name="sdfootnote\1sym" href="#sdfootnote\1anc">\1</a>'
    note = rf'<div id="sdfootnote\1"><p>{number} \2</p></div>'
    mark = r'<a class="sdfootnoteanc" name="sdfootnote\1anc" href="#sdfootnote\1sym"><sup>\1</sup></a>'
    return re.sub(r"\[\^(\d+)\]", mark, re.sub(r"<p>\[\^(\d+)\]: (.*?)</p>", note, html))


def save(texts, folder):
    """Each of {name: Markdown} as folder/name.ending, for every ending in SAVED_AS."""
    pages = {}
    for name, markdown in texts.items():
        pages[name] = (
            f'<!doctype html><html lang="en"><meta charset="utf-8"><body>{rendered(markdown)}</body></html>'
        )
        (folder / f"{name}.txt").write_text(markdown, encoding="utf-8")
        (folder / f"{name}.html").write_text(pages[name], encoding="utf-8")
        (folder / f"{name}.jsonl").write_text(json.dumps({"text": rendered(markdown)}), encoding="utf-8")
    sources = [folder / f"{name}.html" for name in texts]
    for first in range(0, len(sources), 100):
        for format in ("docx", "pdf", "plain.txt:Text (encoded):UTF8"):
            convert(sources[first : first + 100], format, folder, "--infilter=HTML (StarWriter)")
    print_pages({folder / f"{name}.web.pdf": page for name, page in pages.items()})

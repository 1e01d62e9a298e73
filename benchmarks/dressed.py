"""Marked chat answers, dressed as students dress them and saved as they save them, against the plain text.

python -m benchmarks.dressed [--part fit]    needs LibreOffice and Chromium
"""

import argparse
import json
import re
import tempfile
from pathlib import Path

import numpy as np
from markdown_it import MarkdownIt

from auditor.documents import read
from auditor.schemes.pmark.segmentations import segmentations
from benchmarks.corpus import store
from benchmarks.evaluation.texts import corpus
from benchmarks.evaluation.trials import detected, percent, prose_of, text_of
from benchmarks.office import convert, print_pages
from benchmarks.tables import publish, table

SENTENCES, KEYS = 14, 2  # of each answer; for each answer and variant of the mark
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


def flags(answer, paths, rng):
    """[path]: the share of fresh keys that detect it. Forms that are read alike are tested once."""
    keys = [answer.keys(variant, KEYS, rng) for variant in ("offline-best", "online")]
    keys = tuple(map(np.concatenate, zip(*keys, strict=True)))
    shares, known = [], {}
    for document in read(paths):
        cuts = segmentations(prose_of(document))
        if (alike := repr([(cut.texts, [*cut.opens], [*cut.numbered]) for cut in cuts])) not in known:
            known[alike] = detected(text_of(document), keys, encode=None).mean()
        shares.append(known[alike])
    return shares


def main():
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--part", default="held-out", choices=store.MODELS)
    arguments.add_argument("--folder", type=Path, help="keeps the files, and makes only those that it lacks")
    options = arguments.parse_args()
    answers, rng = corpus(options.part), np.random.default_rng(0)
    names = [
        [f"{answer.id.partition('/')[2]}-{place}" for place in range(len(DRESSES))] for answer in answers
    ]
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.folder or Path(scratch)
        texts = {
            name: dress(answer.sentences[:SENTENCES])
            for answer, own in zip(answers, names, strict=True)
            for name, dress in zip(own, DRESSES.values(), strict=True)
            if not (folder / f"{name}.web.pdf").exists()
        }
        save(texts, folder)
        shares = [
            flags(answer, [folder / f"{name}.{ending}" for name in own for ending in SAVED_AS], rng)
            for answer, own in zip(answers, names, strict=True)
        ]
    means = np.mean(shares, axis=0).reshape(len(DRESSES), -1)
    rows = [[dress, *(percent(share, 1) for share in row)] for dress, row in zip(DRESSES, means, strict=True)]
    publish("sentences.md", "dressed", table([f"{len(answers)} answers", *SAVED_AS.values()], rows))


if __name__ == "__main__":
    main()

"""Slides, notebooks and LaTeX."""

import json

import pytest

from tests.documents.support import SENTENCES, document, notes, sentences, zipped

FIRST, SECOND, THIRD = SENTENCES[:3]


def relations(*targets):
    rows = (
        f'<Relationship Id="r{n}" Type="x/{kind}" Target="{to}"/>' for n, (kind, to) in enumerate(targets)
    )
    return f"<Relationships>{''.join(rows)}</Relationships>"


def shape(*paragraphs, placeholder="body"):
    body = "".join(f"<p><r><t>{text}</t></r></p>" for text in paragraphs)
    return f'<sp><nvSpPr><nvPr><ph type="{placeholder}"/></nvPr></nvSpPr><txBody>{body}</txBody></sp>'


def test_slides_are_pages_in_the_order_shown_with_their_notes_and_diagrams():
    bullets = [text.removesuffix(".") for text in SENTENCES[3:6]]
    listed = '<sldId id="256" r:id="r1"/><sldId id="257" r:id="r0"/>'
    parts = {
        "ppt/presentation.xml": f'<presentation xmlns:r="r"><sldIdLst>{listed}</sldIdLst></presentation>',
        "ppt/_rels/presentation.xml.rels": relations(
            ("slide", "slides/a.xml"), ("slide", "/ppt/slides/b.xml")
        ),
        "ppt/slides/a.xml": f"<sld><grpSp>{shape(*bullets)}</grpSp></sld>",
        "ppt/slides/b.xml": f"<sld>{shape('Trees', placeholder='title')}{shape(FIRST)}</sld>",
        "ppt/slides/_rels/b.xml.rels": relations(("notesSlide", "../n.xml"), ("diagramData", "../d.xml")),
        "ppt/d.xml": f"<dataModel><pt><t><p><r><t>{SECOND}</t></r></p></t></pt></dataModel>",
        "ppt/n.xml": f"<notes>{shape(THIRD)}</notes>",
    }
    item = document("talk", zipped(parts))
    assert [text.removesuffix(".") for text in sentences(item)] == ["Trees", *(s[:-1] for s in SENTENCES[:6])]
    assert [item.page_at(item.text.index(text)) for text in ("Trees", THIRD, bullets[0])] == [1, 1, 2]


@pytest.mark.parametrize("name", ["a.ipynb", "a.json", "a.txt"])
def test_a_notebook_is_its_cells_and_what_they_printed(name):
    outputs = [
        {"output_type": "stream", "text": [THIRD]},
        {"data": {"image/png": "AAAA", "text/plain": "<F>"}},
    ]
    cells = [
        {"cell_type": "markdown", "source": [f"{FIRST}\n", "\n", SECOND]},
        {"cell_type": "code", "source": "print(answer)", "outputs": outputs},
    ]
    item = document(name, json.dumps({"cells": cells, "nbformat": 4}, indent=1))
    assert item.text == f"{FIRST}\n\n{SECOND}\n\nprint(answer)\n\n{THIRD}"
    assert "pictures that code drew (1)" in notes(item)["unread"]


def latex(body, preamble=""):
    source = (
        f"% A comment.\n\\documentclass{{article}}{preamble}\\begin{{document}}\n{body}\n\\end{{document}}"
    )
    return document("a.txt", source.replace("\n", "\r\n"))


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        (r"It \emph{is} so~\citep[p.~3]{a,b}. And \unknown{so} on \parencite{c}.", "It is so. And so on."),
        (r"Caf\'e ``na\"{\i}ve''---50\% \& more\ldots", "Café “naïve”—50% & more…"),
        ("One line,\nand the next. % aside\n\nAnother.", "One line, and the next.\n\nAnother."),
        ("One line, % aside\n  and the next.", "One line, and the next."),
        (r"It is\footnote{A \textbf{long} note.} whole.", "It is whole.\n\nA long note."),
        (
            r"\section*{Trees}\label{s}See \href{https://example.org/a%20b}{this page}.",
            "Trees\n\nSee this page.",
        ),
        (r"\begin{enumerate}\item One \item Two\end{enumerate}", "1. One\n\n2. Two"),
        (r"Let $x \leq 2$ hold. It cost $5 in all.", "Let x ≤ 2 hold. It cost 5 in all."),
        (r"\begin{verbatim}a % b\end{verbatim}", "a % b"),
        (r"Some \textbf{bold words. Never closed", "Some bold words. Never closed"),
    ],
)
def test_latex_is_the_words_that_it_would_set(source, shown):
    assert latex(source).text == shown


def test_latex_s_preamble_gives_its_title_and_definitions_and_included_files_are_disclosed():
    item = latex(
        r"\maketitle A \tree{} stood.\input{more}", r"\usepackage{x}\title{T}\newcommand{\tree}{lime\tree}"
    )
    assert item.text == "T\n\nA lime stood."
    assert "files that it includes" in notes(item)["unread"]


@pytest.mark.parametrize("command", [r"\abstract", r"\def\answer"])
def test_prose_in_latex_s_preamble_is_read_whatever_command_holds_it(command):
    assert latex("", f"{command}{{{FIRST}}}").text == FIRST


@pytest.mark.parametrize("form", ["text/latex", "application/json"])
def test_a_notebook_s_richer_outputs_are_read(form):
    cell = {"cell_type": "code", "source": "", "outputs": [{"data": {form: FIRST, "text/plain": "<object>"}}]}
    assert FIRST in document("a.ipynb", json.dumps({"cells": [cell]})).text

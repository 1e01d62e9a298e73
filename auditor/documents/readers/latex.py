"""LaTeX, as the words that it would set. Nothing is compiled, and no other file is opened."""

import re
from collections.abc import Iterator
from itertools import count, repeat
from typing import Any

from pylatexenc import latex2text, latexwalker, macrospec

from auditor.documents.blocks import Blocks, Kind
from auditor.documents.content import Content
from auditor.documents.options import Limits
from auditor.documents.readers import plain

_CITATIONS = (
    "cite citep citet citealp citealt citeauthor citeyear citeyearpar citeA parencite textcite "
    "autocite footcite supercite smartcite nocite Cite Citep Citet Parencite Textcite Autocite"
)
_WORDLESS = (
    "label ref eqref pageref autoref cref Cref index vspace hspace bibliography bibliographystyle "
    "addbibresource color pagestyle thispagestyle pagenumbering usepackage documentclass includegraphics "
    "input include bibitem"
)
_HEADINGS = (
    "title author date part chapter section subsection subsubsection paragraph subparagraph frametitle"
)
_NOTES = "footnote footnotetext endnote thanks caption marginpar"
_ROLES = dict.fromkeys(f"{_CITATIONS} {_WORDLESS}".split(), "wordless")
_ROLES |= dict.fromkeys(_HEADINGS.split(), "heading") | dict.fromkeys(_NOTES.split(), "note")
_ARGUMENTS = dict.fromkeys(_ROLES, "*[[{") | {"href": "{{", "textcolor": "[{{", "colorbox": "[{{"}
_ARGUMENTS |= dict.fromkeys(("setlength", "setcounter", "addtolength"), "{{") | {"parbox": "[{{"}
_ROLES |= dict.fromkeys(("setlength", "setcounter", "addtolength", "maketitle"), "wordless")
_UNREAD = {
    "input": "files that it includes",
    "include": "files that it includes",
    "includegraphics": "pictures that it includes",
}
_KINDS: dict[str, Kind] = {"quote": "quotation", "quotation": "quotation", "thebibliography": "references"}
_KINDS |= dict.fromkeys(("tabular", "tabularx", "longtable"), "table")
_KINDS |= dict.fromkeys(("verbatim", "lstlisting", "minted", "tikzpicture"), "code")
_DEFINITIONS = ("newcommand", "renewcommand", "providecommand")

_SYNTAX = latexwalker.get_default_latex_context_db()
_SYNTAX.add_context_category(
    "ours",
    [macrospec.MacroSpec(name, arguments) for name, arguments in _ARGUMENTS.items()],
    [macrospec.EnvironmentSpec("thebibliography", "{"), macrospec.EnvironmentSpec("minipage", "[{")],
    prepend=True,
)
_ADDRESS = re.compile(r"\\(?:url|href)\{[^{}\s]*")  # where % opens no comment
_WORDS = re.compile(r"(?:\s[a-z]++,?){6}")
_SYMBOLS = latex2text.LatexNodes2Text()


def read(data: bytes, limits: Limits) -> Content:
    source = re.sub(r"\r\n?", "\n", plain.read(data, limits).text)
    source = _ADDRESS.sub(lambda address: re.sub(r"(?<!\\)%", r"\\%", address[0]), source)
    nodes, _, _ = latexwalker.LatexWalker(source, _SYNTAX, tolerant_parsing=True).get_latex_nodes()
    reader, body = _Reader(), Blocks()
    names = [getattr(node, "environmentname", None) for node in nodes]
    start = names.index("document") if "document" in names else 0
    preamble = (node for node in nodes[:start] if _is_text_in_preamble(node))
    reader.walk([*preamble, *nodes[start:]], body, None)
    return body.content(reader.notes)


def _is_text_in_preamble(node: Any) -> bool:
    name = getattr(node, "macroname", getattr(node, "environmentname", None))
    # Such as the argument of a class's own \abstract, or the body of a \def.
    is_prose = isinstance(node, latexwalker.LatexGroupNode) and _WORDS.search(node.latex_verbatim())
    return bool(is_prose) or name in (*_DEFINITIONS, "title", "author", "date", "abstract")


class _Reader:
    def __init__(self) -> None:
        self.notes = Blocks()
        self._defined: dict[str, Any] = {}
        self._numbers: list[Iterator[int | None]] = [repeat(None)]  # of the items in each open list

    def walk(self, nodes: list[Any], blocks: Blocks, kind: Kind) -> None:
        for node, following in zip(nodes, [*nodes[1:], None], strict=False):
            if isinstance(node, latexwalker.LatexCharsNode):
                # A citation's space goes with it: "fire \cite{a}." reads "fire."
                self._characters(
                    node.chars.rstrip(" ") if _is_citation(following) else node.chars, blocks, kind
                )
            elif isinstance(node, latexwalker.LatexCommentNode):
                blocks.conceal(node.comment.strip("% -="))
                self._characters(
                    node.comment_post_space.removeprefix("\n").replace("\n", "\n\n"), blocks, kind
                )
            elif isinstance(node, latexwalker.LatexSpecialsNode):
                blocks.add("" if _is_citation(following) else _SYMBOLS.node_to_text(node))
            elif isinstance(node, latexwalker.LatexMacroNode):
                self._macro(node, blocks, kind)
            elif isinstance(node, latexwalker.LatexEnvironmentNode):
                self._environment(node, blocks, kind)
            elif node is not None:  # a group, or a formula, which is also what a price's stray $ opens
                self.walk(node.nodelist, blocks, kind)

    def _characters(self, text: str, blocks: Blocks, kind: Kind) -> None:
        for number, paragraph in enumerate(re.split(r"\n[ \t]*\n", text)):
            if number:
                blocks.end(kind)
            blocks.add(paragraph)

    def _macro(self, node: Any, blocks: Blocks, kind: Kind) -> None:
        name, role = node.macroname, _ROLES.get(node.macroname)
        arguments = [each for each in (node.nodeargd.argnlist if node.nodeargd else ()) if each is not None]
        if name in _DEFINITIONS and arguments:
            self._defined[re.sub(r"\W", "", node.nodeargd.argnlist[1].latex_verbatim())] = arguments[-1]
        elif name in self._defined:
            definition = self._defined.pop(name)  # so that one that calls itself ends
            if "#" not in definition.latex_verbatim():  # else its arguments follow, and are read as they come
                self.walk([definition], blocks, kind)
            self._defined[name] = definition
        elif role == "note":
            self.walk(arguments[-1:], self.notes, "note")
            self.notes.end("note")
        elif role == "heading":
            blocks.end(kind)
            self.walk(arguments[-1:], blocks, "heading")
            blocks.end("heading")
        elif name == "item":
            blocks.end(kind)
            blocks.item(next(self._numbers[-1]))
            self.walk(arguments, blocks, kind)
        elif name in ("par", "bibitem"):
            blocks.end(kind)
        elif name in ("\\", "newline"):
            blocks.line_break()
        elif name in ("TeX", "LaTeX"):
            blocks.add(name)
        elif name in _UNREAD:
            blocks.counts[_UNREAD[name]] += 1
        elif not role:
            self._inline(node, arguments, blocks, kind)

    def _inline(self, node: Any, arguments: list[Any], blocks: Blocks, kind: Kind) -> None:
        """A symbol or an accent, or else a command such as \\emph, whose last argument is the text."""
        if arguments and len(arguments[-1].latex_verbatim()) > 5 and node.macroname not in ("frac", "verb"):
            self.walk(arguments[-1:], blocks, kind)
        else:
            text = _SYMBOLS.node_to_text(node) or _SYMBOLS.nodelist_to_text(arguments[-1:])
            blocks.add(text if text.isalpha() or arguments else text + node.macro_post_space)

    def _environment(self, node: Any, blocks: Blocks, kind: Kind) -> None:
        name = node.environmentname
        inner = _KINDS.get(name, kind)
        blocks.end(kind)
        self._numbers.append(count(1) if name == "enumerate" else repeat(None))
        self._characters(getattr(node.nodeargd, "verbatim_text", ""), blocks, inner)
        self.walk(node.nodelist, blocks, inner)
        self._numbers.pop()
        blocks.end(inner)


def _is_citation(node: Any) -> bool:
    return getattr(node, "macroname", None) in _CITATIONS.split()

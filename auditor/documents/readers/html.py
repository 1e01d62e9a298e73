"""HTML, as a browser shows it. Nothing is fetched and no script runs."""

import re
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from auditor.documents.blocks import Blocks, Kind
from auditor.documents.content import Content
from auditor.documents.decoding import decode
from auditor.documents.lines import BLOCK_TAGS
from auditor.documents.options import Limits
from auditor.documents.readers.css import Look, Styles
from auditor.documents.readers.embedded import Pictures, from_base64

_KINDS: dict[str, Kind] = {f"h{level}": "heading" for level in range(1, 7)}
_KINDS |= {"figcaption": "note", "nav": "note", "table": "table", "pre": "code", "blockquote": "quotation"}
_UNSHOWN = {"del", "head", "iframe", "script", "style", "template", "title"}
_LOOKS = {"b": {"bold": True}, "strong": {"bold": True}, "sup": {"raised": True}}
# As ARIA, EPUB, Markdown's converters, word processors and MediaWiki name notes and captions.
_NOTE = re.compile(
    r"(?<!\S)(?:doc-|mso|sd|wp-|wp-block-|thumb)?(?:(?:foot|end)note|caption|references)", re.IGNORECASE
)
_FRAMES = "iframe:not([srcdoc]), frame, object[data], embed"
_SHELL = 1000  # characters; a page with fewer may leave it to a script to write its text
_WORDS = re.compile(r"(?: [a-z]++,?){12}")
_BESIDE = re.compile(r"(?:side|margin)note|citation-pill")  # inside a paragraph, and no part of its sentences
_NO_TEXT_BOXES = ("hidden", "password", "checkbox", "radio", "range", "color", "submit", "button", "reset")
# XHTML may write <title/>, which HTML takes for an opening that swallows the page, and CDATA for a comment.
_XML = re.compile(r"<(?!br)([a-z]\w*+)(?:\s[^<>]*)?/>|<!\[CDATA\[|\]\]>", re.IGNORECASE)


class _Context(NamedTuple):
    blocks: Blocks
    look: Look
    kind: Kind = None
    numbers: Iterator[int] | None = None  # of the list that it lies in


def read(data: bytes, limits: Limits) -> Content:
    return content_of(decode(data))


def content_of(markup: str) -> Content:
    page = LexborHTMLParser(_XML.sub(lambda tag: f"{tag[0][:-2]} ></{tag[1]}>" if tag[1] else "", markup))
    styles, body, apart = Styles(page), Blocks(), list[Blocks]()
    # A stack, since pages nest deeper than Python recurses. A tag's name stands for the end of its block.
    stack: list[tuple[LexborNode | str, _Context]] = [(page.root or "", _Context(body, styles.root))]
    while stack:
        node, outer = stack.pop()
        if isinstance(node, str):
            (outer.blocks.end_paragraph if node == "li" else outer.blocks.end)(outer.kind)
        elif node.is_text_node:
            _add(node.text_content or "", outer)
        elif node.is_element_node and (inner := _enter(node, outer, styles, apart)):
            inline = inner.look.inline
            if inner.blocks is not outer.blocks or (node.tag in BLOCK_TAGS if inline is None else not inline):
                inner.blocks.end(outer.kind)
                stack.append((node.tag or "", inner))
            stack += ((child, inner) for child in reversed(list(node.iter(include_text=True))))
    pictures = Pictures()
    for image in page.css("img[src^='data:']"):
        body.append(pictures.read(from_base64((image.attributes["src"] or "").partition(",")[2])))
    body.counts["frames that show other pages"] += len(page.css(_FRAMES))
    for script in page.css("script") if body.length < _SHELL else ():
        body.counts["scripts that hold text"] += bool(_WORDS.search(script.text()))
    body.links += (link.attributes["href"] or "" for link in page.css("a[href]"))
    return body.content(*apart)


def _add(text: str, context: _Context) -> None:
    look = context.look
    for number, line in enumerate(text.split("\n") if look.keeps_lines or context.kind == "code" else [text]):
        if number:
            context.blocks.line_break()
        context.blocks.add(line, hidden=look.hidden, raised=bool(look.raised), bold=bool(look.bold))


def _enter(node: LexborNode, outer: _Context, styles: Styles, apart: list[Blocks]) -> _Context | None:
    """None where the element's children are not to be read."""
    tag, attributes, blocks = node.tag or "", node.attributes, outer.blocks
    if tag == "template" and attributes.keys() & {"shadowrootmode", "shadowroot"}:
        blocks.append(content_of((node.html or "").partition(">")[2]))
    elif tag == "iframe":
        blocks.append(content_of(attributes.get("srcdoc") or ""))
    elif tag == "del":
        blocks.skip("deletions", node.text())
    if tag in _UNSHOWN:
        return None
    look = styles.look(node, outer.look._replace(**_LOOKS.get(tag, {})))
    if look.absent and not styles.scripted:
        blocks.conceal(node.text())
        return None
    names = " ".join(
        attributes.get(name) or "" for name in ("role", "class", "id", "epub:type", "data-testid")
    )
    inner = _Context(
        blocks, look, "note" if _NOTE.search(names) else _KINDS.get(tag, outer.kind), outer.numbers
    )
    floats = look.floats and tag != "li" and len(node.text().strip()) > 3  # else it is a drop cap
    interrupts = tag == "button" or _BESIDE.search(names) or look.absent is not outer.look.absent
    if look.absent or floats or (interrupts and blocks.is_open):
        apart.append(Blocks())
        inner = inner._replace(blocks=apart[-1], kind="note" if look.absent or blocks.is_open else inner.kind)
    if look.absent:  # until a script shows it
        inner = inner._replace(look=look._replace(absent=None))
    if outer.look.spaces_children or (tag == "tspan" and "x" in attributes):
        blocks.add(" ")
    if tag in ("ol", "ul"):
        start = (attributes.get("start") or "")[:9]
        return inner._replace(numbers=count(int(start) if start.isdecimal() else 1) if tag == "ol" else None)
    if tag == "br":
        blocks.line_break()
    elif tag == "li":
        blocks.item(next(outer.numbers) if outer.numbers else None)
    elif tag == "input" and (attributes.get("type") or "").lower() not in _NO_TEXT_BOXES:
        _add(f" {attributes.get('value') or ''} ", inner)
    return inner

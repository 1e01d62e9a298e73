"""OpenDocument text (ODF 1.3, part 3), with tracked changes as if they were accepted."""

import re
from functools import cache
from xml.etree.ElementTree import Element

from auditor.documents.blocks import SMALLEST_POINTS, Blocks, Kind, is_white_hex, kind_of_style
from auditor.documents.content import Content
from auditor.documents.formats import REFUSED
from auditor.documents.options import Limits
from auditor.documents.readers.package import Package
from auditor.errors import DocumentError

# Deleted text is kept inside tracked-changes; inserted text stands in its place.
_UNREAD = {"tracked-changes": "tracked deletions", "annotation": "comments"}
_UNSHOWN = {"note-citation", "binary-data", "forms", "script", "table-of-content-source", "number"}
_DESCRIPTIONS = {"title", "desc"}  # of a picture; inside a paragraph, a title is a field
_BOXES = {"text-box", "custom-shape", "rect", "ellipse", "caption"}
_KINDS: dict[str, Kind] = {"h": "heading", "table": "table", "table-of-content": "heading"}
_LENGTH = re.compile(r"(-?\d{0,9}\.?\d{1,20})(pt|in|cm|mm)")
_POINTS = {"pt": 1, "in": 72, "cm": 72 / 2.54, "mm": 7.2 / 2.54}


def read(data: bytes, limits: Limits) -> Content:
    package = Package(data, limits)
    if package.part("META-INF/manifest.xml").find(".//encryption-data") is not None:
        raise DocumentError(REFUSED["encrypted"])
    content, styles = package.part("content.xml"), package.part("styles.xml")
    reader = _Reader(styles, content)
    pages = (*styles.iter("page-layout-properties"), *styles.iter("drawing-page-properties"))
    shaded = any(_is_shade(page.get("background-color") or page.get("fill-color")) for page in pages)
    reader.walk(content.findall("body")[0], reader.body, None, {"backdrop": "dark"} if shaded else {})
    for page in styles.iter("master-page"):
        reader.walk(page, reader.apart, "note", {"backdrop": "unknown"})
    for element in (*content.iter(), *styles.iter("image")):
        if element.tag == "image":
            picture = package.data(element.get("href", "").removeprefix("./"))
            reader.apart.append(package.pictures.read(picture))
        elif element.tag == "a":
            reader.body.links.append(element.get("href", ""))
        elif element.tag in ("object", "object-ole"):
            reader.body.counts["embedded files"] += 1
        elif typed := element.get("current-value"):  # into a form
            reader.apart.append(Content(typed))
    return reader.body.content(reader.apart)


class _Reader:
    def __init__(self, *parts: Element) -> None:
        self.body, self.apart = Blocks(), Blocks()
        self._styles = {style.get("name"): style for each in parts for style in each.iter("style")}
        self._lists = {style.get("name"): style for each in parts for style in each.iter("list-style")}
        self._style = cache(self._resolve)

    def walk(self, element: Element, blocks: Blocks, kind: Kind, outer: dict[str, str]) -> None:
        tag = element.tag
        settings = outer | self._style(element.get("style-name", ""))
        if tag == "note-body" or tag in _BOXES:
            blocks, kind = self.apart, "note" if tag == "note-body" else None
            blocks.end(kind)
        if tag == "table" or tag in _BOXES:  # each has ways of its own to be shaded
            settings.setdefault("backdrop", "unknown")
        if tag == "hidden-text" or (tag == "section" and element.get("display") == "none"):
            settings["display"] = "none"
        if tag == "list":
            settings["list"] = element.get("style-name") or outer.get("list", "")
            settings["level"] = str(int(outer.get("level", 0)) + 1)
        kind = kind or _KINDS.get(tag) or (kind_of_style(settings.get("names", "")) if tag == "p" else None)
        if tag in ("s", "tab"):
            blocks.add(" ")
        _add(blocks, element.text, settings)
        for number, child in enumerate(element, 1):
            if child.tag == "list-item":
                levels = self._lists.get(settings.get("list"), element)
                numbered = levels.find(f"list-level-style-number[@level='{settings.get('level')}']")
                blocks.item(None if numbered is None else number)
            if child.tag in _UNREAD:
                self.body.skip(_UNREAD[child.tag], " ".join("".join(p.itertext()) for p in child.iter("p")))
            elif child.tag not in _UNSHOWN and (child.tag not in _DESCRIPTIONS or tag in ("p", "h", "span")):
                self.walk(child, blocks, kind, settings)
            _add(blocks, child.tail, settings)
        if tag == "line-break":
            blocks.line_break()
        elif tag in ("p", "h"):
            hangs = "list" in settings or _points(settings.get("text-indent"), 0) < 0
            blocks.end_paragraph(kind, 0 if hangs else _points(settings.get("margin-left"), 0))

    def _resolve(self, name: str, depth: int = 0) -> dict[str, str]:
        style = self._styles.get(name)
        if style is None or depth > 20:
            return {}
        settings = self._resolve(style.get("parent-style-name", ""), depth + 1)
        for group in style:
            if group.tag in ("text-properties", "paragraph-properties", "section-properties"):
                settings |= group.attrib
                if _is_shade(group.get("background-color")):
                    settings["backdrop"] = "dark"
        return settings | {"names": f"{settings.get('names', '')} {name.replace('_20_', ' ')}"}


def _add(blocks: Blocks, text: str | None, settings: dict[str, str]) -> None:
    if not text:
        return
    tiny = _points(settings.get("font-size"), SMALLEST_POINTS) < SMALLEST_POINTS
    if settings.get("display") == "none" or (tiny and text.strip()):
        blocks.conceal(text)
    else:
        on_white = {"dark": False, "unknown": None}.get(settings.get("backdrop", ""), True)
        hidden = is_white_hex(settings.get("color", "")) and on_white
        raised = not settings.get("text-position", "0").startswith(("0", "-", "sub"))
        blocks.add(text, hidden=hidden, raised=raised, bold=settings.get("font-weight") == "bold")


def _points(length: str | None, default: float) -> float:
    found = _LENGTH.fullmatch(length or "")
    return float(found[1]) * _POINTS[found[2]] if found else default


def _is_shade(colour: str | None) -> bool:
    return colour is not None and colour != "transparent" and not is_white_hex(colour)

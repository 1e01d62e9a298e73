"""Word's DOCX (ECMA-376, part 1, section 17), with tracked changes as if they were accepted."""

from functools import cache
from importlib import import_module
from typing import NamedTuple
from xml.etree.ElementTree import Element

from auditor.documents.blocks import SMALLEST_POINTS, Blocks, Kind, is_white_hex, kind_of_style
from auditor.documents.content import Content
from auditor.documents.options import Limits
from auditor.documents.readers.package import Package

# A Fallback repeats the text box beside it, for older programs.
_UNSHOWN = {"moveFrom", "Fallback", "pPr", "rPr", "sdtPr"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "noBreakHyphen": "-"}
_UNLIT = ("", "none", "white")
_OFF = ("0", "false", "off")
_NOTES = ("footnotes", "endnotes", "diagramData", "chart", "header", "footer")  # kinds of related part
_EMBEDDED = {"docx": "docx", "rtf": "rtf", "txt": "plain", "mht": "mail", "mhtml": "mail"}  # or else HTML


class _Context(NamedTuple):
    blocks: Blocks
    kind: Kind = None
    on_white: bool | None = True  # None where something may lie behind the text


def read(data: bytes, limits: Limits) -> Content:
    return _Reader(Package(data, limits)).content()


class _Reader:
    def __init__(self, package: Package) -> None:
        self._package, self._body, self._apart = package, Blocks(), Blocks()
        self._main = next(iter(package.related("", "officeDocument")), "word/document.xml")
        self._styles = {style.get("styleId"): style for style in self._part("styles").iter("style")}
        self._style = cache(self._resolve)
        numbering = self._part("numbering")
        lists = {each.get("abstractNumId"): each for each in numbering.iter("abstractNum")}
        self._levels = {
            (each.get("numId"), level.get("ilvl")): _properties(level)
            for each in numbering.iter("num")
            for level in lists.get(_value(_properties(each), "abstractNumId"), each).iter("lvl")
        }
        self._counts: dict[str, dict[str, int]] = {}  # by list and level

    def content(self) -> Content:
        document = self._package.part(self._main)
        on_white = _is_blank(document.find("background"), "color")
        behind = document.find(".//anchor[@behindDoc='1']") is not None
        self._walk(document, _Context(self._body, None, None if on_white and behind else on_white))
        self._package.add_embedded(self._main, document, self._apart)
        for name in self._package.related(self._main, *_NOTES):
            self._walk(part := self._package.part(name), _Context(self._apart, "note", None))
            self._package.add_embedded(name, part, self._apart)
        for paragraph in self._part("comments").iter("p"):
            self._body.skip("comments", "".join(paragraph.itertext()))
        return self._body.content(self._apart)

    def _part(self, kind: str) -> Element:
        return self._package.part(next(iter(self._package.related(self._main, kind)), f"word/{kind}.xml"))

    def _walk(self, parent: Element, context: _Context) -> None:
        for element in parent:
            if element.tag == "p":
                self._paragraph(element, context)
            elif element.tag == "tbl":  # a table's style can shade its cells in many ways
                self._walk(element, _Context(context.blocks, context.kind or "table", None))
            elif element.tag == "altChunk":
                context.blocks.append(self._embedded(element.get("id", "")), context.kind)
            elif element.tag == "del" or element.find("trPr/del") is not None:
                self._body.skip("tracked deletions", "".join(element.itertext()))
            elif element.tag not in _UNSHOWN:
                self._walk(element, context)

    def _embedded(self, relation: str) -> Content:
        name = self._package.relations(self._main)[relation].target
        reader = import_module(f"{__package__}.{_EMBEDDED.get(name.rpartition('.')[2].lower(), 'html')}")
        content: Content = reader.read(self._package.data(name), self._package.limits)
        return content

    def _paragraph(self, paragraph: Element, outer: _Context) -> None:
        own = _properties(paragraph.find("pPr"))
        style = self._style(_value(own, "pStyle"))
        settings, blocks = style | own, outer.blocks
        kind = outer.kind or kind_of_style(_value(style, "name"))
        self._number(_properties(settings.get("numPr")), blocks)
        on_white = _is_blank(settings.get("shd"), "fill") and outer.on_white
        self._runs(paragraph, style, _Context(blocks, kind, on_white))
        drop_cap = "framePr" in settings and settings["framePr"].get("dropCap", "none") != "none"
        if not drop_cap and paragraph.find("pPr/rPr/del") is None:  # else the paragraph mark was deleted
            blocks.end_paragraph(kind, _indent(settings))

    def _number(self, numbering: dict[str, Element], blocks: Blocks) -> None:
        name, depth = _value(numbering, "numId"), _value(numbering, "ilvl") or "0"
        level = self._levels.get((name, depth), {})
        if name not in ("", "0") and _value(level, "numFmt") != "none":
            start = _value(level, "start")[:9]
            counts = {each: n for each, n in self._counts.get(name, {}).items() if each <= depth}
            counts[depth] = counts[depth] + 1 if depth in counts else int(start) if start.isdecimal() else 1
            self._counts[name] = counts
            blocks.item(None if _value(level, "numFmt") in ("bullet", "") else counts[depth])

    def _runs(self, parent: Element, settings: dict[str, Element], context: _Context) -> None:
        for element in parent:
            if element.tag == "r":
                own = _properties(element.find("rPr"))
                self._runs(element, settings | self._style(_value(own, "rStyle")) | own, context)
            elif element.tag == "t" or element.tag in _CHARACTERS:
                _add(_CHARACTERS.get(element.tag, element.text or ""), settings, context)
            elif element.tag == "br" and element.get("type") in ("page", "column"):
                context.blocks.add(" ")
            elif element.tag in ("br", "cr"):
                context.blocks.line_break()
            elif element.tag == "txbxContent":
                self._walk(element, _Context(self._apart, None, None))
            elif element.tag == "textpath":  # WordArt
                self._apart.append(Content(element.get("string", "")), context.kind)
            elif element.tag == "del":
                self._body.skip("tracked deletions", "".join(element.itertext()))
            elif element.tag not in _UNSHOWN:
                self._runs(element, settings, context)

    def _resolve(self, name: str, depth: int = 0) -> dict[str, Element]:
        style = self._styles.get(name)
        if style is None or depth > 20:
            return {}
        own = _properties(style)
        inherited = self._resolve(_value(own, "basedOn"), depth + 1)
        return inherited | own | _properties(style.find("pPr")) | _properties(style.find("rPr"))


def _add(text: str, settings: dict[str, Element], context: _Context) -> None:
    size = _value(settings, "sz")
    if _is_on(settings, "vanish") or (size.isdecimal() and int(size) / 2 < SMALLEST_POINTS and text.strip()):
        return context.blocks.conceal(text)
    unshaded = _is_blank(settings.get("shd"), "fill") and _value(settings, "highlight") in _UNLIT
    hidden = is_white_hex(_value(settings, "color")) and unshaded and context.on_white
    lifted = _value(settings, "position").lstrip("0").isdecimal()
    raised = lifted or _value(settings, "vertAlign") == "superscript"
    return context.blocks.add(text, hidden=hidden, raised=raised, bold=_is_on(settings, "b"))


def _is_on(settings: dict[str, Element], name: str) -> bool:
    return name in settings and _value(settings, name) not in _OFF


def _properties(parent: Element | None) -> dict[str, Element]:
    return {} if parent is None else {element.tag: element for element in parent}


def _value(settings: dict[str, Element], name: str) -> str:
    return settings[name].get("val", "") if name in settings else ""


def _is_blank(shading: Element | None, attribute: str) -> bool:
    if shading is None:
        return True
    colour, pattern = shading.get(attribute, "auto"), shading.get("val", "clear")
    return pattern in ("clear", "nil") and (colour == "auto" or is_white_hex(colour))


def _indent(settings: dict[str, Element]) -> float:
    if "ind" not in settings or "numPr" in settings or settings["ind"].get("hanging", "0") != "0":
        return 0
    twips = settings["ind"].get("left") or settings["ind"].get("start", "")
    return int(twips) / 20 if twips.isdecimal() else 0

"""Rich Text Format (version 1.9.1), with tracked changes as if they were accepted.

The tables are striprtf's. Its own reader would keep deleted and hidden text, and forget the styles.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from striprtf.striprtf import charset_map, destinations, specialchars

from auditor.documents.blocks import SMALLEST_POINTS, Blocks, is_white, kind_of_style
from auditor.documents.content import Content
from auditor.documents.decoding import narrowed
from auditor.documents.options import Limits
from auditor.documents.readers.embedded import Pictures
from auditor.errors import DocumentError

_TOKEN = re.compile(
    r"\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?\d{1,10})? ?|\\(?P<symbol>[^'])|(?P<brace>[{}])"
    r"|(?P<text>(?:\\'[0-9a-fA-F]{2}|[^\\{}]++)++)"
)
# One that is marked "nonshppict" repeats the one before it, for older programs.
_PICTURE = re.compile(r"(?s)\{\\pict\b(?<!nonshppict.{6}).{0,2000}?[\s}]([0-9a-fA-F][0-9a-fA-F\s]{200,}+)\}")
_ESCAPE = re.compile(r"\\'(..)|[\r\n\0]")
_CODE_PAGES = {int(page[2:]): page for page in charset_map.values() if page.startswith("cp")}
_CODE_PAGES |= {65001: "utf-8", 10000: "mac_roman"}
_CHARSETS = {n: page for n, page in charset_map.items() if n > 2 and page.startswith(("cp", "mac_roman"))}
_CHARSETS |= {0: "cp1252"}
_ENDS = {"par", "cell", "nestcell", "sect", "\n", "\r"}
_TABLES = {"fonttbl", "stylesheet", "colortbl", "listtext", "pntext", "annotation"}  # read, but no prose
_ASIDES = {
    "footnote",
    "shptxt",
    "dptxbxtext",
    *(part + pages for part in ("header", "footer") for pages in ("", *"lrf")),
}
_SHAPES = {"shp", "shpgrp", "shpinst", "do", "object", "upr"}  # nothing of their own to show, but text inside
_SHOWN = {"result", "ud"}  # an object as it was last drawn, and the Unicode form of a text
_PARAGRAPH = {"s": 0, "li": 0, "fi": 0, "intbl": 0, "cbpat": 0}
_CHARACTER = dict.fromkeys(("b", "v", "deleted", "super", "up", "cf", "highlight", "chcbpat", "cb"), 0)
_CHARACTER |= {"fs": 24}
_OTHERS = {"f": 0, "uc": 1, "red": 0, "green": 0, "blue": 0}


@dataclass
class _Group:
    settings: dict[str, int]
    place: str = "body"  # or "unshown", "shape", or one of _TABLES and _ASIDES


def read(data: bytes, limits: Limits) -> Content:
    data = narrowed(data)
    with suppress(UnicodeDecodeError):  # RTF is ASCII, but editors and scripts put UTF-8 into it
        data = re.sub(r"[^\0-\x7f]+", _escaped, data.decode()).encode()
    source = data.decode("latin-1").lstrip()
    reader, pictures = _Reader(on_white=None if "\\background" in source else True), Pictures()
    for digits in ("".join(each.split()) for each in _PICTURE.findall(source)):
        reader.apart.append(pictures.read(bytes.fromhex(digits[: len(digits) // 2 * 2])))
    for token in _tokens(source):
        reader.take(token)
        if len(reader.groups) == 1:
            reader.body.skip("what follows the file's end", source[token.end() :].strip("\0\x1a} \r\n"))
            return reader.body.content(reader.apart)
    raise DocumentError("The RTF file is cut short. Ask for it again.")


def _escaped(found: re.Match[str]) -> str:
    return (
        "{\\uc0" + "".join(f"\\u{unit}" for unit in memoryview(found[0].encode("utf-16"))[2:].cast("H")) + "}"
    )


def _tokens(source: str) -> Iterator[re.Match[str]]:
    position = 0
    while token := _TOKEN.search(source, position):
        position = token.end() + (max(0, int(token["number"] or 0)) if token["word"] == "bin" else 0)
        yield token


class _Reader:
    def __init__(self, on_white: bool | None) -> None:
        self.body, self.apart, self._on_white = Blocks(), Blocks(), on_white
        self.groups = [_Group(_PARAGRAPH | _CHARACTER | _OTHERS)]
        self._code_page = "cp1252"
        self._font_pages: dict[int, str] = {}
        self._style_names: dict[int, str] = {}
        self._whites: list[bool] = []
        self._last = ("", "")  # tokens
        self._optional = False  # after {\*: a group that a reader may pass over
        self._to_skip = 0  # the stand-in for the last \u character
        self._high_surrogate = ""

    def take(self, token: re.Match[str]) -> None:
        group = self.groups[-1]
        if token[0].strip():
            self._last = self._last[-1], token[0]
        if token["brace"] == "{":
            self.groups.append(replace(group, settings=dict(group.settings)))
        elif token["brace"]:
            self._to_skip = 0
            leaving = self.groups.pop().place != self.groups[-1].place
            if (leaving and group.place in _ASIDES) or len(self.groups) == 1:
                self._end(group)
        elif group.place == "unshown":
            pass
        elif token["text"]:
            raw = _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else "", token["text"])
            raw, self._to_skip = raw[self._to_skip :], max(0, self._to_skip - len(raw))
            page = self._font_pages.get(group.settings["f"], self._code_page)
            self._text(group, raw.encode("latin-1").decode(page, "replace"))
        else:
            self._control(group, token["word"] or token["symbol"], int(token["number"] or 1))

    def _control(self, group: _Group, word: str, number: int) -> None:
        optional, self._optional = self._optional, self._last == ("{", "\\*")
        if word in _TABLES or word in _ASIDES:
            group.place = word
        elif word in _SHOWN:
            group.place = next(each.place for each in reversed(self.groups) if each.place != "shape")
        elif word in _SHAPES:
            self.body.counts["embedded files"] += word == "object"
            group.place = "shape"
        elif optional or word in destinations:
            group.place = "unshown"
        elif word in group.settings:
            group.settings[word] = number
        elif word in ("pard", "plain", "nosupersub"):
            group.settings |= {"pard": _PARAGRAPH, "plain": _CHARACTER, "nosupersub": {"super": 0}}[word]
        elif word == "ansicpg":
            self._code_page = _CODE_PAGES.get(number, "cp1252")
        elif word == "fcharset" and number in _CHARSETS:
            self._font_pages[group.settings["f"]] = _CHARSETS[number]
        elif word in ("line", "page", "column") and (blocks := self._blocks(group)):
            blocks.line_break() if word == "line" else blocks.add(" ")
        elif word == "u":
            self._unicode(group, chr(number % 0x10000))
        elif word in _ENDS and not group.settings["deleted"]:
            self._end(group)
        elif word in specialchars:
            self._text(group, specialchars[word])

    def _unicode(self, group: _Group, unit: str) -> None:
        self._to_skip = group.settings["uc"] if group.settings["uc"] > 0 else 0
        units, self._high_surrogate = self._high_surrogate + unit, unit if "\ud800" <= unit < "\udc00" else ""
        if not self._high_surrogate:
            self._text(group, units.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))

    def _text(self, group: _Group, text: str) -> None:
        settings = group.settings
        if group.place == "colortbl":
            self._whites += [is_white(settings["red"], settings["green"], settings["blue"])] * text.count(";")
        elif group.place == "stylesheet" and text.strip():
            self._style_names.setdefault(settings["s"], text)
        elif group.place in ("listtext", "pntext"):
            if text.strip() and not self.body.label:
                number = re.match(r"\W*(\d{1,9})", text)
                self.body.item(int(number[1]) if number else None)
        elif group.place == "annotation" or settings["deleted"]:
            self.body.skip("tracked deletions" if settings["deleted"] else "comments", text)
        elif blocks := self._blocks(group):
            if settings["v"] or (settings["fs"] / 2 < SMALLEST_POINTS and text.strip()):
                return blocks.conceal(text)
            shades = (settings[name] for name in ("highlight", "chcbpat", "cbpat", "cb"))
            unshaded = not any(shade and not self._is_white(shade) for shade in shades)
            on_white = self._on_white if group.place == "body" and not settings["intbl"] else None
            hidden = self._is_white(settings["cf"]) and unshaded and on_white
            raised = settings["super"] + settings["up"] > 0
            blocks.add(text, hidden=hidden, raised=raised, bold=bool(settings["b"]))
        return None

    def _end(self, group: _Group) -> None:
        settings = group.settings
        kind = "table" if settings["intbl"] else kind_of_style(self._style_names.get(settings["s"], ""))
        if blocks := self._blocks(group):
            indent = settings["li"] / 20 if settings["fi"] >= 0 else 0
            blocks.end_paragraph(kind if group.place in ("body", "shptxt") else "note", indent)

    def _blocks(self, group: _Group) -> Blocks | None:
        return self.body if group.place == "body" else self.apart if group.place in _ASIDES else None

    def _is_white(self, colour: int) -> bool:
        return 0 < colour < len(self._whites) and self._whites[colour]

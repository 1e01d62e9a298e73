"""As much CSS as tells whether and how text is shown. None stands for doubt, as where rules disagree."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import tinycss2
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError
from tinycss2.color3 import parse_color

from auditor.documents.blocks import SMALLEST_POINTS, is_white

Declarations = tuple[tuple[str, str], ...]

_MOST_RULES = 1000  # each costs a pass over the page
_POINTS = {"": 0.75, "px": 0.75, "pt": 1, "em": 12, "%": 0.12}
_ALIASES = {"background-color": "background", "background-image": "background", "bgcolor": "background"}
_ALIASES |= {"font": "font-size", "text-indent": "left", "top": "left", "clip-path": "clip"}
_PROPERTIES = {"display", "opacity", "visibility", "color", "font-weight", "white-space", "width", "overflow"}
_PROPERTIES |= {"float", "vertical-align", *_ALIASES.values()}
_STATE = re.compile(r":(?:target|checked)")  # such as a tab that a reader has opened
# With any of these, white letters may be seen whatever the elements around them say.
_UNKNOWN_GROUND = re.compile(r"color-scheme|position\s*:\s*(?:absolute|fixed)|text-s(?:hadow|troke)")
_CLIPPED = re.compile(r"rect\((?:[01](?:px)?,?){4}\)|inset\(50%\)")  # text for screen readers


class Look(NamedTuple):
    """What an element's children inherit."""

    on_white: bool | None
    absent: bool | None = False  # takes up no room
    unseen: bool | None = False
    tiny: bool | None = False
    white: bool | None = False
    bold: bool | None = False
    keeps_lines: bool | None = False
    raised: bool | None = False
    inline: bool | None = None  # not inherited; None leaves it to the tag
    floats: bool | None = False  # not inherited
    spaces_children: bool | None = False  # not inherited

    @property
    def hidden(self) -> bool | None:
        blank = self.on_white is not False and self.white and self.on_white
        signs = (self.absent, self.unseen, self.tiny, blank)
        return True if True in signs else None if None in signs else False


class Styles:
    def __init__(self, page: LexborHTMLParser) -> None:
        self._declared: defaultdict[int, set[tuple[str, str]]] = defaultdict(set)
        sheets = [(sheet.text(), sheet.attributes.get("media") or "all") for sheet in page.css("style")]
        source = "".join(text for text, _ in sheets)
        rules = [
            rule
            for text, media in sheets
            if media != "print"
            for rule in _rules(tinycss2.parse_stylesheet(text), conditional=media not in ("all", "screen"))
        ]
        unknown = len(rules) > _MOST_RULES or "@import" in source or bool(page.css("link[rel=stylesheet]"))
        self.root = Look(on_white=None if unknown or _UNKNOWN_GROUND.search(page.html or "") else True)
        self.scripted = page.css_first("script, [onload], [onclick]") is not None
        self._animated = self.scripted or unknown or "keyframes" in source
        for selector, declarations in rules if len(rules) <= _MOST_RULES else ():
            with suppress(SelectolaxError):  # browsers skip a rule that they cannot parse, too
                for node in page.css(selector):
                    self._declared[node.mem_id].update(declarations)

    def look(self, node: LexborNode, outer: Look) -> Look:
        attributes = node.attributes
        own = dict(_declarations(attributes.get("style") or ""))
        declared = [each for each in self._declared.get(node.mem_id, ()) if each[0] not in own]
        declared += own.items()
        declared += [
            (_ALIASES.get(name, name), attributes[name] or "")
            for name in ("color", "bgcolor", "background")
            if name in attributes
        ]
        declared += [("display", "none")] * (attributes.get("hidden", "until-found") != "until-found")
        if not declared:
            return outer._replace(inline=None, floats=False, spaces_children=False)

        def agreed(name: str, holds: Callable[[str], bool], inherited: bool | None = False) -> bool | None:
            answers = {holds(value) for each, value in declared if each == name and value != "inherit"}
            return inherited if not answers else answers.pop() if len(answers) == 1 else None

        absent: bool | None = {("width", "1px"), ("overflow", "hidden")}.issubset(declared)
        absent = absent or any(name == "clip" and _CLIPPED.fullmatch(value) for name, value in declared)
        absent = absent or agreed("left", lambda value: _points(value) < -1500)
        undisplayed = agreed("display", lambda value: value == "none")
        unseen = agreed("opacity", lambda value: _points(value) == 0)
        unseen = unseen or agreed("visibility", lambda value: value in ("hidden", "collapse"), outer.unseen)
        return Look(
            agreed("background", _is_blank, True) and outer.on_white,
            True if absent or undisplayed else None if None in (undisplayed, outer.absent) else False,
            None if unseen and self._animated else unseen,
            agreed("font-size", lambda value: _points(value) < SMALLEST_POINTS, outer.tiny),
            agreed("color", _is_blank, outer.white),
            agreed("font-weight", lambda value: value in ("bold", "600", "700", "800", "900"), outer.bold),
            agreed("white-space", lambda value: value.startswith(("pre", "break")), outer.keeps_lines),
            outer.raised or agreed("vertical-align", lambda value: value == "super"),
            agreed("display", lambda value: value.startswith(("inline", "contents")), None),
            agreed("float", lambda value: value != "none"),
            agreed("display", lambda value: value.endswith(("flex", "grid"))),
        )


def _rules(nodes: list[Any], conditional: bool = False) -> Iterator[tuple[str, Declarations]]:
    """Inside @media and the like a rule may or may not apply, so there it only ever casts doubt."""
    for node in nodes:
        if node.type == "qualified-rule" and (found := _declarations(tinycss2.serialize(node.content))):
            selector, states = _STATE.subn("", tinycss2.serialize(node.prelude))
            nests = any(each.type == "{} block" for each in node.content)
            yield selector, found + tuple((name, "?") for name, _ in found if conditional or states or nests)
        elif node.type == "at-rule" and node.content and tinycss2.serialize(node.prelude).strip() != "print":
            yield from _rules(tinycss2.parse_rule_list(node.content), conditional=True)


@lru_cache(1000)
def _declarations(body: str) -> Declarations:
    parsed = [each for each in tinycss2.parse_declaration_list(body, True) if each.type == "declaration"]
    named = ((_ALIASES.get(each.lower_name, each.lower_name), each.value) for each in parsed)
    wanted = ((name, tinycss2.serialize(value)) for name, value in named if name in _PROPERTIES)
    return tuple((name, "".join(value.lower().split())) for name, value in wanted)


def _points(value: str) -> float:
    token = tinycss2.parse_one_component_value(value)
    if token.type not in ("number", "dimension", "percentage"):
        return 100
    unit = "%" if token.type == "percentage" else getattr(token, "unit", "")
    return float(token.value * _POINTS.get(unit, 100))


def _is_blank(value: str) -> bool:
    colour = parse_color(value)
    if not isinstance(colour, tuple):
        return value == "none"
    return colour[3] == 0 or is_white(*(255 * part for part in colour[:3]))

"""Markdown and HTML inside a text. Styles and tags become Markdown, which is what a chat model writes."""

import html
import re
from collections.abc import Iterator, Sequence

from auditor.documents import Region
from auditor.documents.lines import BLOCK_TAGS, NOTE_MARK, is_closed
from auditor.sentences.traced import Edit, Traced

_HTML = re.compile(
    rf"""
      <!--(?:(?!<!--|-->).)*+--> | <[!?](?:doctype|xml)[^<>]*+> | <sup>(?:{NOTE_MARK.pattern})</sup>
    | <(?P<code>script|style)\b(?:(?!</?(?P=code)).)*+</(?P=code)>
    | <(?P<closing>/)?(?P<tag>[a-z][\w:-]*+)(?:\s[^<>]*+)?/?>(?:(?<=<li>)\s*+<p>)?
    | (?P<entity>&\#?\w{{2,8}};)
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_CLOSING_TAG = re.compile(r"</([\w:-]++)>")
_NEED_NO_CLOSING = {"br", "hr", "img", "li", "link", "meta", "p", "wbr"}
_TAGS = dict.fromkeys(BLOCK_TAGS, "\n\n") | {"br": "\n", "b": "**", "strong": "**"}
_BULLET = re.compile(r"^[ \t]*+•(?=\s)", re.MULTILINE)
_LEAD_IN = re.compile(r"^[ \t]*+(?:\d+\.|[-*])[ \t]++([A-Z][^.:\n]{2,60}+): (.*)", re.MULTILINE)
_BOLD_LEAD_IN = re.compile(r"\*\*[^*]++\*\*:? \S")
_LABELLED = re.compile(r"[\d:]")  # as "Step 1" is, which needs no number
_LINE = re.compile(r"(?P<bullet>[-*] ++)?(?P<words>\S(?:.*\S)?)")
_MARKDOWN = re.compile(
    r"""
      (?P<rule>^[ \t]*+(?:(?:```|~~~).*|[-=_*|: \t]{3,}+$))
    | (?P<row>^[ \t]*+\|.*)
    | \\(?P<escaped>[!-/:-@\[-`{-~]) | \*\*+ | ~~ | `+
    | (?<![\w*])[*_]{1,2}(?=[^\s*_]) | (?<=[^\s*_])[*_]{1,2}(?![\w*])
    """,
    re.VERBOSE | re.MULTILINE,
)
_ANY_SIGN = re.compile(r"[*_`~|\\]|--|==")


def with_tags_as_markdown(source: Traced) -> Traced:
    return source.edited(_tags(source.text)) if "<" in source.text or "&" in source.text else source


def _tags(text: str) -> Iterator[Edit]:
    """A tag that is never closed, as in a sentence about <title>, is a word."""
    tags = _NEED_NO_CLOSING.union(map(str.lower, _CLOSING_TAG.findall(text)))
    lists = [0]  # the next number in each open list, or 0 for bullets
    for found in _HTML.finditer(text):
        tag, opens = (found["tag"] or "").lower(), not found["closing"]
        replacement = html.unescape(found["entity"] or "") or _TAGS.get(tag, "")
        if tag in ("ol", "ul") and opens:
            lists.append(int(tag == "ol"))
        elif tag in ("ol", "ul") and len(lists) > 1:
            lists.pop()
        elif tag == "li" and opens:
            replacement += f"{lists[-1]}. " if lists[-1] else "* "
            lists[-1] += bool(lists[-1])
        elif opens and tag[:1] == "h" and tag[1:].isdecimal():
            replacement += "### "
        if (not tag or tag in tags) and replacement != found[0]:
            yield *found.span(), replacement


def with_styles_as_markdown(source: Traced, regions: Sequence[Region]) -> Traced:
    """Puts back what a paste into a word processor lost."""
    if not regions:
        return source
    for kind, before, after in (("bold", "**", "**"), ("heading", "### ", "")):
        spans = source.spans_here((region.start, region.end) for region in regions if region.kind == kind)
        source = source.edited(
            edit
            for start, end in spans
            if end - start > 1
            for edit in (
                (start, start + 1, before + source.text[start]),
                (end - 1, end, source.text[end - 1] + after),
            )
        )
    return _with_asterisks(source)


def _with_asterisks(source: Traced) -> Traced:
    return source.edited((*bullet.span(), "*") for bullet in _BULLET.finditer(source.text))


def with_lists_restored(source: Traced, styled: bool) -> list[Traced]:
    """Items as they may have been: with a lead-in in bold, or as sentences that had no bullets.

    Where such sentences have headings, a second form has those numbered.
    """
    source = _with_asterisks(source)
    if not (styled or "**" in source.text or "# " in source.text):  # else any bold would have been kept
        leads = (lead for lead in _LEAD_IN.finditer(source.text) if not _is_title(lead[2]))
        source = source.edited((*lead.span(1), f"**{lead[1]}**") for lead in leads)
    lines = list(_LINE.finditer(source.text))
    # Where only some lines are bullets without full stops, the generator most likely wrote them.
    if 2 * sum(bool(line["bullet"]) and not is_closed(line[0]) for line in lines) <= len(lines):
        return [source]
    plain, numbered = (source.edited(_without_bullets(lines, headings)) for headings in (False, True))
    return [plain] if plain.text == numbered.text else [plain, numbered]


def _without_bullets(lines: list[re.Match[str]], number_headings: bool) -> Iterator[Edit]:
    """A chat model numbers the items that have a lead-in, and runs a heading into the next sentence."""
    number = 0
    for line in lines:
        words = line["words"]
        if line["bullet"]:
            heading = number_headings and _is_title(words) and not _LABELLED.search(words)
            number += (led := heading or bool(_BOLD_LEAD_IN.match(words)))
            yield *line.span("bullet"), f"{number}. " * led
        if not (words.rstrip("*").endswith(tuple('.?!:"')) or _is_title(words)):
            yield line.end() - 1, line.end(), f"{words[-1]}."


def _is_title(words: str) -> bool:
    long = [word for word in words.replace("*", "").split() if len(word) > 3 and word[0].isalpha()]
    return not is_closed(words) and 4 * sum(word[0].islower() for word in long) <= len(long)


def without_markdown(source: Traced) -> Traced:
    """List markers and the signs of headings stay, since they tell where blocks begin."""
    text = source.text
    return source.edited(_signs(text, 0, len(text))) if _ANY_SIGN.search(text) else source


def _signs(text: str, start: int, end: int) -> Iterator[Edit]:
    for found in _MARKDOWN.finditer(text, start, end):
        if found["row"]:
            bars = [(at, at + 1, "\n\n") for at in range(*found.span()) if text[at] == "|"]
            yield from sorted([*bars, *(e for e in _signs(text, bars[0][1], found.end()) if e[2] != "|")])
        else:
            yield *found.span(), "\n" if found["rule"] else found["escaped"] or ""

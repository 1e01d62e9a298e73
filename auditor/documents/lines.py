"""How a line opens and ends, for every reader and for the splitter."""

import re

OTHER_STOPS = "。！？।؟"
# What opens a list item, a heading or a note. Symbol fonts keep their bullets among the private characters.
MARKER = re.compile(
    r"""
      (?P<bullet>[•◦▪▫‣⁃●○■□►▸➢➤✓✔→\uf000-\uf0ff])[ \t]*+(?=\S)
    | (?: (?P<dash>[-*+–—·]|o(?=\t)) (?![ ][-*]\W) (?:[ ]\[[ xX]\](?=[ ]))?
        | (?:\#{1,6}[ ])? (?P<number>\(?\d{1,3}(?:\.\d{1,2}){0,3}[.)])
        | (?P<letter>\(?(?:[a-z]|[ivx]{2,4})[.)]|\(?[A-Z]\))
        | (?P<heading>\#{1,6})
        | (?P<note>\[\^?\w{1,20}\]:|\[\d{1,3}\])
      ) [ \t]++(?=\S)
    """,
    re.VERBOSE,
)
NOTE_MARK = re.compile(r"[\d\s,–\[\]*†‡-]++|[\[(]?(?:[ivx]{1,7}|[A-Za-z])[\])]?")  # when it is raised
_BLOCK_TAGS = """
    address article aside blockquote caption center dd details div dl dt fieldset figcaption figure footer
    form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol option p pre section summary table td textarea th
    title tr ul
"""
BLOCK_TAGS = set(_BLOCK_TAGS.split())
_STOPS = tuple(".?!…" + OTHER_STOPS)


def is_closed(text: str) -> bool:
    """Whether it ends as a sentence does."""
    return text[-8:].rstrip("\"'”’»)]」 ").endswith(_STOPS)

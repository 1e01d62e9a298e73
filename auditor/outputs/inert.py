"""Users' text, made unable to act on the terminal, spreadsheet or page that shows it."""

import re

# Controls, and the lone surrogates that stand for a file name's undecodable bytes.
_UNSHOWABLE = r"\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff"
_LINE_ENDS = r"\t-\r\u2028\u2029"
# Of Unicode's direction controls (UAX #9), overrides mirror letters, and so are exposed. Embeddings and
# isolates can reorder words, and are dropped. Marks do no more than a letter of that direction, and stay.
_OVERRIDES = r"\u202d\u202e"
_EMBEDDINGS = re.compile(r"[\u202a-\u202c\u2066-\u2069]")
_IN_A_LINE = re.compile(f"[{_UNSHOWABLE}{_LINE_ENDS}{_OVERRIDES}]")
_IN_A_PAGE = re.compile(f"[{_UNSHOWABLE}{_OVERRIDES}]")
# Where the list separator is a semicolon, Excel starts a new cell after each one.
_FORMULA = re.compile(r'(?:^|(?<=;))(?=[\s"\u061c\u200e\u200f]*[-=+@－＝＋＠])')


def terminal_text(text: str) -> str:
    """One line, with every control character spelled out."""
    return _IN_A_LINE.sub(lambda match: match[0].encode("unicode_escape").decode(), _EMBEDDINGS.sub("", text))


def cell_text(text: str) -> str:
    """An apostrophe in front keeps a formula from running."""
    return _FORMULA.sub("'", terminal_text(text))


def page_text(text: str) -> str:
    """Keeps lines, and the order of the characters as tested. Markup is for the template to escape."""
    return _IN_A_PAGE.sub("\N{REPLACEMENT CHARACTER}", _EMBEDDINGS.sub("", text))

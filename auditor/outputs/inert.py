"""Users' text, made unable to act on the terminal, spreadsheet or page that shows it."""

import re

# Controls, and the lone surrogates that stand for a file name's undecodable bytes.
_UNSHOWABLE = r"\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff"
# What ends a line, or makes it read in another order than it is stored.
_LAYOUT = r"\t-\r\u2028\u2029\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"
_IN_A_LINE = re.compile(f"[{_UNSHOWABLE}{_LAYOUT}]")
_IN_A_PAGE = re.compile(f"[{_UNSHOWABLE}]")
# Where the list separator is a semicolon, Excel starts a new cell after each one.
_FORMULA = re.compile(r'(?:^|(?<=;))(?=[\s"]*[-=+@－＝＋＠])')


def terminal_text(text: str) -> str:
    """One line, with every control character spelled out."""
    return _IN_A_LINE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def cell_text(text: str) -> str:
    """An apostrophe in front keeps a formula from running."""
    return _FORMULA.sub("'", terminal_text(text))


def page_text(text: str) -> str:
    """Keeps lines and writing direction. Markup is the template's to escape."""
    return _IN_A_PAGE.sub("\N{REPLACEMENT CHARACTER}", text)

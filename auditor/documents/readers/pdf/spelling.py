"""Letters that a PDF's fonts give in another form than they were typed."""

import re
import unicodedata

# A font that does not name its ligatures leaves their codes. These are Distiller's, and TeX's two sets.
LIGATURES = dict(zip("\2\3\v\f\r\x0e\x0f\x1b\x1c\x1d\x1e\x1f", "ﬁﬂﬀﬁﬂﬃﬄﬀﬁﬂﬃﬄ", strict=True))
LIGATURE = re.compile(rf"[{''.join(LIGATURES)}](?=[a-z])|(?<=[a-z])[\v\x1b]")
# Calibri's ligatures have no code points, and some PDF printers give their glyph numbers instead.
_CALIBRI = {"Ɵ": "ti", "Ʃ": "tt", "Ō": "ft", "ƞ": "tf", "ƫ": "tti"}
_ACCENTS = dict(zip("¨´`ˆ˜¸ˇ", "\u0308\u0301\u0300\u0302\u0303\u0327\u030c", strict=True))
_MISSPELT = re.compile(r"(?<=[a-z])[ƟƩŌƞƫ]|Ɵ(?=[a-z])|[ﬀ-ﬆ]|[¨ˆ˜¸ˇ][A-Za-zı]|(?:´|(?<=\w)`)[AEIOUaeiouı]")


def mended(word: str) -> str:
    """With ligatures as their letters, and with accents, which TeX draws first, on theirs."""

    def letters(found: re.Match[str]) -> str:
        if len(found[0]) == 1:
            return _CALIBRI.get(found[0]) or unicodedata.normalize("NFKC", found[0])
        return unicodedata.normalize("NFC", found[0][1].replace("ı", "i") + _ACCENTS[found[0][0]])

    # PDFium gives a character beyond U+FFFF as two.
    return _MISSPELT.sub(letters, word.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))

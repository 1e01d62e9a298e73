"""Pictures inside a document, such as a pasted screenshot of an answer."""

import re
from base64 import b64decode
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from auditor.documents.content import Content
from auditor.documents.document import Region
from auditor.documents.readers import ocr

NARROWEST = 200  # pixels that can show a few words
_MOST = 200  # that OCR reads in one document
_SENTENCE = re.compile(r"(?:\s[^\W\d_]++,?){6}[.?!]")


def from_base64(text: str) -> bytes:
    """However it is wrapped, padded or cut short."""
    digits = re.sub("[^A-Za-z0-9+/]+", "", text)
    return b64decode(digits + "A" * (-len(digits) % 4))


class Pictures:
    """Of one document. Each is read once, or else counted in a note."""

    def __init__(self) -> None:
        self._seen: set[int] = set()

    def read(self, data: bytes, decoded: Callable[[], Any] | None = None) -> Content:
        """`decoded` gives the Pillow picture, where `data` is not a picture's file."""
        if hash(data) in self._seen:
            return Content("")
        self._seen.add(hash(data))
        if len(self._seen) <= _MOST and ocr.available():
            from auditor.documents.readers import picture  # which imports the readers that import this

            with suppress(Exception):  # a drawing or a damaged picture must not cost the text around it
                content = picture.content_in(decoded() if decoded else picture.opened(data))
                if _SENTENCE.search(content.text) or not content.text:
                    return content
                return replace(content, regions=(Region(0, len(content.text), "note"),))  # a figure's labels
        return Content("", counts=Counter(pictures=1))

"""Plain text and Markdown. The document's text is the decoded input itself."""

from auditor.documents.content import Content
from auditor.documents.decoding import decode
from auditor.documents.options import Limits


def read(data: bytes, limits: Limits) -> Content:
    check_size(len(data), limits)
    text = decode(data)
    limits.check("characters", len(text))
    return Content(text)


def check_size(size: int, limits: Limits) -> None:
    limits.check("characters", size // 4 - 1)  # no encoding takes more bytes for a character

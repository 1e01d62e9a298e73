"""Word processors save ZIP files too. Which kind is this one, and what else lies in it?"""

import re
import zipfile
from contextlib import suppress

from auditor.documents.archives import open_member
from auditor.documents.entry import DAMAGE
from auditor.documents.formats import extension
from auditor.documents.options import MEGABYTE
from auditor.errors import DocumentError

# ECMA-376, part 2: the main part may have any name, and its content type tells the kind.
_MAIN_TYPES = {
    "docx": rb"(?:wordprocessingml|ms-word)[\w.]*\.main\+xml",
    "pptx": rb"(?:presentationml|ms-powerpoint)[\w.]*\.main\+xml",
    "spreadsheet": rb"(?:spreadsheetml|ms-excel)[\w.]*\.main",
}
_USUAL_PARTS = {
    "word/document.xml": "docx",
    "ppt/presentation.xml": "pptx",
    "xl/workbook.xml": "spreadsheet",
    "Index/Document.iwa": "pages",
    "encrypted-package": "encrypted",
}
_OWN_PART = re.compile(
    r".*\.(?:xml|rels|rdf|psmdcp)|mimetype|layout-cache|afchunk[^/]*|(?:word|ppt|xl|docProps|customXml|customUI|media"
    r"|_xmlsignatures|\[trash\]|META-INF|Thumbnails|Pictures|Configurations2|Fonts|Object[^/]*)/.*",
    re.IGNORECASE | re.DOTALL,
)
_DOCUMENTS = ("txt", "md", "docx", "odt", "pdf", "zip")  # in a package's own folders only when embedded


def format_of_package(name: str, archive: zipfile.ZipFile, head: bytes) -> str:
    members = archive.namelist()
    if extension(name) == "pages":
        return "pages"
    if "mimetype" in members and "content.xml" in members:
        if b"opendocument.spreadsheet" in head:
            return "spreadsheet"
        return "slides" if b"opendocument.presentation" in head else "odt"
    if usual := next((format for member, format in _USUAL_PARTS.items() if member in members), None):
        return usual
    types = b""
    with suppress(KeyError, RuntimeError, DocumentError, *DAMAGE):
        types = open_member(archive, archive.getinfo("[Content_Types].xml")).read(MEGABYTE)
    return next((format for format, pattern in _MAIN_TYPES.items() if re.search(pattern, types)), "zip")


def is_stray(member: str, format: str) -> bool:
    """Whether a member is no part of the document, so that only an unpacking program would show it."""
    is_own = _OWN_PART.fullmatch(member) and (
        extension(member) not in _DOCUMENTS or re.search("(?i)chunk|embeddings/", member)
    )
    return format not in ("pages", "encrypted") and not is_own

"""The table of formats, and how a file's format is told: by its content first, and then by its name."""

import json
import re
from contextlib import suppress
from typing import NamedTuple

from auditor.documents.decoding import unicode_form
from auditor.documents.options import ReadOptions
from auditor.documents.secrets import opens_as_key
from auditor.documents.stamps import ENVELOPE, opens_as_chat


class Reader(NamedTuple):
    module: str  # in `readers`
    extensions: tuple[str, ...] = ()  # only where the content may not tell


READERS = {
    "text": Reader("plain"),
    "markdown": Reader("plain", ("md", "markdown", "mdown", "mkd")),
    "html": Reader("html", ("html", "htm", "xhtml")),
    "eml": Reader("mail", ("eml", "mht", "mhtml")),
    "msg": Reader("outlook"),
    "rtf": Reader("rtf"),
    "pdf": Reader("pdf"),
    "docx": Reader("docx"),
    "odt": Reader("odt"),
    "pptx": Reader("pptx"),
    "notebook": Reader("notebook", ("ipynb",)),
    "latex": Reader("latex", ("tex", "latex", "ltx")),
    "picture": Reader("picture"),
    "parquet": Reader("parquet"),
}
RECORD_FORMATS = ("jsonl", "json", "csv", "parquet")

_SAVE_AS = "Open it, save it as DOCX or PDF, and scan that."
REFUSED = {
    "doc": f"The file is in an old Office format, such as Word's .doc. {_SAVE_AS}",
    "pages": "The file is from Apple Pages or Keynote. Export it there as PDF, and scan that.",
    "fodt": f"The file is a flat OpenDocument file. {_SAVE_AS}",
    "pst": (
        "The file is an Outlook mailbox (PST or OST). Turn it into mbox files with libpst's `readpst`, "
        "or drag its messages from Outlook into a folder, and scan the result."
    ),
    "spreadsheet": "The file is a spreadsheet. If its rows are texts, save it as CSV and scan that.",
    "slides": "The file is a presentation. Save it as PPTX or PDF, and scan that.",
    "drawing": "The file is a drawing. Print it to PDF, and scan that.",
    "archive": "The file is an archive of a kind that cannot be read. Unpack it, and scan the folder.",
    "encrypted": "The file is protected by a password. Ask for a copy saved without one.",
    "link": (
        "This is only a link to a document that is kept elsewhere, and nothing is fetched. "
        "Open the link, download the document as DOCX or PDF, and scan that."
    ),
    "key": "The file holds a key. It is not read, so that no report can show it.",
}
HEAD = 1 << 14  # bytes that `format_of` looks at

_SIGNATURES = {
    "pdf": rb"(?:\xef\xbb\xbf)?\s*%PDF-\d",
    "tar": rb".{257}ustar(?:\0|  \0)",
    "zip": rb"PK(?:\x03\x04|\x05\x06|\x07\x08)",
    "gzip": rb"\x1f\x8b",
    "bzip2": rb"BZh\d1AY",
    "xz": rb"\xfd7zXZ",
    "parquet": rb"PAR1[\x00-\x1f]",
    "doc": rb"\xd0\xcf\x11\xe0",
    "pst": rb"!BDN.{4}S[MO]",
    "picture": (
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF.{4}WEBP|.{4}ftyp(?:hei|mif|avif)|BM.{4}\0{4}.{4}.\0{3}"
    ),
    "archive": rb"Rar!\x1a|7z\xbc\xaf|\x28\xb5\x2f\xfd",
}
_SIGNATURE = re.compile(b"|".join(b"(?P<%b>%b)" % (k.encode(), v) for k, v in _SIGNATURES.items()), re.DOTALL)
_OPENINGS = {
    "rtf": r"\{\\rtf",
    "html": r"(?:<\?xml[^<>]*>\s*)?<(?:!doctype html|html|head|body)[\s>]",
    "latex": r"(?:%.*+\s*+)*+\\documentclass\b",
    "notebook": r'\{\s*"(?:nbformat"|cells"\s*:\s*\[\s*\{\s*"(?:cell_type|attachments|metadata)")',
}
_OPENING = re.compile("|".join(f"(?P<{name}>{each})" for name, each in _OPENINGS.items()), re.IGNORECASE)
_EXTENSIONS = {ending: format for format, reader in READERS.items() for ending in reader.extensions}
_EXTENSIONS |= {"csv": "csv", "tsv": "csv", "pages": "pages", "fodt": "fodt", "svg": "drawing"}
_EXTENSIONS |= dict.fromkeys(("gdoc", "gsheet", "gslides", "url", "webloc"), "link")
_JSON_EXTENSIONS = ("json", "jsonl", "ndjson")
# Microsoft's old container names its streams. It also wraps every DOCX that has a password.
_STREAMS = {"__substg1.0_": "msg", "EncryptedPackage": "encrypted", "WordDocument": "doc"}
_STREAMS |= {"Workbook": "spreadsheet", "PowerPoint Document": "slides"}
_HEADER = re.compile(
    r"^(from|to|date|subject|received|mime-version|message-id):", re.IGNORECASE | re.MULTILINE
)


def extension(name: str) -> str:
    stem, _, ending = re.sub(r"\.(?:gz|bz2|xz)\Z", "", name.lower()).rpartition(".")
    return ending if stem else ""


def format_of(name: str, head: bytes, options: ReadOptions, chosen: str | None = None) -> str:
    """One of READERS, RECORD_FORMATS and REFUSED, or else a container's. `chosen` is the user's word."""
    if signature := _SIGNATURE.match(head):
        return str(signature.lastgroup)
    if extension(name) == "pdf" and b"%PDF-" in head[:1024] and not chosen:  # viewers allow for a preamble
        return "pdf"
    start = re.sub(r"\r\n?", "\n", head.decode(unicode_form(head), "replace").lstrip())
    format = chosen or _format_of_text(name, start, options)
    return "key" if format in RECORD_FORMATS and opens_as_key(start, options.text_field) else format


def format_of_office_file(data: bytes) -> str:
    return next((format for stream, format in _STREAMS.items() if stream.encode("utf-16-le") in data), "doc")


def _format_of_text(name: str, start: str, options: ReadOptions) -> str:
    ending = extension(name)
    if opening := _OPENING.match(start):
        return str(opening.lastgroup)
    if ENVELOPE.match(start):
        return "mbox"
    if _is_mail(start):
        return "eml"
    if opens_as_chat(start):
        return "whatsapp"
    records = None if name == "-" or ending == "ipynb" else _record_format(start, ending, options)
    return records or _EXTENSIONS.get(ending, "text")


def _record_format(start: str, ending: str, options: ReadOptions) -> str | None:
    """Records that go by another name are known by their first line."""
    line, _, rest = start.partition("\n")
    text_field, id_field = options.text_field.casefold(), options.id_field.casefold()
    named = f'"{text_field.rpartition(".")[2]}":'
    if ending == "json" and (not start or start.startswith(("```", "//", "/*"))):
        return "json"  # to be told what is wrong with it
    if ending in _JSON_EXTENSIONS and start.startswith(("{", "[")):
        if re.match(r"\[\s*[{\]]|\{\s*\Z", start if start[0] == "[" else line):
            return "json"
        return "jsonl" if ending != "json" or (rest.strip() and _is_object(line)) else "json"
    if ending in ("jsonl", "ndjson") or (re.match(r'\{\s*"', line) and named in line.casefold()):
        return "jsonl" if ending in _JSON_EXTENSIONS or rest.strip() else "json"
    if re.match(r'\[\s*\{\s*"', start) and named in start.casefold():
        return "json"
    cells = {cell.strip('" ') for cell in re.split("[,;\t]", line.casefold())}
    return "csv" if {text_field, id_field} <= cells else None


def _is_object(line: str) -> bool:
    with suppress(ValueError, RecursionError):
        return isinstance(json.loads(line, strict=False), dict)
    return False


def _is_mail(start: str) -> bool:
    """A memo also opens with From and To, but only mail has been through a mail program."""
    if not re.match(r"(?:\d+ *\n)?[\w-]+:|From ", start):
        return False
    if re.match(r"(?i)(?:mime-version:.*\n)?content-type: multipart/", start):  # as Outlook keeps signed mail
        return True
    headers = [name.lower() for name in _HEADER.findall(start.partition("\n\n")[0])]
    return len(headers) > 1 and not {"received", "mime-version", "message-id"}.isdisjoint(headers)

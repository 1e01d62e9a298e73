"""Outlook's .msg ([MS-OXMSG]), which is put into the form of an e-mail and read as one."""

import io
import mimetypes
from base64 import encodebytes
from email.message import Message
from email.mime.message import MIMEMessage
from email.mime.multipart import MIMEMultipart
from email.mime.nonmultipart import MIMENonMultipart
from email.parser import HeaderParser
from typing import Any

import compressed_rtf
import olefile

from auditor.documents.content import Content
from auditor.documents.decoding import decode
from auditor.documents.formats import REFUSED
from auditor.documents.options import Limits
from auditor.documents.readers import mail
from auditor.errors import DocumentError

# The properties' numbers are in [MS-OXPROPS].
_SUBJECT, _HEADERS, _BODY, _RTF, _HTML = "0037", "007D", "1000", "1009", "1013"
_SENDERS = ("5D02", "5D01", "0065", "0C1F", "0042", "0C1A")  # SMTP addresses, other addresses, names
_DATA, _SHORT_NAME, _NAME, _CONTENT_ID = "3701", "3704", "3707", "3712"
_BANNER = "Microsoft Mail Internet Headers Version 2.0"
_INNER_MESSAGE = "__substg1.0_3701000D"


def read(data: bytes, limits: Limits) -> Content:
    with olefile.OleFileIO(io.BytesIO(data)) as file:
        if not file.exists("__properties_version1.0"):  # a Word file with a message inside
            raise DocumentError(REFUSED["doc"])
        return mail.content_of(_message(_Storage(file, [])), limits)


class _Storage:
    def __init__(self, file: Any, path: list[str]) -> None:
        self._file, self._path = file, path

    def inner(self, name: str) -> "_Storage | None":
        return _Storage(self._file, [*self._path, name]) if self._file.exists([*self._path, name]) else None

    def attachments(self) -> list["_Storage"]:
        paths = self._file.listdir(streams=False, storages=True)
        return [
            _Storage(self._file, p) for p in paths if p[:-1] == self._path and p[-1].startswith("__attach")
        ]

    def binary(self, number: str, kind: str = "0102") -> bytes:
        path = [*self._path, f"__substg1.0_{number}{kind}"]
        return bytes(self._file.openstream(path).read()) if self._file.exists(path) else b""

    def text(self, number: str) -> str:
        wide, narrow = self.binary(number, "001F"), self.binary(number, "001E").rstrip(b"\0")
        return (decode(narrow) if narrow else wide.decode("utf-16-le", "replace")).rstrip("\0")


def _message(storage: _Storage) -> Message:
    forms = {
        "plain": storage.text(_BODY).encode(),
        "html": storage.binary(_HTML) or storage.text(_HTML).encode(),
    }
    if not any(map(bytes.strip, forms.values())) and (packed := storage.binary(_RTF)):
        forms["rtf"] = compressed_rtf.decompress(packed).rstrip(b"\0")
    body = MIMEMultipart(
        "alternative", _subparts=[_part(f"text/{kind}", form) for kind, form in forms.items()]
    )
    message = MIMEMultipart(_subparts=[body, *map(_attachment, storage.attachments())])
    sent = HeaderParser().parsestr(storage.text(_HEADERS).removeprefix(_BANNER).lstrip())
    senders = [sent["From"] or "", *map(storage.text, _SENDERS)]
    # Within one firm, Exchange writes a directory path in place of an address.
    sender = max(senders, key=lambda each: ("@" in str(each), bool(each) and not str(each).startswith("/")))
    for name, value in {"From": sender, "Date": sent["Date"], "Subject": storage.text(_SUBJECT)}.items():
        message[name] = " ".join(str(value or "").split())
    return message


def _attachment(storage: _Storage) -> Message:
    name = storage.text(_NAME) or storage.text(_SHORT_NAME)
    inner = storage.inner(_INNER_MESSAGE)
    if inner and inner.inner("__properties_version1.0"):
        return MIMEMessage(_message(inner))
    is_picture = (mimetypes.guess_type(name)[0] or "").startswith("image/")
    part = _part("image/unknown" if is_picture else "application/octet-stream", storage.binary(_DATA))
    disposition = "inline" if storage.text(_CONTENT_ID) else "attachment"
    part.add_header("Content-Disposition", disposition, filename=name or "attachment")
    return part


def _part(media_type: str, data: bytes) -> Message:
    part = MIMENonMultipart(*media_type.split("/", 1))
    part["Content-Transfer-Encoding"] = "base64"
    part.set_payload(encodebytes(data).decode())
    return part

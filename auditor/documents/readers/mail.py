"""E-mail (RFC 5322), and web pages saved as one file, which have the same form."""

import email
import mimetypes
import re
from dataclasses import replace
from email.message import Message
from email.policy import default
from email.utils import getaddresses
from itertools import pairwise

from auditor.documents.blocks import Blocks
from auditor.documents.content import Attachment, Content
from auditor.documents.decoding import decode, narrowed
from auditor.documents.document import Region
from auditor.documents.options import Limits
from auditor.documents.readers import html, rtf

_BODIES = ("text/plain", "text/html", "text/rtf", "text/enriched", "text/markdown")
_SIGNATURES = {"pkcs7-signature", "x-pkcs7-signature", "pgp-signature"}
_LARGEST_LOGO = 30_000  # bytes; a pasted screenshot of a paragraph is larger
_LONGEST_LABEL = 15  # words; a longer subject is a text in itself
_ADDRESS = re.compile(r"(?:https?://|mailto:)\S*")
_WORD = re.compile(r"[^\W\d_]+")
# Outlook's replies and most forwards put no mark on the lines that they quote, only headers above them.
_EARLIER_MESSAGE = re.compile(r"^\*?From:[^\n]{1,300}\n{1,2}\*?(?:Sent|Date|To|Subject):", re.MULTILINE)


def read(data: bytes, limits: Limits) -> Content:
    data = narrowed(data).lstrip()
    if length := re.match(rb"(\d{1,9}) *\n", data):  # Apple Mail's .emlx, with settings after the message
        data = data[length.end() :][: int(length[1])]
    if re.match(rb"[^\r\n]*+\r(?!\n)", data):  # Python misreads quoted-printable text with such line ends
        data = re.sub(rb"\r\n?", b"\n", data)
    data = re.sub(rb"=[ \t]++(?=\r?\n)", b"=", data)  # nor does it drop the padding that RFC 2045 allows
    if data.startswith(b"From "):  # a mailbox puts a ">" before each line that would look like its own
        data = re.sub(rb"(?m)^>(>*From )", rb"\1", data)
    return content_of(email.message_from_bytes(data, policy=default), limits)


def content_of(message: Message, limits: Limits) -> Content:
    attachments: list[Attachment] = []
    body, headers = _body(message, attachments, limits), _headers(message)
    if earlier := _EARLIER_MESSAGE.search(body.text):
        regions = (*body.regions, Region(earlier.start(), len(body.text), "quotation"))
        body = replace(body, regions=tuple(sorted(regions, key=lambda region: region.start)))
    if len(headers.get("subject", "").split()) > _LONGEST_LABEL:
        body = _joined([body, Content(headers["subject"])])
    return replace(body, attachments=tuple(attachments), headers=headers)


def _headers(message: Message) -> dict[str, str]:
    raw = {name.lower(): " ".join(str(value).split()) for name, value in reversed(list(message.raw_items()))}
    # A mailing list puts its own address in From, and the writer's beside it.
    sender = raw.get("x-original-from") or raw.get("from", "")
    address = next((address for _, address in getaddresses([sender]) if "@" in address), "")
    found = {"sender": address.lower() or sender, "date": raw.get("date"), "subject": raw.get("subject")}
    return {name: str(default.header_factory("subject", value)) for name, value in found.items() if value}


def _body(message: Message, attachments: list[Attachment], limits: Limits) -> Content:
    media_type, disposition = message.get_content_type(), message.get_content_disposition()
    if message.get_content_maintype() == "multipart" and message.is_multipart():
        parts = [part for part in message.get_payload() if isinstance(part, Message)]
        if message.get_content_subtype() != "alternative":
            return _joined([_body(part, attachments, limits) for part in parts])
        forms = [part for part in parts if part.is_multipart() or part.get_content_type() in _BODIES]
        return _of_alternatives([_body(part, attachments, limits) for part in forms or parts])
    data = _bytes(message)
    if media_type in _BODIES and disposition != "attachment" and not message.get_filename():
        return rtf.read(data, limits) if media_type == "text/rtf" else _text(message, data)
    limits.check("members", len(attachments) + 1)
    name = f"attachment-{len(attachments) + 1}{mimetypes.guess_extension(media_type) or ''}"
    kind = message.get_content_maintype()
    trimming = kind == "font" or media_type == "text/css" or (kind == "image" and len(data) < _LARGEST_LOGO)
    decoration = (trimming and disposition != "attachment") or message.get_content_subtype() in _SIGNATURES
    attachments.append(Attachment(message.get_filename() or name, data, decoration))
    return Content("")


def _bytes(part: Message) -> bytes:
    if part.is_multipart():  # a forwarded message
        return b"".join(each.as_bytes() for each in part.get_payload() if isinstance(each, Message))
    if encoding := part["Content-Transfer-Encoding"]:  # Python does not know one that has a space after it
        part.replace_header("Content-Transfer-Encoding", str(encoding).strip())
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _text(part: Message, data: bytes) -> Content:
    """Mail programs often declare the wrong charset, so it is told from the bytes, as for a file."""
    text = decode(data).replace("\r\n", "\n")
    if part.get_content_subtype() == "html":
        return html.content_of(text)
    if str(part.get_param("delsp")).lower() == "yes":  # RFC 3676: such a line break may lie inside a word
        text = re.sub(r" \n(?:>+ ?)?", "", text)
    return Content(text)


def _of_alternatives(forms: list[Content]) -> Content:
    """Mail programs show the last form, unless told otherwise. Another counts too if it says more."""
    tested: list[Content] = []
    known: set[tuple[str, str]] = set()
    for form in reversed(forms):
        words = _WORD.findall(_ADDRESS.sub("", form.text).casefold())
        pairs = set(pairwise(words))
        if (not tested and form.text.strip()) or len(pairs - known) > max(8, len(pairs) // 5):
            tested.append(form)
            known |= pairs
    content = _joined(tested or forms[-1:])
    content.counts["alternative"] += len(tested) if len(tested) > 1 else 0
    return content


def _joined(bodies: list[Content]) -> Content:
    blocks = Blocks()
    for body in bodies:
        blocks.append(body)
    return blocks.content()

"""An archive's members, and a ZIP file's. They are read in memory, and nothing is ever written."""

import io
import struct
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from posixpath import dirname
from typing import NamedTuple

from auditor.documents.courses import Role, roles
from auditor.documents.entry import DAMAGE, Allowance, Entry, Opener, borrowed, in_memory, opening
from auditor.documents.formats import REFUSED
from auditor.documents.options import MEGABYTE, Limits
from auditor.errors import DocumentError

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800  # PKWARE's APPNOTE, 4.4.4
_LARGEST_LISTING = 1000  # bytes of directory for each member allowed


class Listed(NamedTuple):
    name: str  # a folder's ends in "/"
    open: Opener
    size: int


def open_zip(stream: io.BufferedReader, limits: Limits) -> zipfile.ZipFile:
    """Looks at the directory's size first, since zipfile takes seconds over a million entries."""
    stream.seek(max(0, stream.seek(0, io.SEEK_END) - 70_000))
    tail = stream.read()
    for signature, layout in ((b"PK\x06\x06", "<40xQ"), (b"PK\x05\x06", "<12xL")):  # APPNOTE 4.3.14, 4.3.16
        end = tail.rfind(signature, -200 if layout.endswith("Q") else 0)
        if end >= 0 and len(tail) - end >= struct.calcsize(layout):
            limits.check("members", struct.unpack_from(layout, tail, end)[0] / _LARGEST_LISTING - 100)
            break
    return zipfile.ZipFile(stream)


def members(entry: Entry, archive: zipfile.ZipFile, wanted: Callable[[str], bool]) -> Iterator[Entry]:
    limits = entry.options.limits
    listed = [
        Listed(name, partial(open_member, archive, info), info.file_size)
        for info in archive.infolist()
        if wanted(name := _name(info))
    ]
    # zipfile gives no more than the stated size. A document past its own limit is refused unread.
    sizes = [member.size for member in listed if not member.name.endswith("/")]
    allowance = entry.allowance or Allowance()
    allowance.spend(len(sizes), sum(size for size in sizes if size <= limits.file_mb * MEGABYTE), limits)
    openers = {member.name: member.open for member in listed}
    return entries(entry, listed, lambda name: opening(openers[name]), allowance)


def unzipped(data: bytes, limits: Limits) -> dict[str, bytes]:
    """Every file of a ZIP file, by its path."""
    try:
        with open_zip(in_memory(data), limits) as archive:
            files = [(name, info) for info in archive.infolist() if not (name := _name(info)).endswith("/")]
            Allowance().spend(len(files), sum(info.file_size for _, info in files), limits)
            if len(dict(files)) < len(files):
                raise DocumentError("The archive holds two files of one name.")
            return {name: open_member(archive, info).read() for name, info in files}
    except DAMAGE:
        raise DocumentError("The archive is damaged or cut short. Copy or download it again.") from None


def entries(
    outer: Entry, listed: list[Listed], opening_of: Callable[[str], bytes], allowance: Allowance
) -> Iterator[Entry]:
    """An archive's files, and the folders that submitters left empty."""
    folders = {dirname(member.name.removesuffix("/")) + "/" for member in listed}
    listed = [member for member in listed if member.name not in folders]
    names = [member.name for member in listed]
    for name, member, role in zip(distinct(names), listed, roles(names, opening_of), strict=True):
        if role.submitter or not member.name.endswith("/"):
            yield inside(outer, name, member.open, role, member.size, allowance)


def inside(outer: Entry, name: str, open: Opener, role: Role, size: int, allowance: Allowance) -> Entry:
    # In a course export each submission has its own allowance, so that none can use up the others'.
    own = Allowance() if role.submitter and not outer.depth else allowance
    if outer.role.submitter:  # a student's file names do not get to say whose they are
        role = Role(outer.role.submitter, None if role.format == "receipt" else role.format, role.ignored)
    enclosed = outer.enclosed or outer.depth > 0
    id, depth = f"{outer.id}/{name}", outer.depth + 1
    return Entry(id, open, outer.options, role, False, depth, enclosed, size, own, outer.headers)


def distinct(names: Sequence[str]) -> Iterator[str]:
    seen: Counter[str] = Counter()
    for name in names:
        seen[name] += 1
        stem, dot, ending = name.rpartition(".") if "." in name else (name, "", "")
        yield name if seen[name] == 1 else f"{stem} ({seen[name]}){dot}{ending}"


def _name(info: zipfile.ZipInfo) -> str:
    name = info.filename.replace("\\", "/")
    if not info.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # macOS and Info-ZIP write UTF-8 without saying so
            return name.encode("cp437").decode()
    return name


def open_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> io.BufferedReader:
    if info.flag_bits & _ENCRYPTED:
        raise DocumentError(f"{REFUSED['encrypted']} Or unpack the archive, and scan the folder.")
    # zipfile unpacks bzip2 and LZMA without a bound, so a few bytes of those could fill the memory.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise DocumentError(
            "The file is packed by an unusual method. Unpack the archive, and scan the folder."
        )
    return borrowed(archive.open(info).read)

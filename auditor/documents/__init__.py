"""Paths, archives and records -> documents."""

from auditor.documents.archives import unzipped
from auditor.documents.document import Document, Ignored, Item, Member, Region, Source, Unreadable
from auditor.documents.groups import group_of, grouped
from auditor.documents.inputs import InputFile, input_files, read, read_bytes, read_uploads
from auditor.documents.options import INPUT_FORMATS, Limits, ReadOptions
from auditor.documents.secrets import holds_key
from auditor.documents.texts import from_record, from_text

__all__ = [
    "INPUT_FORMATS",
    "Document",
    "Ignored",
    "InputFile",
    "Item",
    "Limits",
    "Member",
    "ReadOptions",
    "Region",
    "Source",
    "Unreadable",
    "from_record",
    "from_text",
    "group_of",
    "grouped",
    "holds_key",
    "input_files",
    "read",
    "read_bytes",
    "read_uploads",
    "unzipped",
]

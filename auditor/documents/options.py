"""How input is read, and how much of it."""

from collections.abc import Iterable
from dataclasses import dataclass, fields

from auditor.errors import DocumentError, UsageError

INPUT_FORMATS = ("text", "jsonl", "json", "csv")
MEGABYTE = 1_000_000


@dataclass(frozen=True)
class Limits:
    """Each limit refuses one document or one archive, never the run. A megabyte is a million bytes."""

    file_mb: int = 200  # one document: a file, an archive's member, or a record
    characters: int = 10_000_000  # the text of one document; a 1,000-page book has about 3 million
    pages: int = 5_000
    sentences: int = 100_000
    sentence_chars: int = 100_000
    archive_mb: int = 10_000  # unpacked, with the archives inside it
    members: int = 20_000  # of one archive, with the archives inside it
    nesting: int = 4  # archives and e-mails inside one another
    parser_seconds: int = 120
    parser_mb: int = 2_000

    @classmethod
    def parse(cls, settings: Iterable[str]) -> "Limits":
        """The defaults, changed by each `--limit NAME=VALUE`."""
        names = [field.name for field in fields(cls)]
        values = {}
        for setting in settings:
            name, _, value = (part.strip() for part in setting.partition("="))
            name = name.replace("-", "_")
            if name not in names:
                raise UsageError(f"There is no limit named {name!r}. The limits are: {', '.join(names)}.")
            if not (value.isdecimal() and len(value) < 13 and int(value) > 0):
                raise UsageError(f"The limit {name} takes a whole number above 0, as in --limit {name}=500.")
            values[name] = int(value)
        return cls(**values)

    def check(self, name: str, amount: float) -> None:
        """Refuse the document if `amount`, in the unit of the limit `name`, is past that limit."""
        if amount > getattr(self, name):
            raise self.refusal(name)

    def refusal(self, name: str) -> DocumentError:
        problem = _REFUSALS[name].format(f"{getattr(self, name):,}")
        return DocumentError(f"{problem}. Raise the limit with --limit {name}=VALUE.")


_REFUSALS = {
    "file_mb": "The document is larger than {} MB",
    "characters": "The text is longer than {} characters",
    "pages": "The document has more than {} pages",
    "sentences": "The text has more than {} sentences",
    "sentence_chars": "The text has a sentence of more than {} characters",
    "archive_mb": "The archive unpacks to more than {} MB",
    "members": "The archive holds more than {} files",
    "nesting": "Archives or e-mails are nested more than {} deep",
    "parser_seconds": "Reading the file took more than {} seconds",
    "parser_mb": "Reading the file needs more than {} MB of memory",
}


@dataclass(frozen=True)
class ReadOptions:
    input_format: str | None = None  # one of INPUT_FORMATS, for standard input; None goes by name and content
    text_field: str = "text"
    id_field: str = "id"
    limits: Limits = Limits()
    group_by: str | None = None  # a record's field, "submitter" or "sender"
    keep_fields: tuple[str, ...] = ()


DEFAULTS = ReadOptions()

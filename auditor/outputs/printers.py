"""Findings -> the terminal table, JSONL or the CSV roster, as UTF-8 and in constant memory."""

import codecs
import csv
import json
import textwrap
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import closing
from typing import Any, BinaryIO, Protocol

from auditor.documents import Ignored
from auditor.examination import Examination
from auditor.finding import Finding, Verdict, counted
from auditor.outputs.caveats import key_warnings, unusual_notes, within_chance
from auditor.outputs.figures import rounded_up
from auditor.outputs.inert import cell_text, terminal_text
from auditor.outputs.spool import Spool


class Printer(Protocol):
    def add(self, item: Examination | Ignored) -> None: ...

    def close(self) -> None:
        """Ends a whole run. The stream stays open."""


class Table:
    """The name comes last, so that columns line up without knowing the rows to come."""

    _ROW = "{:<17}  {:>8}  {:>9}  {}"
    _PASSAGES = 3
    _WIDTH = 100

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self._verdicts: Counter[Verdict] = Counter()
        self._warnings: dict[str, None] = {}
        self._expected = 0.0
        self._heading = [self._ROW.format("VERDICT", "P-VALUE", "SENTENCES", "DOCUMENT")]

    def add(self, item: Examination | Ignored) -> None:
        if isinstance(item, Ignored):
            self._write([self._ROW.format("(ignored)", "", "", f"{item.id} ({item.reason})")])
            return
        finding = item.finding
        self._verdicts[finding.verdict] += 1
        self._expected += 0 if finding.p_value is None else finding.alpha
        # Said at once, for a run that never ends, and again at the end, where it will be read.
        new = [message for message in key_warnings(finding) if message not in self._warnings]
        self._warnings.update(dict.fromkeys(new))
        if new:
            self._heading = [*self._wrapped(f"Warning: {message}" for message in new), "", *self._heading]
        row = self._ROW.format(
            finding.verdict.upper() if finding.verdict is Verdict.DETECTED else finding.verdict,
            "" if finding.p_value is None else rounded_up(finding.p_value),
            "" if finding.verdict is Verdict.ERROR else f"{finding.sentences:,}",
            f"{finding.id} ({name})" if (name := item.source and item.source.submitter) else finding.id,
        )
        self._write([row, *self._wrapped(self._details(finding), indent="    ")])

    def close(self) -> None:
        counts = ", ".join(f"{self._verdicts[v]:,} {v}" for v in Verdict if self._verdicts[v])
        closing_lines = [f"{counted(self._verdicts.total(), 'document')}{counts and ': '}{counts}."]
        flags, misses = self._verdicts[Verdict.DETECTED], self._verdicts[Verdict.NOT_DETECTED]
        if flags and flags + misses > 1:
            expected = rounded_up(float(f"{self._expected:.6g}"))
            closing_lines.append(
                f"False flags to expect in a batch of this size: at most {expected}"
                " on average. --report and --format csv allow for that size, flag by flag."
            )
        if flags:
            closing_lines.append("A detection shows where words came from, not who did what.")
        if misses:
            closing_lines.append("not_detected does not show that a person wrote the text.")
        closing_lines += [f"Warning: {message}" for message in self._warnings]
        self._write(["", *self._wrapped(closing_lines)])

    def _details(self, finding: Finding) -> Iterable[str]:
        if finding.reason:
            yield finding.reason
        if finding.verdict is Verdict.DETECTED:
            caveat = ", whose mark can be forged" if key_warnings(finding) else ""
            yield f"Key {finding.key_name or finding.key} ({finding.scheme}){caveat}"
        for passage in finding.passages[: self._PASSAGES]:
            place = f"Page {passage.page}" if passage.page else f"Characters {passage.start}-{passage.end}"
            words = " ".join(passage.text.split())
            yield f'{place}: "{words[:60]}{"..." if words[60:] else ""}"'
        if more := finding.passages[self._PASSAGES :]:
            yield f"... and {counted(len(more), 'more passage')}"
        yield from (f"Note: {note.message}" for note in unusual_notes(finding))

    def _wrapped(self, paragraphs: Iterable[str], indent: str = "") -> list[str]:
        wrapper = textwrap.TextWrapper(
            self._WIDTH, indent, indent * 2, break_long_words=False, break_on_hyphens=False
        )
        return [line for paragraph in paragraphs for line in wrapper.wrap(paragraph)]

    def _write(self, lines: list[str]) -> None:
        self._stream.write("".join(f"{terminal_text(line)}\n" for line in self._heading + lines).encode())
        self._stream.flush()
        self._heading = []


class JsonLines:
    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream

    def add(self, item: Examination | Ignored) -> None:
        if isinstance(item, Examination):
            # ASCII alone, so that no control character reaches a terminal.
            self._stream.write(json.dumps(item.finding.to_dict()).encode() + b"\n")
            self._stream.flush()

    def close(self) -> None:
        pass


class Roster:
    _COLUMNS = (
        "id", "submitter", "verdict", "p_value", "holm_p_value", "within_chance", "alpha", "sentences",
        "passages", "pages", "key", "key_name", "scheme", "mode", "precision", "published_z", "reason",
        "notes",
    )  # fmt: skip

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self._spool: Spool[dict[str, Any]] = Spool()

    def add(self, item: Examination | Ignored) -> None:
        if isinstance(item, Ignored):
            return
        finding = item.finding
        fields = vars(finding) | {
            "submitter": item.source and item.source.submitter,
            "verdict": finding.verdict.value,
            "passages": len(finding.passages),
            # Excel would read "1,2" as a number and "1-2" as a date.
            "pages": " ".join(dict.fromkeys(f"p.{p.page}" for p in finding.passages if p.page)),
            "notes": " ".join(note.message for note in finding.notes),
        }
        row = {name: cell_text(value) if isinstance(value, str) else value for name, value in fields.items()}
        self._spool.add(row, finding.p_value)

    def close(self) -> None:
        # Without a byte-order mark Excel reads the system's code page.
        text = codecs.getwriter("utf-8-sig")(self._stream)
        writer = csv.DictWriter(text, self._COLUMNS, extrasaction="ignore")
        writer.writeheader()
        with closing(self._spool):
            for row, holm in self._spool.adjusted():
                if row["verdict"] == Verdict.DETECTED:
                    row["within_chance"] = "yes" if within_chance(holm, row["alpha"]) else "no"
                writer.writerow(row | {"holm_p_value": holm})
        self._stream.flush()


_PRINTERS: dict[str, Callable[[BinaryIO], Printer]] = {"text": Table, "jsonl": JsonLines, "csv": Roster}
FORMATS = tuple(_PRINTERS)


def printer(format: str, stream: BinaryIO) -> Printer:
    return _PRINTERS[format](stream)

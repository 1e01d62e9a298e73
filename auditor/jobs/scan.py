"""One scan, from paths to its outputs."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tqdm import tqdm

from auditor.audit import Auditor
from auditor.documents import Item, read
from auditor.documents.prompts import prompted
from auditor.errors import UsageError
from auditor.keys import Key
from auditor.outputs import FORMATS, Printer, Result, Tally, printer

if TYPE_CHECKING:
    from auditor.evidence import Report
    from auditor.jobs.resume import Output
    from auditor.resampling import Resampler


@dataclass(frozen=True, kw_only=True)
class Scan:
    """The fields are the options of `auditor scan`. `settings` are keyword arguments for the Auditor."""

    paths: Sequence[str]
    keys: Sequence[Key]
    settings: Mapping[str, Any]
    format: str
    output: Path | None = None
    resume: bool = False
    report: Path | None = None
    examiner: Path | None = None
    sign: Path | None = None
    case: str | None = None
    analyst: str | None = None
    ray: str | None = None
    sampler: "Resampler | None" = None
    prompt: str | None = None

    def __post_init__(self) -> None:
        pages = self.report or self.examiner
        for wrong, message in (
            (self.sign and not self.report, "--sign needs --report."),
            ((self.case or self.analyst) and not pages, "--case and --analyst need --report."),
            (self.resume and not self._file, "--resume needs --output FILE."),
            (FORMATS[self.format].needs_file and not self._file, f"{self.format} needs --output FILE."),
            (pages and (self.resume or self.ray), "A report cannot be written with --resume or --ray."),
            (self.ray and self.sampler, "--ray does not go with --endpoint."),
            (self.ray and "-" in self.paths, "--ray cannot read standard input."),
        ):
            if wrong:
                raise UsageError(message)

    @property
    def _file(self) -> Path | None:
        """The output, unless it is a device or a pipe."""
        return self.output if self.output and (self.output.is_file() or not self.output.exists()) else None

    def run(
        self, say: Callable[[str], None], announce: Callable[[Iterable[Item], Auditor], Iterable[Item]]
    ) -> Tally:
        """`say` tells the user of the run's state. `announce` sees the items before they are examined."""
        tally = Tally()
        with ExitStack() as stack:
            auditor, report = self._begin(stack)
            read_items = read(self.paths, auditor.reading, on_file=report.add_input if report else None)
            items = prompted(read_items, self.prompt)
            findings: Printer | Output
            if self._file:
                findings = self._resumable(stack, self._file, auditor)
                for result in _with_progress(findings.earlier(items), "Checking earlier findings"):
                    tally.add(result)
                if tally.verdicts:
                    say(f"Resuming after {tally}.")
            else:
                findings = self._printer(stack, auditor)
            if self.ray:
                results = self._on_ray(stack, self.ray, skip=tally.verdicts.total() + tally.ignored)
            else:
                results = auditor.examine(announce(items, auditor))
            for result in _with_progress(results, "Scanning", findings):
                for sink in (findings, tally, *([report] if report else [])):
                    sink.add(result)
        return tally

    def _begin(self, stack: ExitStack) -> "tuple[Auditor, Report | None]":
        if not (self.report or self.examiner):
            return Auditor(self.keys, sampler=self.sampler, **self.settings), None
        from auditor.evidence import DECOYS, Report, Signer, staging  # slow to import

        auditor = Auditor(
            self.keys, decoys=DECOYS if self.report else 0, sampler=self.sampler, **self.settings
        )
        signer = Signer(self.sign) if self.sign else None
        report = Report(
            auditor, signer=signer, case=self.case, analyst=self.analyst, workings=bool(self.examiner)
        )
        return auditor, stack.enter_context(staging.saved(report, self.report, self.examiner))

    def _printer(self, stack: ExitStack, auditor: Auditor) -> Printer:
        stream = stack.enter_context(self.output.open("wb")) if self.output else sys.stdout.buffer
        reading = auditor.reading
        endless = "-" in self.paths and reading.input_format not in (None, "text") and not reading.group_by
        return stack.enter_context(printer(self.format, stream, endless=endless))

    def _resumable(self, stack: ExitStack, path: Path, auditor: Auditor) -> "Output":
        from auditor.jobs.resume import open_output

        run = {
            "key": [key.fingerprint for key in auditor.keys],
            # Decoys change no finding.
            "settings": auditor.settings | {"decoys": 0, "prompt": self.prompt},
            "endpoint": self.sampler and [self.sampler.model, self.sampler.samples],
        }
        return stack.enter_context(open_output(path, self.format, self.paths, run, resume=self.resume))

    def _on_ray(self, stack: ExitStack, address: str, skip: int) -> Iterator[Result]:
        from auditor.jobs import cluster

        stack.enter_context(cluster.connected(address))
        return cluster.examine(self.paths, self.keys, self.settings, skip, self.prompt)


def _with_progress(results: Iterable[Result], label: str, findings: object = None) -> Iterator[Result]:
    """A live count on a terminal, and one a minute in a log."""
    results = iter(results)
    # Findings that scroll by are progress enough, and a count would be drawn among them.
    if isinstance(findings, Printer) and sys.stdout.isatty():
        while not findings.waiting and (result := next(results, None)):
            yield result
    delay, interval = (2, 0.2) if sys.stderr.isatty() else (60, 60)
    yield from tqdm(
        results, label, unit=" documents", delay=delay, mininterval=interval, miniters=1, leave=False
    )

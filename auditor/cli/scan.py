"""`auditor scan`: test documents, and print a finding for each."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from tqdm import tqdm

from auditor.audit import Auditor
from auditor.cli.endpoint import Endpoint, endpoint_options
from auditor.cli.options import FILE, auditor_options, keys_option
from auditor.documents import Ignored, read
from auditor.evidence import Report
from auditor.examination import Examination
from auditor.finding import Verdict
from auditor.keys import Key
from auditor.outputs import FORMATS, Printer, printer, terminal_text

if TYPE_CHECKING:
    from auditor.jobs.resume import Output

DECOYS = 100
FOLDER = click.Path(file_okay=False, path_type=Path)
SUFFIXES = {".txt": "text", ".csv": "csv", ".parquet": "parquet"}


@click.command("scan", short_help="Test documents for a watermark.")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(allow_dash=True))
@keys_option
@click.option(
    "--format",
    "form",
    type=click.Choice([*FORMATS, "parquet"]),
    help="[default: text; with --output, by the file's ending, else jsonl]",
)
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), help="Write the findings here.")
@click.option("--resume", is_flag=True, help="Go on with the run that began --output, if one did.")
@click.option("--report", type=FOLDER, help="Write HTML pages and evidence to this new folder.")
@click.option("--sign", type=FILE, help="Sign the report with this Ed25519 private key.")
@click.option(
    "--examiner", type=FOLDER, help="Write the secret view, with rows and channels, to this new folder."
)
@click.option("--fail-on-detect", is_flag=True, help="Exit with status 4 if a document is detected.")
@click.option("--ray", metavar="ADDRESS", help="Run on this Ray cluster, which gets the keys and the texts.")
@auditor_options
@endpoint_options
def command(
    paths: tuple[str, ...],
    keys: list[Key],
    form: str | None,
    output: Path | None,
    resume: bool,
    report: Path | None,
    sign: Path | None,
    examiner: Path | None,
    fail_on_detect: bool,
    ray: str | None,
    settings: dict[str, Any],
    endpoint: Endpoint,
) -> None:
    """Test files, folders, archives or standard input (-) for a watermark."""
    form = form or (SUFFIXES.get(output.suffix.lower(), "jsonl") if output else "text")
    device = output is not None and output.exists() and not output.is_file()
    for wrong, message in (
        (sign and not report, "--sign needs --report."),
        (
            (resume or form == "parquet") and (device or not output),
            "--resume and Parquet need --output FILE.",
        ),
        ((resume or ray) and (report or examiner), "A report cannot be written with --resume or --ray."),
        (ray and (endpoint.sampler or "-" in paths), "--ray takes neither --endpoint nor standard input."),
    ):
        if wrong:
            raise click.UsageError(message)
    auditor = Auditor(keys, decoys=DECOYS if report else 0, sampler=endpoint.sampler, **settings)
    items, tally = iter(read(paths, auditor.reading)), Tally()
    # Findings that scroll by are progress enough, and a bar would be drawn among them.
    scrolling = not output and form != "csv" and sys.stdout.isatty()
    with ExitStack() as stack:
        sinks: list[Tally | Printer | Report] = [tally]
        if report or examiner:
            evidence = Report(report, auditor, inputs=paths, examiner=examiner, signing_key=sign)
            sinks.append(stack.enter_context(evidence))
        findings: Printer
        if output and not device:
            findings = resumable = _resumable(stack, output, form, paths, auditor, endpoint, resume)
            for result in _with_progress(resumable.earlier(items), "Checking earlier findings"):
                tally.add(result)
            if tally.counts:
                _say(f"Resuming after {tally}.")
        else:
            findings = printer(form, stack.enter_context(output.open("wb")) if output else sys.stdout.buffer)
        if ray:
            from auditor.jobs import cluster

            stack.enter_context(cluster.connected(ray))
            results = cluster.examine(paths, keys, settings, skip=tally.counts.total())
        else:
            results = auditor.examine(endpoint.announce(items, auditor))
        for result in results if scrolling else _with_progress(results, "Scanning"):
            for sink in (findings, *sinks):
                sink.add(result)
        findings.close()
    if output or (form != "text" and tally.counts["ignored"]):
        _say(f"{tally}.")
    if report:
        _say(f"Report: {report.resolve() / 'index.html'}")
    detected, failed = tally.counts[Verdict.DETECTED], tally.counts[Verdict.ERROR]
    sys.exit(4 if fail_on_detect and detected else 3 if failed else 0)


class Tally:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()

    def add(self, item: Examination | Ignored) -> None:
        self.counts["ignored" if isinstance(item, Ignored) else item.finding.verdict] += 1

    def __str__(self) -> str:
        counts = [f"{count:,} {name}" for name in (*Verdict, "ignored") if (count := self.counts[name])]
        return ", ".join(counts) or "No documents"


def _resumable(
    stack: ExitStack,
    path: Path,
    form: str,
    paths: tuple[str, ...],
    auditor: Auditor,
    endpoint: Endpoint,
    resume: bool,
) -> "Output":
    from auditor.jobs.resume import open_output

    sampler = endpoint.sampler
    run = {
        "key": [key.fingerprint for key in auditor.keys],
        # Decoys change no finding.
        "settings": auditor.settings | {"decoys": 0, "prompt": endpoint.prompt},
        "endpoint": sampler and [sampler.model, sampler.samples],
    }
    return stack.enter_context(open_output(path, form, paths, run, resume=resume))


def _with_progress(results: Iterable[Examination | Ignored], label: str) -> Iterator[Examination | Ignored]:
    """A live count on a terminal, and one a minute in a log."""
    delay, interval = (2, 0.2) if sys.stderr.isatty() else (60, 60)
    yield from tqdm(
        results, label, unit=" documents", delay=delay, mininterval=interval, miniters=1, leave=False
    )


def _say(message: str) -> None:
    click.echo(terminal_text(message), err=True)

"""`auditor scan`: test documents, and print a finding for each."""

import sys
from pathlib import Path
from typing import Any

import click

from auditor.cli.endpoint import Endpoint, endpoint_options
from auditor.cli.options import FILE, auditor_options, keys_option
from auditor.finding import Verdict
from auditor.jobs.scan import Scan
from auditor.outputs import FORMATS, format_for, terminal_text

FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command("scan", short_help="Test documents for a watermark.")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(allow_dash=True))
@keys_option
@click.option(
    "--format",
    type=click.Choice(list(FORMATS)),
    help="[default: text; with --output, by the file's ending, else jsonl]",
)
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), help="Write the findings here.")
@click.option("--resume", is_flag=True, help="Go on with the run that began --output, if one did.")
@click.option("--report", type=FOLDER, help="Write HTML pages and evidence to this new folder.")
@click.option("--sign", type=FILE, help="Sign the report with this Ed25519 private key.")
@click.option("--case", help="A case's name or number, for every page and manifest of the report.")
@click.option("--analyst", metavar="NAME", help="Who ran the test, for every page and manifest.")
@click.option(
    "--examiner", type=FOLDER, help="Write the secret view, with rows and channels, to this new folder."
)
@click.option("--fail-on-detect", is_flag=True, help="Exit with status 4 if a document is detected.")
@click.option("--ray", metavar="ADDRESS", help="Run on this Ray cluster, which gets the keys and the texts.")
@auditor_options
@endpoint_options
def command(format: str | None, fail_on_detect: bool, endpoint: Endpoint, **options: Any) -> None:
    """Test files, folders, archives or standard input (-) for a watermark."""
    format = format or format_for(options["output"])
    scan = Scan(format=format, sampler=endpoint.sampler, prompt=endpoint.prompt, **options)
    tally = scan.run(_say, endpoint.announce)
    if scan.output or (format != "text" and tally.ignored):
        _say(f"{tally}.")
    if scan.report:
        _say(f"Report: {scan.report.resolve() / 'index.html'}")
    detected, failed = tally.verdicts[Verdict.DETECTED], tally.verdicts[Verdict.ERROR]
    sys.exit(4 if fail_on_detect and detected else 3 if failed else 0)


def _say(message: str) -> None:
    click.echo(terminal_text(message), err=True)

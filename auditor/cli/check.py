"""`auditor key check`: try a key on texts whose origin is known."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from auditor.audit import Auditor
from auditor.audit.checkup import CONFIDENCE, TOLERANCE, Tally, detections_by_key
from auditor.cli.options import FILE, auditor_options
from auditor.errors import UsageError
from auditor.keys import Key
from auditor.outputs import terminal_text
from auditor.schemes import scheme

PATH = click.Path(exists=True, path_type=Path)
LISTED = 10


@click.command("check", short_help="Try a key on texts whose origin is known.")
@click.argument("key", type=FILE)
@click.option("--marked", type=PATH, multiple=True, help="Texts that the generator marked with this key.")
@click.option(
    "--unmarked", type=PATH, multiple=True, help="Texts like those you will scan, without the mark."
)
@auditor_options
def command(key: Path, marked: Sequence[Path], unmarked: Sequence[Path], settings: dict[str, Any]) -> None:
    """Show whether a key finds its marked texts, and how often it flags unmarked ones."""
    if not marked and not unmarked:
        raise click.UsageError("Give --marked, --unmarked or both.")
    loaded = Key.load(key)
    auditor = Auditor([loaded], **settings)
    _say(f"Key {loaded.fingerprint}, alpha {auditor.alpha:g}")
    for note in auditor.key_notes:
        _say(f"Warning: {note.message}")
    failed, errors = False, 0
    if marked:
        tally = _tally(auditor, marked, "--marked")
        _say(f"Marked texts: {len(tally.detected)} of {tally.tested} found.")
        _list("Missed", tally.not_detected)
        if tally.not_detected:
            _try_alternatives(loaded, marked, len(tally.detected), settings)
        failed, errors = bool(tally.not_detected), _list_untested(tally)
    if unmarked:
        tally = _tally(auditor, unmarked, "--unmarked")
        _judge_rate(tally, auditor.alpha)
        failed, errors = failed or tally.fires_too_often(auditor.alpha), errors + _list_untested(tally)
    sys.exit(1 if failed else 3 if errors else 0)


def _tally(auditor: Auditor, paths: Sequence[Path], option: str) -> Tally:
    tally = Tally.of(tqdm(auditor.scan(paths), unit=" texts", delay=2, disable=None, leave=False))
    if not tally.tested:
        _list_untested(tally)
        raise UsageError(f"{option} holds no text that can be tested.")
    return tally


def _try_alternatives(key: Key, marked: Sequence[Path], found: int, settings: dict[str, Any]) -> None:
    alternatives: list[Key] = getattr(scheme(key.scheme), "alternatives", lambda _: [])(key)
    if not alternatives:
        return
    best = detections_by_key(Auditor(alternatives, **settings).scan(marked)).most_common(1)
    if best and best[0][1] > found:
        _say(f"  With {best[0][0]}, {best[0][1]} would be found. Import the key again with that setting.")
    else:
        _say(f"  No other setting finds more. Tried: {', '.join(each.name for each in alternatives)}.")


def _judge_rate(tally: Tally, alpha: float) -> None:
    low, high = tally.interval()
    _say(
        f"Unmarked texts: {len(tally.detected)} of {tally.tested} flagged "
        f"({CONFIDENCE:.0%} confidence interval {low:.3%} to {high:.3%})."
    )
    _list("Flagged", tally.detected)
    if tally.fires_too_often(alpha):
        _say(
            f"  That is more than {TOLERANCE} times alpha. Accuse nobody on this key with texts of this kind."
        )
    elif high > TOLERANCE * alpha:
        _say(f"  Too few texts to show a rate under {TOLERANCE} times alpha. Add more, or try --alpha 0.01.")


def _list_untested(tally: Tally) -> int:
    _list("Too short to test", tally.too_short)
    _list("Unreadable", tally.errors)
    return len(tally.errors)


def _list(label: str, ids: Sequence[str]) -> None:
    for each in ids[:LISTED]:
        _say(f"  {label}: {each}")
    if len(ids) > LISTED:
        _say(f"  {label}: {len(ids) - LISTED} more")


def _say(line: str) -> None:
    click.echo(terminal_text(line))

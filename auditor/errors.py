"""Errors that users can act on. A message names the cause and the remedy, and never holds key material."""

import os
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

DEBUG_VARIABLE = "AUDITOR_DEBUG"  # set by --debug, so that worker processes inherit it


class AuditorError(Exception):
    """The run failed (exit status 1)."""


class UsageError(AuditorError):
    """An option, a key or a model is wrong (exit status 2)."""


class DocumentError(AuditorError):
    """One document cannot be judged. It gets the verdict `error`, and the others go on."""


class Abandoned(AuditorError):
    """Nobody waits for the result any more."""


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Around the imports that an extra provides."""
    try:
        yield
    except ImportError:
        raise UsageError(f'{purpose} needs an extra: pip install ".[{extra}]" in a clone.') from None


def describe_unforeseen(error: BaseException) -> str:
    """Its class, and under `--debug` its stack frames. Its own words may quote a key or a text."""
    name = type(error).__name__
    if not os.environ.get(DEBUG_VARIABLE):
        return name
    frames = [
        f"\n  {frame.f_globals.get('__name__')}, line {line}, in {frame.f_code.co_name}"
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    cause = error.__cause__ or error.__context__
    return name + "".join(frames) + (f"\nafter {describe_unforeseen(cause)}" if cause else "")

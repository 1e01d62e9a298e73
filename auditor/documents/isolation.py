"""Runs the readers in child processes, so that a crash, a hang or a bomb costs one document.

`multiprocessing` would import the caller's script again on Windows and macOS, and is unsafe beside threads.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path
from typing import Any

from auditor.documents.content import Content
from auditor.documents.options import Limits
from auditor.documents.worker import Done
from auditor.errors import DocumentError

# -P keeps the working folder, which may hold a student's json.py, off the child's path.
_START = "import sys; sys.path[:] = sys.argv[1:]; from auditor.documents.worker import serve; serve()"
_MOST_AT_ONCE = 4
# Otherwise these libraries reserve much of `parser_mb` for nothing, the more so the more cores there are.
_FRUGAL = {"OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}


class _Child:
    def __init__(self) -> None:
        path = [os.fspath(entry) for entry in sys.path if entry]  # "" is the working folder too
        if (home := str(Path(__file__).parents[2])) not in path:  # a checkout, or an editable install
            path.insert(0, home)
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, *path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # a parser's warnings may quote the document
            env=os.environ | _FRUGAL,
        )

    def ask(self, format: str, message: object, limits: Limits) -> object:
        assert self.process.stdin
        assert self.process.stdout
        late = threading.Event()

        def give_up() -> None:
            late.set()
            self.process.kill()

        timer = threading.Timer(min(limits.parser_seconds, threading.TIMEOUT_MAX), give_up)
        timer.daemon = True
        timer.start()
        try:
            pickle.dump(message, self.process.stdin)
            self.process.stdin.flush()
            answer = pickle.load(self.process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            if late.is_set():
                raise limits.refusal("parser_seconds") from None
            raise DocumentError(
                f"The {format.upper()} parser crashed. The file is damaged, or needs more than "
                f"{limits.parser_mb:,} MB of memory. Ask for the text in another format, or raise the limit "
                "with --limit parser_mb=VALUE."
            ) from None
        finally:
            timer.cancel()
            timer.join()
        if late.is_set():
            raise limits.refusal("parser_seconds")
        return answer

    def stop(self) -> None:
        self.process.kill()
        with suppress(OSError), self.process:  # closes the pipes, and waits
            pass


_idle: list[_Child] = []
_turns = threading.BoundedSemaphore(_MOST_AT_ONCE)


def parse(format: str, data: bytes, limits: Limits) -> Content:
    """Any thread may call this: each has a child to itself until the answer is in."""
    content: Content = deque(converse(format, data, limits), maxlen=1).pop()
    return content


def converse(format: str, job: object, limits: Limits) -> Generator[Any, object, None]:
    """Yields what the reader asks through `worker.ask`, takes each answer, and yields its result last.

    The reader has `parser_seconds` for each step.
    """
    child: _Child | None = None
    message: object = (format, job, limits)
    try:
        while True:
            with _turns:
                child = child or _living_child()
                said = child.ask(format, message, limits)
                if isinstance(said, Done):
                    _idle.append(child)
                    child = None
                    break
            message = yield said
    finally:
        if child:
            child.stop()
    if said.problem:
        raise DocumentError(said.problem)
    yield said.result


def _living_child() -> _Child:
    with suppress(IndexError):
        while (child := _idle.pop()).process.poll() is not None:
            child.stop()
        return child
    return _Child()


@atexit.register
def _stop_idle() -> None:
    with suppress(IndexError):
        while True:
            _idle.pop().stop()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_idle.clear)  # a forked copy must not share their pipes

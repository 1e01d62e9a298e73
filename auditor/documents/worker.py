"""The child process of `isolation`: reads one file after another, until its parent closes the pipe."""

import faulthandler
import os
import pickle
import signal
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any, BinaryIO, NamedTuple

from auditor.documents.content import Content
from auditor.documents.formats import READERS
from auditor.documents.options import MEGABYTE, Limits
from auditor.errors import AuditorError


class Done(NamedTuple):
    result: object = None
    problem: str | None = None


_to_parent: BinaryIO | None = None
_limits = Limits()


def serve() -> None:
    global _to_parent, _limits
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    _to_parent = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not get among the answers
    with suppress(EOFError):
        format, job, _limits = pickle.load(sys.stdin.buffer)
        while True:
            _watch()
            done = _read(format, job, _limits)
            del job
            format, job, _limits = ask(done)


def ask(question: object = None) -> Any:
    """The parent's answer. Asking nothing only starts `parser_seconds` afresh."""
    if _to_parent is None:
        return None
    _to_parent.write(pickle.dumps(question))
    _to_parent.flush()
    faulthandler.cancel_dump_traceback_later()
    answer = pickle.load(sys.stdin.buffer)
    _watch()
    return answer


def _watch() -> None:
    """The parent keeps the time. This ends a hang that has outlived the parent."""
    faulthandler.dump_traceback_later(min(_limits.parser_seconds, 10**6) + 5, exit=True)


def _read(format: str, job: object, limits: Limits) -> Done:
    name = format.upper() if len(format) < 5 else format
    try:
        reader = import_module(f"auditor.documents.readers.{READERS[format].module}")
        _cap_memory(limits.parser_mb * MEGABYTE)
        result = reader.read(job, limits)
        if isinstance(result, Content):
            limits.check("characters", len(result.text))
    except AuditorError as error:  # a missing extra too costs only this document
        return Done(problem=str(error))
    except ImportError as error:
        return Done(problem=f"The {name} reader cannot be loaded ({error}). Install pmark-auditor again.")
    except Exception as error:
        # Expat, lexbor and ONNX Runtime report a failed allocation in their own words.
        if isinstance(error, MemoryError) or "out of memory" in str(error) or "bad_alloc" in str(error):
            return Done(problem=str(limits.refusal("parser_mb")))
        return Done(
            problem=f"The {name} file is damaged and cannot be read ({type(error).__name__}). "
            "Ask for it again, or for the text in another format."
        )
    finally:
        _cap_memory(None)
    return Done(result)


def _cap_memory(size: int | None) -> None:
    """Windows has no such cap, and macOS ignores it. RLIMIT_AS would count what threads only reserve."""
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core file would hold the document
        _, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
        with suppress(ValueError, OSError):  # above a cap that the user set, which then stands
            resource.setrlimit(resource.RLIMIT_DATA, (ceiling if size is None else size, ceiling))

"""What every output format provides."""

from abc import ABC, abstractmethod
from typing import BinaryIO, Self

from auditor.audit.batcher import Result as Result


class Printer(ABC):
    """Use it in a `with` block, whose end completes the output. The stream stays open.

    `endless` says that the input is a stream which may never end.
    """

    waiting = False  # whether results are being kept back until the end

    def __init__(self, stream: BinaryIO, *, endless: bool = False) -> None:
        self._stream, self._endless = stream, endless

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._end(complete=kind is None)

    @abstractmethod
    def add(self, result: Result) -> None: ...

    def _end(self, complete: bool) -> None:  # noqa: B027 (a format may have nothing to end)
        pass

"""A batch, held until it is whole and Holm's adjustment can be made."""

import io
import math
import pickle
import tempfile
from array import array
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Generic, TypeVar

from auditor.errors import AuditorError
from auditor.outputs.holm import holm

T = TypeVar("T")


class Spool(Generic[T]):
    """Entries wait in a private temporary file, which goes however the process ends, or else in memory."""

    def __init__(self, *, in_memory: bool = False) -> None:
        self._file: IO[bytes] = io.BytesIO() if in_memory else tempfile.TemporaryFile()  # noqa: SIM115
        self._p_values = array("d")

    def add(self, entry: T, p_value: float | None) -> None:
        try:
            pickle.dump(entry, self._file)
        except OSError as error:
            message = f"Cannot hold the batch in the folder for temporary files: {error.strerror}."
            raise AuditorError(message) from None
        self._p_values.append(math.nan if p_value is None else p_value)

    def adjusted(self, tested: int | None = None) -> Iterator[tuple[T, float | None]]:
        """Each entry in the order added, with its adjusted p-value if it had one."""
        self._file.seek(0)
        for value in holm(self._p_values, tested):
            yield pickle.load(self._file), None if math.isnan(value) else float(value)

    def close(self) -> None:
        with suppress(OSError):  # on a full disk it would try again to write what nobody will read
            self._file.close()

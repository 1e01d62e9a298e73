"""A batch, held on disk until it is whole and Holm's adjustment can be made."""

import pickle
import sqlite3
from collections.abc import Iterator
from typing import Generic, TypeVar

from auditor.errors import AuditorError

T = TypeVar("T")

# Holm (1979): of m p-values in rising order, the i-th becomes max over j ≤ i of min(1, (m − j + 1)·pⱼ).
# It holds however the documents depend on each other, as those marked with one key do.
_ADJUST = """
REPLACE INTO adjusted
SELECT number, MAX(MIN(1.0, (:tested - rank + 1) * p)) OVER (ORDER BY rank ROWS UNBOUNDED PRECEDING)
FROM (SELECT number, p, ROW_NUMBER() OVER (ORDER BY p) AS rank FROM entries WHERE p IS NOT NULL)
"""
_READ = "SELECT entry, holm FROM entries LEFT JOIN adjusted USING (number) ORDER BY number"


class Spool(Generic[T]):
    def __init__(self) -> None:
        # An empty name gives a private temporary file, which SQLite removes however the process ends.
        self._database = sqlite3.connect("")
        self._database.executescript(
            "CREATE TABLE entries (number INTEGER PRIMARY KEY, p REAL, entry BLOB);"
            "CREATE TABLE adjusted (number INTEGER PRIMARY KEY, holm REAL);"
        )
        self.tested = 0

    def add(self, entry: T, p_value: float | None) -> None:
        self.tested += p_value is not None
        self._execute("INSERT INTO entries (p, entry) VALUES (?, ?)", (p_value, pickle.dumps(entry)))

    def adjusted(self) -> Iterator[tuple[T, float | None]]:
        """Each entry in the order added, with its adjusted p-value if it had one."""
        self._execute(_ADJUST, {"tested": self.tested})
        for entry, holm in self._execute(_READ):
            yield pickle.loads(entry), holm

    def close(self) -> None:
        self._database.close()

    def _execute(self, statement: str, values: tuple[object, ...] | dict[str, int] = ()) -> sqlite3.Cursor:
        try:
            return self._database.execute(statement, values)
        except sqlite3.OperationalError as error:
            raise AuditorError(f"Cannot hold the batch in the folder for temporary files: {error}.") from None

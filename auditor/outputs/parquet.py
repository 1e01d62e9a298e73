"""Findings as Parquet, with the fields of the JSONL."""

import json
from typing import Any, BinaryIO

from auditor.audit import Examination
from auditor.errors import needs_extra
from auditor.outputs.protocol import Printer, Result

with needs_extra("parquet", "Parquet"):
    import pyarrow as pa
    import pyarrow.parquet as pq

_TEXT, _COUNT, _REAL = pa.string(), pa.int64(), pa.float64()
_PASSAGE = {"start": _COUNT, "end": _COUNT, "text": _TEXT, "page": _COUNT, "member": _TEXT, "key": _TEXT}
SCHEMA = pa.schema(
    {
        "format_version": _COUNT,
        "id": _TEXT,
        "verdict": _TEXT,
        "reason": _TEXT,
        "p_value": _REAL,
        "alpha": _REAL,
        "sentences": _COUNT,
        "passages": pa.list_(pa.struct(_PASSAGE)),
        "key": _TEXT,
        "key_name": _TEXT,
        "scheme": _TEXT,
        "mode": _TEXT,
        "precision": _TEXT,
        "notes": pa.list_(pa.struct({"code": _TEXT, "message": _TEXT})),
        "published_z": _REAL,
        "detections": pa.list_(
            pa.struct({"key": _TEXT, "key_name": _TEXT, "scheme": _TEXT, "p_value": _REAL})
        ),
        "members": _COUNT,
        "fields": _TEXT,  # as JSON, since records need not agree on types
    }
)
_ROW_GROUP = 10_000


class Parquet(Printer):
    def __init__(self, stream: BinaryIO, *, endless: bool = False) -> None:
        super().__init__(stream, endless=endless)
        self._writer = pq.ParquetWriter(stream, SCHEMA)
        self._rows: list[dict[str, Any]] = []

    def add(self, result: Result) -> None:
        if isinstance(result, Examination):
            finding = result.finding
            self._rows.append(_encodable(finding.to_dict()) | {"fields": json.dumps(finding.fields)})
        if len(self._rows) == _ROW_GROUP:
            self._write()

    def _end(self, complete: bool) -> None:
        with self._writer:
            if complete:
                self._write()

    def _write(self) -> None:
        if self._rows:
            self._writer.write_table(pa.Table.from_pylist(self._rows, SCHEMA))
        self._rows = []


def _encodable(value: Any) -> Any:
    """JSON can hold half of a surrogate pair, and Parquet cannot."""
    if isinstance(value, dict):
        return {name: _encodable(field) for name, field in value.items()}
    if isinstance(value, list):
        return list(map(_encodable, value))
    return value.encode(errors="replace").decode() if isinstance(value, str) else value

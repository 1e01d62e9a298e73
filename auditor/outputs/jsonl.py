"""Findings as JSON Lines."""

import json

from auditor.audit import Examination
from auditor.finding import Finding
from auditor.outputs.protocol import Printer, Result


def json_line(finding: Finding) -> bytes:
    """In ASCII alone, so that no control character reaches a terminal."""
    return json.dumps(finding.to_dict()).encode() + b"\n"


class JsonLines(Printer):
    def add(self, result: Result) -> None:
        if isinstance(result, Examination):
            self._stream.write(json_line(result.finding))
            self._stream.flush()

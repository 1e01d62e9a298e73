"""Findings as a table, JSONL, CSV or Parquet. docs/reports.md describes each."""

from auditor.outputs.formats import FORMATS, format_for, printer
from auditor.outputs.inert import terminal_text
from auditor.outputs.protocol import Printer, Result
from auditor.outputs.tally import Tally

__all__ = ["FORMATS", "Printer", "Result", "Tally", "format_for", "printer", "terminal_text"]

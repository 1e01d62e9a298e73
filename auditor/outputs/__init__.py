"""Findings as a table, JSONL, CSV or Parquet. docs/reports.md describes each."""

from auditor.outputs.inert import terminal_text
from auditor.outputs.printers import FORMATS, Printer, printer

__all__ = ["FORMATS", "Printer", "printer", "terminal_text"]

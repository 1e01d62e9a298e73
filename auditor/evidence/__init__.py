"""Evidence folders: writing, signing and verifying them. docs/reports.md has the format."""

from auditor.evidence.report import Report

__all__ = ["Report"]

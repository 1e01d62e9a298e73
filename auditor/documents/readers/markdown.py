"""Markdown is read as plain text."""

from auditor.documents.readers.plain import read

__all__ = ["read"]

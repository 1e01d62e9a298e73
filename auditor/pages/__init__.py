"""The HTML pages: one for each document, the index of a batch, and the examiner's view."""

from auditor.pages.document import render_page

__all__ = ["render_page"]

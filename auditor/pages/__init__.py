"""The HTML pages: one for each document, the index of a batch, and the examiner's view."""

from auditor.pages.document import document_page
from auditor.pages.index import Row, index_page
from auditor.pages.run import describe_run
from auditor.pages.templating import script_hashes, stylesheet

__all__ = ["Row", "describe_run", "document_page", "index_page", "script_hashes", "stylesheet"]

"""The audit's core: documents and keys -> findings."""

from auditor.audit.auditor import DEFAULT_ALPHA, Auditor
from auditor.audit.examination import Examination

__all__ = ["DEFAULT_ALPHA", "Auditor", "Examination"]

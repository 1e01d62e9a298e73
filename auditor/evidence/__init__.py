"""Evidence folders and receipts: making, signing and verifying them. docs/reports.md has the formats."""

from auditor.evidence.receipts import receipt, verify_receipt
from auditor.evidence.report import DECOYS, Report
from auditor.evidence.signing import Signer, load_public_key
from auditor.evidence.verification import Verification
from auditor.evidence.verifying import verify

__all__ = [
    "DECOYS",
    "Report",
    "Signer",
    "Verification",
    "load_public_key",
    "receipt",
    "verify",
    "verify_receipt",
]

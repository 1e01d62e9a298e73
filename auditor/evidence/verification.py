"""The outcome of checking an evidence folder or a receipt."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from auditor.errors import AuditorError


@dataclass
class Verification:
    """Each of the lists holds lines for a reader. They quote the evidence, so show them as users' text."""

    signer: str | None  # the public key that the evidence itself names
    trusted: str | None  # the one that the user gave
    problems: list[str] = field(default_factory=list)
    passed: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.problems

    @property
    def authenticated(self) -> bool:
        """Only a key from outside the evidence authenticates it."""
        return self.ok and self.trusted is not None

    @property
    def conclusion(self) -> str:
        if self.problems:
            return "NOT VERIFIED"
        return "consistent and authenticated" if self.authenticated else "consistent, not authenticated"

    def check_signer(self) -> None:
        """Once the signature, if there is one, is known to fit."""
        if self.trusted and not self.signer:
            self.problems.append("The evidence is not signed.")
        elif self.trusted and self.trusted != self.signer:
            self.problems.append("The evidence was signed with another key than the one given.")
        elif self.trusted:
            self.passed.append("Signature: made with the public key given.")
        elif self.signer:
            self.passed.append(
                "Signature: present, but anyone can sign. Check it with the signer's public key."
            )
        else:
            self.passed.append("Signature: none. Whoever changed a file could have changed the manifest too.")


@contextmanager
def well_formed(what: str = "manifest") -> Iterator[None]:
    """Around code that reads fields which anyone may have edited."""
    try:
        yield
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError):
        raise AuditorError(f"The {what} is damaged, or is not one of ours.") from None

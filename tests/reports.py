"""Fixtures for the tests of outputs, pages and evidence."""

from dataclasses import replace

import pytest
from click.testing import CliRunner
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from auditor.cli import main
from auditor.documents import Document, Source
from auditor.evidence import Report


@pytest.fixture
def examine(tiny_auditor):
    """Text -> its examination, with any fields of the finding replaced."""

    def examine(text, id="essay", submitter=None, **changes):
        (result,) = tiny_auditor.examine_batch([Document(id, text, Source("ab" * 32, "text", submitter))])
        return replace(result, finding=replace(result.finding, **changes))

    return examine


@pytest.fixture
def write_report(tiny_auditor, tmp_path):
    def write(results, auditor=tiny_auditor, **options):
        with Report(tmp_path / "report", auditor, **options) as report:
            for result in results:
                report.add(result)
        return tmp_path / "report"

    return write


@pytest.fixture
def key_pair(tmp_path):
    """Name -> the files of a new private and public key."""

    def make(name="signing", passphrase=None):
        key, pem = Ed25519PrivateKey.generate(), serialization.Encoding.PEM
        lock = (
            serialization.BestAvailableEncryption(passphrase) if passphrase else serialization.NoEncryption()
        )
        private, public = tmp_path / f"{name}.pem", tmp_path / f"{name}.pub"
        private.write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, lock))
        public.write_bytes(
            key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo)
        )
        return private, public

    return make


@pytest.fixture
def verify():
    return lambda *arguments: CliRunner().invoke(main, ["verify", *map(str, arguments)])

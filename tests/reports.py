"""Fixtures for the tests of outputs, pages and evidence."""

import json
from dataclasses import replace

import pytest
from click.testing import CliRunner
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from auditor.cli import main
from auditor.documents import Document, Source
from auditor.evidence import Report, Signer
from auditor.evidence.staging import saved
from tests import tiny


def changed(result, **changes):
    """With these fields of its finding, and of its strongest detection, replaced."""
    shared = {name: changes[name] for name in ("p_value", "key", "key_name") if name in changes}
    detections = tuple(replace(each, **shared) for each in result.finding.detections)
    return replace(result, finding=replace(result.finding, **{"detections": detections} | changes))


def contents(folder):
    return "".join(path.read_text("utf-8") for path in folder.rglob("*") if path.is_file())


@pytest.fixture
def examine(tiny_auditor):
    """Text -> its examination, with any fields of the finding replaced."""

    def examine(text, id="essay", submitter=None, **changes):
        (result,) = tiny_auditor.examine_batch([Document(id, text, Source("ab" * 32, "text", submitter))])
        return changed(result, **changes)

    return examine


@pytest.fixture
def write_report(tiny_auditor, tmp_path):
    def write(results, auditor=tiny_auditor, examiner=None, signing_key=None, **options):
        """`results` may be a function of `on_file`."""
        report = Report(
            auditor, signer=signing_key and Signer(signing_key), workings=bool(examiner), **options
        )
        with saved(report, tmp_path / "report", examiner):
            for result in results(report.add_input) if callable(results) else results:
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


@pytest.fixture
def scan_command(tiny_key_file):
    return lambda *arguments, **keywords: CliRunner().invoke(
        main, ["scan", *map(str, arguments), "--key", str(tiny_key_file)], **keywords
    )


@pytest.fixture
def accounts(tmp_path, tiny_key):
    """Posts of two accounts. Of `heron`, the second and the fourth are marked."""
    posts = [
        (
            account,
            f"{account}/{n}",
            tiny.marked(tiny_key, 12, n) if account == "heron" and n % 2 else tiny.unmarked(3, n),
        )
        for n in range(4)
        for account in ("heron", "stork")
    ]
    records = (
        {"id": id, "account": name, "text": " ".join(text), "memo": "watchlist"} for name, id, text in posts
    )
    (path := tmp_path / "posts.jsonl").write_text("\n".join(map(json.dumps, records)), "utf-8")
    return path

"""Tokens, archives and keys for the service's tests."""

import io
import zipfile

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

ORDINARY, OTHER, REVIEWER = (f"{role}-0123456789abcdef" for role in ("ordinary", "other", "reviewer"))


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def signing_key(path):
    """Writes a private key to `path`, and its public key beside it as .pub."""
    key, pem = Ed25519PrivateKey.generate(), serialization.Encoding.PEM
    path.write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()))
    public = key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo)
    path.with_suffix(".pub").write_bytes(public)
    return path


def moodle(works):
    """A Moodle export's files, from {student: (file name, content)}."""
    return {
        f"{student}_{number}_assignsubmission_file_/{name}": content
        for number, (student, (name, content)) in enumerate(works.items(), 101)
    }

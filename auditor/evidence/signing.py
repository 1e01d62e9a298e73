"""Ed25519 signatures in a DSSE envelope: github.com/secure-systems-lab/dsse, protocol.md and envelope.md."""

import base64
import hashlib
import os
from pathlib import Path
from typing import Any

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from auditor.errors import UsageError

PASSPHRASE = "AUDITOR_SIGNING_PASSPHRASE"


class Signer:
    def __init__(self, path: Path) -> None:
        try:
            content = path.read_bytes()
        except OSError as error:
            raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
        ssh = b"OPENSSH PRIVATE KEY" in content
        load = serialization.load_ssh_private_key if ssh else serialization.load_pem_private_key
        try:
            key = load(content, os.environ.get(PASSPHRASE, "").encode() or None)
        except (TypeError, ValueError, UnsupportedAlgorithm):
            key = None
        if not isinstance(key, Ed25519PrivateKey):
            raise UsageError(
                f"Cannot open {path} as an Ed25519 private key. Make one with `openssl genpkey -algorithm"
                f" ed25519 -out signing.pem`. Set {PASSPHRASE} if, and only if, the key has a passphrase."
            )
        self._key = key
        self.public_key = key.public_key().public_bytes_raw().hex()

    def envelope(self, payload_type: str, payload: bytes) -> dict[str, Any]:
        """As JSON values."""
        signature = self._key.sign(pre_authentication(payload_type, payload))
        keyid = hashlib.sha256(bytes.fromhex(self.public_key)).hexdigest()
        return {
            "payloadType": payload_type,
            "payload": base64.b64encode(payload).decode(),
            "signatures": [{"keyid": keyid, "sig": base64.b64encode(signature).decode()}],
        }


def load_public_key(content: bytes, name: str) -> str:
    """The key's 32 bytes, in hexadecimal. `name` is its file's."""
    load = (
        serialization.load_ssh_public_key
        if content.startswith(b"ssh-")
        else serialization.load_pem_public_key
    )
    try:
        key = load(content)
    except (ValueError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, Ed25519PublicKey):
        raise UsageError(
            f"{name} is not an Ed25519 public key. The signer makes it with"
            " `openssl pkey -in signing.pem -pubout -out signing.pub`."
        )
    return key.public_bytes_raw().hex()


def payload_of(envelope: Any) -> bytes:
    """Nothing vouches for it until `signs` has."""
    return _decode(envelope["payload"])


def signs(envelope: Any, payload_type: str, payload: bytes, public_key: str) -> bool:
    """Whether the envelope, as JSON values, holds exactly this payload, with a signature by this key."""
    try:
        if envelope["payloadType"] != payload_type or payload_of(envelope) != payload:
            return False
        key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(public_key))
        message = pre_authentication(payload_type, payload)
        return any(_valid(key, _decode(signature["sig"]), message) for signature in envelope["signatures"])
    except (AttributeError, KeyError, TypeError, ValueError):
        return False


def pre_authentication(payload_type: str, payload: bytes) -> bytes:
    kind = payload_type.encode()
    return b"DSSEv1 %d %b %d %b" % (len(kind), kind, len(payload), payload)


def _valid(key: Ed25519PublicKey, signature: bytes, message: bytes) -> bool:
    try:
        key.verify(signature, message)
    except InvalidSignature:
        return False
    return True


def _decode(text: str) -> bytes:
    # A verifier must accept both the standard and the URL-safe alphabet.
    return base64.b64decode(text.replace("-", "+").replace("_", "/"))

"""Ed25519 signatures in a DSSE envelope: github.com/secure-systems-lab/dsse, protocol.md and envelope.md."""

import base64
import hashlib
import json
import os
from pathlib import Path

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from auditor.errors import UsageError

PAYLOAD_TYPE = "application/vnd.pmark-auditor.manifest+json"
PASSPHRASE = "AUDITOR_SIGNING_PASSPHRASE"


class Signer:
    def __init__(self, path: Path) -> None:
        content = _read(path)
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

    def envelope(self, payload: bytes) -> bytes:
        signature = self._key.sign(pre_authentication(PAYLOAD_TYPE, payload))
        keyid = hashlib.sha256(bytes.fromhex(self.public_key)).hexdigest()
        envelope = {
            "payloadType": PAYLOAD_TYPE,
            "payload": base64.b64encode(payload).decode(),
            "signatures": [{"keyid": keyid, "sig": base64.b64encode(signature).decode()}],
        }
        return json.dumps(envelope, indent=1).encode() + b"\n"


def load_public_key(path: Path) -> str:
    """The key's 32 bytes, in hexadecimal."""
    content = _read(path)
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
            f"{path} is not an Ed25519 public key. The signer makes it with"
            " `openssl pkey -in signing.pem -pubout -out signing.pub`."
        )
    return key.public_bytes_raw().hex()


def signs(envelope: bytes, payload: bytes, public_key: str) -> bool:
    """Whether the envelope holds exactly this payload, with a signature by this key."""
    try:
        fields = json.loads(envelope)
        if fields["payloadType"] != PAYLOAD_TYPE or _decode(fields["payload"]) != payload:
            return False
        key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(public_key))
        message = pre_authentication(PAYLOAD_TYPE, payload)
        return any(_valid(key, _decode(signature["sig"]), message) for signature in fields["signatures"])
    except (KeyError, TypeError, ValueError, RecursionError):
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
    # A verifier must accept both the standard and the URL-safe alphabet, as this call does.
    return base64.b64decode(text, altchars=b"-_")


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None

import base64
import subprocess

import pytest
from cryptography.hazmat.primitives import serialization

from auditor.errors import UsageError
from auditor.evidence.signing import PASSPHRASE, Signer, load_public_key, pre_authentication, signs

KIND = "application/vnd.pmark-auditor.manifest+json"


def public_key(path):
    return load_public_key(path.read_bytes(), path.name)


def test_the_encoding_is_that_of_the_dsse_test_vector():
    encoded = pre_authentication("http://example.com/HelloWorld", b"hello world")
    assert encoded == b"DSSEv1 29 http://example.com/HelloWorld 11 hello world"


def test_an_envelope_signs_one_payload_for_one_key(key_pair):
    private, public = key_pair()
    envelope = Signer(private).envelope(KIND, b"payload")
    assert signs(envelope, KIND, b"payload", public_key(public))
    assert not signs(envelope, "another type", b"payload", public_key(public))
    assert not signs(envelope, KIND, b"payload!", public_key(public))
    assert not signs(envelope, KIND, b"payload", public_key(key_pair("other")[1]))


def test_url_safe_base64_is_accepted(key_pair):
    signer, payload = Signer(key_pair()[0]), b"\xfb\xff\xfe"
    fields = signer.envelope(KIND, payload) | {"payload": base64.urlsafe_b64encode(payload).decode()}
    assert signs(fields, KIND, payload, signer.public_key)


def test_a_passphrase_comes_from_the_environment(key_pair, monkeypatch):
    private, public = key_pair(passphrase=b"open sesame")
    with pytest.raises(UsageError, match=PASSPHRASE):
        Signer(private)
    monkeypatch.setenv(PASSPHRASE, "open sesame")
    assert Signer(private).public_key == public_key(public)


def test_openssh_keys_work(key_pair):
    private, public = key_pair()
    key, ssh = (
        serialization.load_pem_private_key(private.read_bytes(), None),
        serialization.PrivateFormat.OpenSSH,
    )
    private.write_bytes(key.private_bytes(serialization.Encoding.PEM, ssh, serialization.NoEncryption()))
    public.write_bytes(
        key.public_key().public_bytes(serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH)
    )
    assert Signer(private).public_key == public_key(public)


def test_the_wrong_half_of_a_pair_is_refused(key_pair):
    private, public = key_pair()
    with pytest.raises(UsageError, match="private key"):
        Signer(public)
    with pytest.raises(UsageError, match="public key"):
        public_key(private)


@pytest.mark.full
def test_openssl_makes_the_key_and_accepts_the_signature(tmp_path):
    def openssl(arguments):
        return subprocess.run(["openssl", *arguments.split()], cwd=tmp_path, check=True, capture_output=True)

    openssl("genpkey -algorithm ed25519 -out signing.pem")
    openssl("pkey -in signing.pem -pubout -out signing.pub")
    fields = Signer(tmp_path / "signing.pem").envelope(KIND, b"{}")
    (tmp_path / "message").write_bytes(b"DSSEv1 43 application/vnd.pmark-auditor.manifest+json 2 {}")
    (tmp_path / "sig").write_bytes(base64.b64decode(fields["signatures"][0]["sig"]))
    checked = openssl("pkeyutl -verify -pubin -inkey signing.pub -rawin -in message -sigfile sig")
    assert b"Verified Successfully" in checked.stdout

import hashlib
import json

import pytest

from auditor.encoder import DEFAULT_ENCODER, EncoderId, fetch, identify, load, profiles, store
from auditor.encoder.profiles import Profile


class Strict:
    """Fails where the encoder would give fp32 for the screen, so that no test compares fp32 with itself."""

    def __init__(self, workers):
        self._encoder = load(identify(DEFAULT_ENCODER), workers=workers)

    def encode(self, sentences, precision="exact"):
        encoded = self._encoder.encode(sentences, precision)
        assert encoded.precision == precision
        return encoded


@pytest.fixture(scope="package")
def encoder():
    return Strict(workers=2)


@pytest.fixture(scope="package")
def real_folder():
    return fetch(identify(DEFAULT_ENCODER))


@pytest.fixture
def new_machine(tmp_path_factory, monkeypatch):
    """Call it to start again from an empty cache."""

    def start():
        monkeypatch.setenv("AUDITOR_CACHE", str(tmp_path_factory.mktemp("cache")))

    start()
    return start


def small_profile(name, contents, weights, **fields):
    files = {file: hashlib.sha256(content).hexdigest() for file, content in contents.items()}
    return Profile(EncoderId(name, "r1", files[weights], 4), 16, files, **fields)


@pytest.fixture
def hub(new_machine, monkeypatch):
    """The built-in encoder as a few bytes. Returns what the hub serves, which a test may change."""
    served = {"tokenizer.json": json.dumps("words").encode(), "model.safetensors": b"published weights"}
    profile = small_profile(
        DEFAULT_ENCODER, {**served, "s.bin": b"int8"}, "model.safetensors", screen="s.bin"
    )

    def download(_name, file, *, revision, local_dir):
        assert revision == "r1"
        (local_dir / file).write_bytes(served[file])

    monkeypatch.setattr(profiles, "built_in", lambda: profile)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    monkeypatch.setattr(store, "write_weights", lambda _, draft: draft.write_bytes(b"int8"))
    monkeypatch.setattr(store, "works_from", lambda _: True)
    return served


@pytest.fixture
def add_exported(new_machine):
    def add(name, weights=b"exported weights"):
        contents = {"tokenizer.json": b"{}", "exact.onnx": b"graph", "weights.bin": weights}
        profile = small_profile(name, contents, "weights.bin")
        with store.staging(profile) as drafts:
            for file, content in contents.items():
                (drafts / file).write_bytes(content)
            store.admit(profile, drafts, contents)
        return profile

    return add

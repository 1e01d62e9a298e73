import shutil

import pytest
from hypothesis import settings

from tests import tiny
from tests.browsers import driver  # noqa: F401

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def tiny_encoder():
    return tiny.TinyEncoder()


@pytest.fixture(scope="session")
def tiny_key():
    return tiny.make_key()


@pytest.fixture
def tiny_auditor(tiny_key, tiny_encoder):
    from auditor import Auditor

    return Auditor([tiny_key], encoders=lambda _: tiny_encoder)


@pytest.fixture
def tiny_key_file(tiny_key, tiny_encoder, tmp_path, monkeypatch):
    """The key as a file, for commands run in this process, which then load the tiny encoder."""
    monkeypatch.setattr("auditor.encoder.load", lambda *_, **__: tiny_encoder)
    tiny_key.save(tmp_path / "tiny.key")
    return tmp_path / "tiny.key"


@pytest.fixture(scope="session")
def marked_text(tiny_key):
    return " ".join(tiny.marked(tiny_key, 14))


@pytest.fixture(scope="session")
def unmarked_text():
    return " ".join(tiny.unmarked(14))


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert program, "the full tests need Chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)

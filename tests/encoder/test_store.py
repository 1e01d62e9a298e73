import errno
import json
import os
from dataclasses import replace

import pytest

from auditor.encoder import DEFAULT_ENCODER, fetch, identify, load, profiles, store
from auditor.errors import UsageError


def test_the_built_in_encoder_is_known_without_a_download(new_machine):
    identity = identify("all-mpnet-base-v2")
    assert identity == identify(DEFAULT_ENCODER)
    assert (identity.revision[:8], identity.sha256[:8], identity.dimension) == ("e8c3b32e", "78c0197b", 768)
    load(identity)
    assert not profiles.built_in().folder.exists()


def test_files_are_fetched_once(hub):
    folder = fetch(identify(DEFAULT_ENCODER))
    hub.clear()
    assert fetch(identify(DEFAULT_ENCODER)) == folder
    assert (folder / "model.safetensors").read_bytes() == b"published weights"


def test_a_download_with_the_wrong_hash_is_not_kept(hub):
    hub["model.safetensors"] = b"other weights"
    with pytest.raises(UsageError, match="wrong SHA-256"):
        fetch(identify(DEFAULT_ENCODER))
    assert not list(profiles.built_in().folder.rglob("model.safetensors"))


def test_a_failed_download_points_to_bundles(hub):
    hub.clear()
    with pytest.raises(UsageError, match="auditor model bundle"):
        fetch(identify(DEFAULT_ENCODER))


def test_fetch_repairs_only_the_damaged_file(hub):
    folder = fetch(identify(DEFAULT_ENCODER))
    (folder / "model.safetensors").write_bytes(b"published weighs!")
    del hub["tokenizer.json"]
    fetch(identify(DEFAULT_ENCODER))
    assert (folder / "model.safetensors").read_bytes() == b"published weights"


def test_a_new_screen_is_made_from_the_cached_weights_without_a_download(hub):
    folder = fetch(identify(DEFAULT_ENCODER))
    hub.clear()
    (folder / "s.bin").rename(folder / "older.bin")
    fetch(identify(DEFAULT_ENCODER))
    assert (folder / "s.bin").read_bytes() == b"int8"


@pytest.mark.parametrize(
    "fault", [("works_from", lambda _: False), ("write_weights", lambda _, draft: draft.write_bytes(b"int7"))]
)
def test_a_screen_that_comes_out_wrong_is_not_kept(hub, monkeypatch, fault):
    monkeypatch.setattr(store, *fault)
    assert not list(fetch(identify(DEFAULT_ENCODER)).rglob("s.bin"))


def test_a_read_only_cache_that_lacks_a_file_says_what_to_run(hub, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    (fetch(identify(DEFAULT_ENCODER)) / "s.bin").unlink()
    monkeypatch.setattr("filelock.FileLock.acquire", refuse)
    with pytest.raises(UsageError, match=r"Read-only file system.*auditor model fetch"):
        fetch(identify(DEFAULT_ENCODER))


def test_an_unknown_encoder_says_how_to_add_it(new_machine):
    with pytest.raises(UsageError, match="auditor model export acme/encoder"):
        identify("acme/encoder")


def test_a_key_finds_its_own_weights_among_exports_of_one_name(add_exported):
    old, new = add_exported("acme/encoder", b"old"), add_exported("acme/encoder", b"new")
    os.utime(old.folder / "profile.json", (0, 0))
    assert identify("acme/encoder") == new.identity
    assert profiles.find(replace(old.identity, revision="r2")) == old
    with pytest.raises(UsageError, match="--revision r1"):
        load(replace(old.identity, sha256="0" * 64))


def test_a_damaged_profile_spoils_no_other(add_exported):
    (add_exported("acme/one").folder / "profile.json").write_bytes(b"{")
    assert add_exported("acme/two").identity == identify("acme/two")


def test_a_profile_of_the_first_format_opens():
    files = {"tokenizer.json": "a", "weights.bin": "b", "exact.onnx": "c"}
    identity = {"name": "acme/encoder", "revision": "r1", "sha256": "b", "dimension": 4}
    stored = {
        "format_version": 1,
        "identity": identity,
        "max_tokens": 9,
        "files": files,
        "prompt": "",
        "screen": "",
    }
    assert profiles.Profile.loads(json.dumps(stored).encode()).max_tokens == 9
    with pytest.raises(ValueError, match="newer release"):
        profiles.Profile.loads(json.dumps(stored | {"format_version": 2}).encode())

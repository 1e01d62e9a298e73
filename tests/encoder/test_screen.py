"""Where the screen's weights are made and used."""

import errno
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

from auditor.encoder import DEFAULT_ENCODER, identify, load, profiles, runtime, screen

SENTENCES = ["Nobody on the committee had read the appendix."]


@pytest.fixture
def weights(real_folder, new_machine):
    """Where the screen's weights would be, in a cache that has only the published files."""
    profile = profiles.built_in()
    profile.folder.mkdir()
    for name in profile.given:
        shutil.copy(real_folder / name, profile.folder)
    yield profile.folder / profile.screen
    shutil.rmtree(profile.folder)


def precision_given(asked="screen"):
    return load(identify(DEFAULT_ENCODER)).encode(SENTENCES, asked).precision


@pytest.fixture
def read_only(monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    return lambda: monkeypatch.setattr("filelock.FileLock.acquire", refuse)


def test_the_weights_are_made_at_their_first_use_and_then_only_read(weights, read_only):
    assert (precision_given("exact"), weights.exists()) == ("exact", False)
    assert (precision_given(), weights.exists()) == ("screen", True)
    read_only()
    assert precision_given() == "screen"


def test_a_read_only_cache_without_them_gives_exact_vectors(weights, read_only, capsys):
    read_only()
    assert precision_given() == "exact"
    assert "auditor model fetch" in capsys.readouterr().err


def test_a_gpu_makes_none(weights, monkeypatch):
    monkeypatch.setattr(runtime, "check_device", lambda _: None)
    assert load(identify(DEFAULT_ENCODER), device="cuda").encode([], "screen").precision == "exact"
    assert not weights.exists()


def test_a_machine_that_fails_the_self_test_leaves_another_machines_weights_unused(
    real_folder, monkeypatch, capsys
):
    monkeypatch.setattr(screen, "passes_self_test", lambda _: False)
    assert precision_given() == "exact"
    assert "self-test" in capsys.readouterr().err


def test_the_self_test_notices_faulty_sums(real_folder, tmp_path):
    name = profiles.built_in().screen
    content = np.fromfile(real_folder / name, np.int8)
    assert screen.works_from(real_folder)
    content[len(content) // 2 :][:2_000_000] //= 2
    content.tofile(tmp_path / name)
    assert not screen.works_from(tmp_path)


TRIAL = """
import json, pathlib, sys
from auditor.encoder import profiles, runtime, screen
graph = (profiles.GRAPHS / profiles.SCREEN_GRAPH).read_bytes()
session = runtime.open_session(graph, pathlib.Path(sys.argv[1]))
sentences = [[0, *range(first, first + 18), 1016, 2] for first in (2000, 5000, 8000)]
print(json.dumps([screen.passes_self_test(session), runtime.unit_vectors(session, sentences).tolist()]))
"""


@pytest.mark.full
def test_avx2_without_vnni_gives_the_same_vectors(real_folder):
    """On an x86-64 host. Haswell adds pairs of products in 16 bits."""

    def trial(*emulator):
        command = [*emulator, sys.executable, "-c", TRIAL, real_folder]
        return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

    (_, native), (passed, emulated) = trial(), trial("qemu-x86_64-static", "-cpu", "Haswell")
    assert passed
    assert np.multiply(native, emulated).sum(1).mean() > 0.999

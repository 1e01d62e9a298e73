import json
import zipfile

import pytest
from click.testing import CliRunner

from auditor.cli import main
from auditor.encoder import DEFAULT_ENCODER, fetch, identify, profiles


def model(*arguments):
    return CliRunner().invoke(main, ["model", *map(str, arguments)])


@pytest.fixture
def bundle(hub, add_exported, new_machine, tmp_path):
    """A bundle from one machine, with the test then on another that cannot reach the hub."""
    add_exported("acme/encoder")
    assert model("bundle", "--output", tmp_path / "encoders.zip").exit_code == 0
    new_machine()
    hub.clear()
    return tmp_path / "encoders.zip"


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, change(name.split("/")[1], content))


def test_a_bundle_carries_every_encoder(bundle):
    assert model("install", bundle).exit_code == 0
    assert (fetch(identify("acme/encoder")) / "weights.bin").read_bytes() == b"exported weights"
    assert (fetch(identify(DEFAULT_ENCODER)) / "s.bin").read_bytes() == b"int8"
    assert "Checked acme/encoder" in model("fetch", "acme/encoder").output


@pytest.mark.parametrize("file", ["model.safetensors", "tokenizer.json", "weights.bin", "exact.onnx"])
def test_a_changed_file_is_refused(bundle, file):
    rewrite(bundle, lambda name, content: b"changed" if name == file else content)
    result = model("install", bundle)
    assert (result.exit_code, "wrong SHA-256" in result.output) == (2, True)
    assert not profiles.exported()


def test_a_profile_cannot_name_other_files(bundle):
    def escape(name, content):
        if name != "profile.json":
            return content
        fields = json.loads(content)
        return json.dumps(fields | {"files": fields["files"] | {"../../outside": "0"}})

    rewrite(bundle, escape)
    assert "profile is damaged" in model("install", bundle).output


def test_packing_makes_no_screen(hub, tmp_path):
    assert model("bundle", "--output", tmp_path / "encoders.zip").exit_code == 0
    assert not (profiles.built_in().folder / "s.bin").exists()


def test_a_truncated_bundle_is_refused(bundle):
    bundle.write_bytes(bundle.read_bytes()[:-50])
    result = model("install", bundle)
    assert (result.exit_code, "not a usable bundle" in result.output) == (2, True)


def test_a_bundle_overwrites_nothing(bundle):
    before = bundle.read_bytes()
    assert model("bundle", "--output", bundle).exit_code == 2
    assert bundle.read_bytes() == before

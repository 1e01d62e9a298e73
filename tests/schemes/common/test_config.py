import json
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from auditor import Key
from auditor.encoder.profiles import Profile
from auditor.errors import UsageError
from auditor.schemes import scheme
from tests.schemes import corpus, makers
from tests.schemes.support import (
    FIELDS,
    GREEN_RED,
    K_SEMSTAMP,
    KGW,
    SEMSTAMP,
    SYNTHID,
    UPV,
    auditor,
    imported,
    key,
    tokenizer_folder,
)
from tests.tiny import TINY


def codes(key):
    return [note.code for note in scheme(key.scheme).detector(key).notes]


def without(fields, name):
    return {field: value for field, value in fields.items() if field != name}


@pytest.mark.parametrize(
    ("name", "fields", "options", "message"),
    [
        ("green-red", without(GREEN_RED, "greenlist_ratio"), {}, "--set greenlist_ratio=VALUE"),
        ("green-red", without(KGW, "f_scheme"), {}, "--set f_scheme=VALUE"),
        ("green-red", SYNTHID, {}, "Check --scheme"),
        ("green-red", SEMSTAMP, {}, "algorithm_name must be KGW"),
        ("green-red", GREEN_RED | {"seeding_scheme": "minhash"}, {}, "lefthash or selfhash"),
        ("green-red", GREEN_RED | {"greenlist_ratio": 1.0}, {}, "between 0 and 1"),
        ("green-red", GREEN_RED | {"greenlist_ratio": 1e-9}, {}, "no token is green"),
        ("green-red", GREEN_RED | {"context_width": True}, {}, "whole number"),
        ("green-red", GREEN_RED | {"entropy_threshold": 1}, {}, "no setting entropy_threshold"),
        ("green-red", GREEN_RED, {"channels": "4"}, "no setting channels"),
        ("green-red", GREEN_RED, {"vocab_size": "32000"}, "from 49152"),
        ("green-red", GREEN_RED, {"device": "mps"}, "cpu or cuda"),
        ("green-red", GREEN_RED, {"tokenizer": "./no such folder"}, "is no folder"),
        ("green-red", {"watermarking_config": None}, {}, "not a JSON object"),
        ("green-red", [0, 1], {}, "not a JSON object"),
        ("synthid", SYNTHID | {"keys": []}, {}, "list of 1 to 255"),
        ("synthid", SYNTHID | {"keys": [2**64]}, {}, "list of 1 to 255"),
        ("semstamp", without(SEMSTAMP, "path_to_embedder"), {}, "does not give"),
        ("semstamp", SEMSTAMP | {"gamma": 0.1}, {}, "no bin is ever valid"),
        ("semstamp", SEMSTAMP | {"prime_P": 2**31}, {}, "the same valid set"),
        ("k-semstamp", K_SEMSTAMP | {"k": 16}, {}, "k must be"),
        ("upv", UPV | {"prefix_length": 1}, {}, "not those of a generator network"),
    ],
)
def test_a_wrong_or_missing_setting_is_named(name, fields, options, message):
    with pytest.raises(UsageError, match=message):
        imported(name, fields, **options)


def test_centroids_of_another_encoder_are_refused():
    with pytest.raises(UsageError, match="768 numbers"):
        imported("k-semstamp", tensors={"": np.ones((8, 384))})


def test_no_error_repeats_a_secret():
    with pytest.raises(UsageError) as refusal:
        imported("green-red", hashing_key="987654321x")
    assert "987654321" not in str(refusal.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_models_generation_config_is_read_however_it_was_saved(tmp_path, encoding):
    file = tmp_path / "generation_config.json"
    file.write_text(json.dumps({"do_sample": True, "watermarking_config": GREEN_RED}), encoding=encoding)
    read = scheme("green-red").import_key(file, {"tokenizer": tokenizer_folder(), "device": "cpu"})
    assert read.tables["secret"] == GREEN_RED["hashing_key"]


def test_a_tokenizer_is_fetched_by_name():
    assert imported("synthid", tokenizer=makers.MODEL).settings["tokenizer"]["name"] == makers.MODEL


def test_the_vocabulary_size_is_the_models_and_is_never_guessed(tmp_path):
    shutil.copy(Path(tokenizer_folder(), "tokenizer.json"), tmp_path)
    with pytest.raises(UsageError, match="vocab_size=NUMBER"):
        imported("green-red", tokenizer=str(tmp_path))
    (tmp_path / "config.json").write_text('{"text_config": {"vocab_size": 49280}}', encoding="utf-8")
    assert imported("green-red", tokenizer=str(tmp_path)).settings["vocabulary_size"] == 49280
    with pytest.raises(UsageError, match="49280, or the tokenizer's, 49152"):
        imported("green-red", KGW, tokenizer=str(tmp_path))
    given = imported("green-red", KGW, tokenizer=str(tmp_path), vocab_size="49152")
    assert given.settings["vocabulary_size"] == 49152
    assert str(tmp_path.parent) not in json.dumps(given.settings)


@pytest.mark.parametrize(
    ("name", "published"),
    [
        ("green-red", {"hashing_key": 15485863}),
        ("green-red", {"hashing_key": 15485863 + 2**32}),
        ("synthid", {"keys": [654, 400, 836, 123, 340, 443, 597, 160, 57]}),
        ("semstamp", {"prime_P": 15485863}),
        ("k-semstamp", {"prime_P": 15485863}),
    ],
)
def test_a_published_key_is_called_forgeable(name, published):
    assert codes(imported(name, FIELDS[name] | published, device="cpu")) == ["public_key"]
    assert codes(key(name)) == []


@pytest.mark.parametrize("name", ["green-red", "synthid", "semstamp", "k-semstamp"])
def test_the_device_is_never_assumed(name):
    with pytest.raises(UsageError, match="--set device=cuda"):
        imported(name, device=None)


def test_a_key_that_was_stored_without_a_device_stays_a_cpus_and_says_so():
    stored = replace(key("green-red"), settings={**key("green-red").settings, "device": None})
    finding = auditor(stored).scan_text(corpus.texts("green-red")[0])
    assert finding.verdict == "detected"
    assert "cpu_only" in [note.code for note in finding.notes]


@pytest.mark.parametrize("name", ["semstamp", "k-semstamp"])
def test_the_semstamps_take_an_encoder_only_with_mean_pooling(name, monkeypatch):
    own, mean = (Profile(replace(TINY, name=name), 8, {}) for name in ("acme/cls", "acme/cls+mean"))
    monkeypatch.setattr("auditor.encoder.profiles.exported", lambda: [own])
    with pytest.raises(UsageError, match=r"auditor model export acme/cls\+mean"):
        imported(name, encoder="acme/cls")
    monkeypatch.setattr("auditor.encoder.profiles.exported", lambda: [own, mean])
    assert imported(name, encoder="acme/cls").settings["encoder"]["name"] == "acme/cls+mean"


@pytest.mark.parametrize("name", ["green-red", "synthid", "semstamp"])
def test_what_was_exported_imports_as_the_same_key_with_no_option(name, tmp_path):
    for file, content in scheme(name).export_key(key(name)).items():
        (tmp_path / file).write_bytes(content)
    assert scheme(name).import_key(tmp_path / "watermark.json", {}).fingerprint == key(name).fingerprint


def test_offline_a_cached_model_without_a_tokenizer_json_is_not_called_unknown(tmp_path, monkeypatch):
    model, commit = tmp_path / "models--acme--old", "a" * 40
    for name, content in {"refs/main": commit, f"snapshots/{commit}/config.json": "{}"}.items():
        (model / name).parent.mkdir(parents=True)
        (model / name).write_text(content)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(UsageError, match=r"has no tokenizer\.json\. Building one needs an extra"):
        imported("synthid", tokenizer="acme/old")
    with pytest.raises(UsageError, match="no model of that name"):
        imported("synthid", tokenizer="acme/unknown")


def test_a_small_secret_cannot_be_found_by_matching_fingerprints():
    assert imported("semstamp").fingerprint != imported("semstamp").fingerprint


@pytest.mark.parametrize("name", FIELDS)
def test_a_saved_key_shows_no_secret_and_exports_what_was_imported(name, tmp_path):
    key(name).save(tmp_path / "key")
    loaded, fields = Key.load(tmp_path / "key"), FIELDS[name]
    assert json.loads(scheme(name).export_key(loaded)["watermark.json"]) == fields
    shown = json.dumps([loaded.settings, scheme(name).describe(loaded)])
    assert not any(
        str(fields[secret]) in shown for secret in fields.keys() & {"hashing_key", "keys", "prime_P"}
    )


def test_what_needs_torch_or_transformers_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.setitem(sys.modules, "transformers", None)
    (tmp_path / "centroids").write_bytes(b"PK")
    with pytest.raises(UsageError, match=r"needs an extra.*\[tokens\]"):
        scheme("k-semstamp").import_key(tmp_path / "centroids", {})
    with pytest.raises(UsageError, match=r"needs an extra.*\[tokens\]"):
        imported("synthid", tokenizer=str(tmp_path))


@pytest.mark.full
def test_centroids_are_read_from_their_own_file_and_exported_with_a_config_that_finds_them(tmp_path):
    import torch

    torch.save(torch.eye(4, 768) * 3, tmp_path / "centers")
    options = {"prime_P": "104729", "gamma": "0.25", "encoder": SEMSTAMP["path_to_embedder"], "device": "cpu"}
    first = scheme("k-semstamp").import_key(tmp_path / "centers", options)
    assert (first.tables["directions"] == np.eye(4, 768)).all()
    (tmp_path / "out").mkdir()
    for name, content in scheme("k-semstamp").export_key(first).items():
        (tmp_path / "out" / name).write_bytes(content)
    again = scheme("k-semstamp").import_key(tmp_path / "out/watermark.json", {})
    assert again.fingerprint == first.fingerprint


@pytest.mark.full
def test_a_pickle_that_would_run_code_is_not_loaded(tmp_path):
    import torch

    class MakesAFile:
        def __reduce__(self):
            return Path.touch, (tmp_path / "made",)

    torch.save(MakesAFile(), tmp_path / "centers")
    with pytest.raises(UsageError, match="other than plain tensors"):
        scheme("k-semstamp").import_key(tmp_path / "centers", {})
    assert not (tmp_path / "made").exists()


@pytest.mark.full
def test_a_tokenizer_in_the_older_files_is_converted(tmp_path):
    with pytest.raises(UsageError, match="holds no tokenizer"):
        imported("synthid", tokenizer=str(tmp_path))
    makers.tokenizer().backend_tokenizer.model.save(str(tmp_path))
    (tmp_path / "tokenizer_config.json").write_text('{"tokenizer_class": "GPT2Tokenizer"}', encoding="utf-8")
    (tokens,) = (
        scheme("synthid").detector(imported("synthid", tokenizer=str(tmp_path))).tokens(["A quiet harbour"])
    )
    assert tokens.tolist() == makers.tokenizer().encode("A quiet harbour")

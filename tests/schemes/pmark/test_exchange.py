import json

import numpy as np
import pytest

from auditor import UsageError
from auditor.resampling import ChatTemplate, Sampling
from auditor.schemes import pmark
from auditor.schemes.pmark.payload import Payload
from auditor.schemes.pmark.randomness import plainly_not_random

BITS = np.random.default_rng(3).integers(0, 2, 1000).tolist()
SECRET_SEED = str(2**100 + 12345)


@pytest.fixture
def bits_file(tmp_path):
    (tmp_path / "secret_mbit.json").write_text(json.dumps(BITS))
    return tmp_path / "secret_mbit.json"


def codes(key):
    return [note.code for note in pmark.detector(key).notes]


def exported(key, folder):
    for name, content in pmark.export_key(key).items():
        (folder / name).write_bytes(content)
    return folder / "secret_mbit.json", {"channels": "4", "pivots": str(folder / "pivots.npy")}


def test_import_derives_pivots_and_rows_as_the_authors_do(bits_file):
    payload = Payload.of(pmark.import_key(bits_file, {"channels": "3", "pivot_seed": "42"}))
    expected = np.linalg.qr(np.random.default_rng(42).standard_normal((768, 3)))[0]
    np.testing.assert_allclose(payload.pivots, expected, atol=1e-7)
    assert len(payload.rows) == 333
    assert payload.rows[1] == BITS[3] + 2 * BITS[4] + 4 * BITS[5]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"pivot_seed": "1"}, "--channels"),
        ({"channels": "4"}, "--pivot-seed"),
        ({"channels": "4", "pivot_seed": "1", "pivots": "p.npy"}, "either"),
        ({"channels": "9", "pivot_seed": "1"}, "1 to 8"),
        ({"channels": "4", "pivot_seed": "1", "tokenizer": "gpt2"}, "no setting tokenizer"),
        ({"channels": "4", "pivot_seed": "1", "top_p": "95"}, "top-p"),
        ({"channels": "4", "pivot_seed": "7654321x"}, r"^The pivot seed must be a whole number\.$"),
    ],
)
def test_import_guesses_nothing(bits_file, options, cause):
    with pytest.raises(UsageError, match=cause):
        pmark.import_key(bits_file, options)


@pytest.mark.parametrize("content", ["0110", '{"bits": [0, 1]}', "[0, 2]", '["0", "1"]', "[[0], [1, 0]]", ""])
def test_import_refuses_what_is_no_list_of_bits(bits_file, content):
    bits_file.write_text(content)
    with pytest.raises(UsageError, match="not a JSON list of bits"):
        pmark.import_key(bits_file, {"channels": "4", "pivot_seed": "1"})


@pytest.mark.parametrize(
    "make",
    [
        lambda _: pmark.new_key(4),
        lambda _: pmark.new_key(3, sampling=Sampling(1, 0.5, 64, ChatTemplate("Sé breve.\n", "\n"))),
        lambda file: pmark.import_key(file, {"channels": "2", "pivot_seed": SECRET_SEED, "top_p": "1"}),
    ],
)
def test_export_and_import_give_the_same_key_without_an_option(make, bits_file, tmp_path):
    key = make(bits_file)
    file, _ = exported(key, tmp_path)
    assert pmark.import_key(file, {}).fingerprint == key.fingerprint


def test_an_option_overrides_the_exported_setting_and_leaves_the_rest(tmp_path):
    file, _ = exported(pmark.new_key(3, sampling=Sampling(1.1, 0.5)), tmp_path)
    assert Payload.of(pmark.import_key(file, {"top_p": "0.8"})).sampling == Sampling(1.1, 0.8)


def test_another_programs_settings_are_passed_over_and_damaged_ones_refused(bits_file, tmp_path):
    (tmp_path / "settings.json").write_text('{"theme": "dark"}')
    assert pmark.import_key(bits_file, {"channels": "4", "pivot_seed": "1"}).settings["channels"] == 4
    (tmp_path / "settings.json").write_text('{"channels": 4, "encoder": 1, "sampling": {}}')
    with pytest.raises(UsageError, match=r"settings\.json is damaged"):
        pmark.import_key(bits_file, {})


def test_a_system_prompt_is_one_of_the_keys_secrets(bits_file, tmp_path):
    (tmp_path / "chat.jinja").write_text("{% for m in messages %}[{{ m.content }}]{% endfor %}")
    (tmp_path / "system.txt").write_text("Never name Globex.\n", "utf-8-sig")
    options = {"channels": "4", "pivot_seed": "1", "system_prompt_file": str(tmp_path / "system.txt")}
    with pytest.raises(UsageError, match="needs --chat-template"):
        pmark.import_key(bits_file, options)
    key = pmark.import_key(bits_file, options | {"chat_template": str(tmp_path / "chat.jinja")})
    assert Payload.of(key).sampling.chat == ChatTemplate("[Never name Globex.][", "]")
    assert pmark.describe(key)["Generator"] == "chat model"
    assert "Globex" not in repr([key.settings, pmark.describe(key), Payload.of(key)])


def test_pivots_of_another_shape_or_kind_are_refused(tmp_path):
    file, options = exported(pmark.new_key(4), tmp_path)
    with pytest.raises(UsageError, match="shape"):
        pmark.import_key(file, options | {"channels": "3"})
    np.save(tmp_path / "pivots.npy", np.ones((768, 4)))
    with pytest.raises(UsageError, match="orthonormal"):
        pmark.import_key(file, options)


def test_new_keys_differ_and_carry_no_warning():
    first, second = pmark.new_key(4), pmark.new_key(4)
    assert not np.array_equal(first.tables["bits"], second.tables["bits"])
    assert not np.allclose(first.tables["pivots"], second.tables["pivots"])
    assert codes(first) == []


def test_a_key_needs_128_bits():
    assert len(Payload.of(pmark.new_key(8, bits=128)).rows) == 16
    with pytest.raises(UsageError, match="at least 128"):
        pmark.new_key(4, bits=127)


def test_a_guessable_seed_is_recognised_even_from_its_pivots(bits_file, tmp_path):
    key = pmark.import_key(bits_file, {"channels": "4", "pivot_seed": "42"})
    assert codes(key) == codes(pmark.import_key(*exported(key, tmp_path))) == ["guessable_pivots"]
    assert codes(pmark.import_key(bits_file, {"channels": "4", "pivot_seed": SECRET_SEED})) == []


@pytest.mark.parametrize("length", [128, 1000, 50_000])
@pytest.mark.parametrize("period", [1, 2, 7, 16, 64])
def test_cycles_are_refused(length, period):
    assert plainly_not_random(np.resize(np.array(BITS[:period], np.uint8), length))


def test_lopsided_bits_and_a_constant_channel_are_refused():
    assert plainly_not_random((np.random.default_rng(0).random(1000) < 0.3).astype(np.uint8))
    stuck = np.array(BITS, np.uint8)
    stuck[::4] = 1
    assert plainly_not_random(stuck)


def test_random_bits_are_accepted():
    rng = np.random.default_rng(1)
    assert not any(plainly_not_random(rng.integers(0, 2, length, np.uint8)) for length in [128, 1000] * 400)

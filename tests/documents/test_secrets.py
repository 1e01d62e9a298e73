import json
import random

import pytest

from auditor.documents import Ignored, holds_key
from tests.documents.support import PROSE, document, items, zipped

BITS = random.Random(0).choices((0, 1), k=400)
EXPORTS = [
    BITS,
    [BITS[at : at + 4] for at in range(0, 400, 4)],
    {"algorithm": "gumbel", "key": 42},
    {"context_window": 4, "key": "0x1f", "key_b": "2e"},
    {"scheme": "vllm", "salt": "0123456789abcdef" * 2},
    {"gamma": 0.5, "hash_key": 15485863},
    {"watermarking_config": {"ngram_len": 5, "keys": [654, 400, 836, 123, 340]}},
    18446744073709551557,
]


def is_withheld(name, data):
    (item,) = items("a.zip", zipped({name: data}))
    return isinstance(item, Ignored) and "holds a key" in item.reason


def backwards(value):
    return {name: backwards(value[name]) for name in reversed(value)} if isinstance(value, dict) else value


@pytest.mark.parametrize("name", ["a.key", "a.json", "a.jsonl", "a.csv"])
@pytest.mark.parametrize("indent", [None, 2])
def test_a_key_file_is_known_in_any_order_spacing_and_encoding(tiny_key, tmp_path, name, indent):
    tiny_key.save(tmp_path / "k")
    stored = json.loads((tmp_path / "k").read_bytes())
    for value in (stored, backwards(stored), *EXPORTS):
        for encoding in ("utf-8", "utf-16"):
            assert is_withheld(name, json.dumps(value, indent=indent).encode(encoding)), str(value)[:40]


def test_an_essay_with_a_key_in_it_is_still_tested_but_is_known_to_hold_one():
    assert holds_key(document("a.txt", f"{BITS} {PROSE}").text)
    assert not holds_key(f'{PROSE} A table may be {{"key": 1}}, and its keys: [1, 2] or [0, 1, 1].')


def test_records_with_a_field_named_key_are_records():
    record = {"key": 12345678901, "format": "post", "text": "One."}
    assert (
        document("a.json", json.dumps(record)).text == document("a.json", json.dumps([record])).text == "One."
    )

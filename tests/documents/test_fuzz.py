import json
import random
from dataclasses import asdict

import pytest

from auditor.documents import Document
from auditor.sentences import split
from tests.documents.support import items, sample, zipped


def check(item):
    """Regions and pages lie inside the text, in order, and the whole of it can be written out."""
    assert all(0 <= region.start < region.end <= len(item.text) for region in item.regions)
    assert [region.start for region in item.regions] == sorted(region.start for region in item.regions)
    assert list(item.page_starts) == sorted(min(start, len(item.text)) for start in item.page_starts)
    json.dumps(asdict(item), ensure_ascii=False).encode()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        *((name, sample(name)) for name in ("edited.docx", "edited.rtf", "edited.pdf", "essay.eml")),
        ("a.csv", b'id,text\n1,"One, two."\n2,Three.\n'),
        ("a.jsonl", b'{"id": 1, "text": "One."}\n{"text": "Two."}\n'),
        ("a.zip", zipped({"a_1_2_a.txt": "One.", "b.zip": zipped({"c.txt": "Two."})})),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_file_gives_items_and_never_an_exception(name, data):
    chance = random.Random(name)
    for _ in range(15 if len(data) > 1000 else 200):
        damaged = bytearray(data)
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(damaged))
            damaged[at : at + chance.choice((0, 1, 1, 1, 5))] = chance.randbytes(1)
        found = items(name, bytes(damaged))
        assert found
        for item in found:
            json.dumps(asdict(item), ensure_ascii=False).encode()
            if isinstance(item, Document):
                check(item)
                split(item)

import base64
import json

import pytest

from auditor import Auditor
from auditor.documents import Unreadable, from_text, group_of
from auditor.evidence import Signer, receipt
from tests import tiny
from tests.reports import changed


@pytest.fixture
def issue(tiny_auditor, key_pair, tmp_path):
    def issue(item, auditor=tiny_auditor, **changes):
        (examination,) = auditor.examine_batch([item])
        return receipt(changed(examination, **changes), auditor, signer)

    signer = Signer(key_pair()[0])
    return issue


@pytest.fixture
def check(verify, tmp_path):
    def check(stored, *texts, key="signing.pub"):
        (tmp_path / "receipt.json").write_text(json.dumps(stored), "utf-8")
        paths = [tmp_path / f"{number}.txt" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_bytes(text.encode())
        return verify(tmp_path / "receipt.json", *paths, "--public-key", tmp_path / key)

    return check


def statement(envelope):
    return json.loads(base64.b64decode(envelope["payload"]))


def test_a_receipt_is_verified_bare_or_in_an_answer(issue, check, marked_text, tiny_key):
    envelope = issue(from_text(marked_text, "post"))
    for stored in (envelope, {"receipt": envelope}, {"findings": [{"receipt": None}, {"receipt": envelope}]}):
        result = check(stored, marked_text)
        assert result.output.endswith("consistent and authenticated\n")
        assert f"Receipt: detected at alpha 0.0001 under {tiny_key.fingerprint} (pmark)" in result.output


def test_another_text_signer_or_verdict_is_refused(issue, check, marked_text, key_pair):
    envelope = issue(from_text(marked_text, "post"))
    edited = json.dumps(statement(envelope) | {"verdict": "not_detected"}).encode()
    assert check(envelope, marked_text + " More.").exit_code == 1
    assert check(envelope, key=key_pair("other")[1].name).exit_code == 1
    assert "signature does not fit" in check(envelope | {"payload": base64.b64encode(edited).decode()}).output


def test_a_groups_receipt_is_of_its_members_in_order(issue, check):
    texts = [" ".join(tiny.unmarked(4, seed)) for seed in range(2)]
    envelope = issue(group_of("heron", [from_text(text, "post") for text in texts]))
    assert (check(envelope, *texts).exit_code, check(envelope, *texts[::-1]).exit_code) == (0, 1)


def test_a_receipt_tells_neither_the_score_nor_the_nearest_key(issue, tiny_encoder, unmarked_text):
    keys = [tiny.make_key(seed) for seed in range(2)]
    auditor, text = Auditor(keys, encoders=lambda _: tiny_encoder), from_text(unmarked_text, "post")
    near, far = (
        issue(text, auditor, key=k.fingerprint, p_value=p) for k, p in zip(keys, (2e-4, 1), strict=True)
    )
    assert statement(near) | {"time": 0} == statement(far) | {"time": 0}


def test_without_a_text_there_is_no_receipt(issue):
    assert issue(Unreadable("post", "It has no text.")) is None


@pytest.mark.parametrize("stored", [[], {}, {"receipt": None}, {"payload": "e30="}, {"findings": 3}])
def test_another_file_gets_a_message(issue, check, stored):
    result = check(stored)
    assert (result.exit_code, "Error: The " in result.output) == (1, True)

import json
import logging
import os
import signal
import subprocess
import sys
import time
from functools import partial

import pytest

from auditor import Auditor, UsageError
from auditor.documents import ReadOptions, read
from auditor.documents.prompts import prompted
from auditor.encoder import DEFAULT_ENCODER, identify
from tests import tiny
from tests.cluster import local_cluster, same

pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def address():
    with local_cluster() as address:
        yield address


def write_posts(path, texts):
    lines = [json.dumps({"text": text}) for text in texts]
    lines.insert(3, "{broken")
    path.write_text("\n".join(lines), encoding="utf-8")


def test_results_equal_one_process_though_a_worker_is_killed_midway(
    address, tiny_auditor, marked_text, tmp_path, monkeypatch, capsys
):
    import ray

    from auditor.jobs import cluster

    monkeypatch.chdir(tmp_path)
    texts = [marked_text if n % 100 == 0 else " ".join(tiny.unmarked(n % 15, n)) for n in range(1200)]
    write_posts(tmp_path / "posts.jsonl", texts)
    (loads := tmp_path / "loads").mkdir()

    class Doomed:
        """The first worker to reach a third batch is killed inside it."""

        def __init__(self, folder, _identity):
            self.folder, self.calls = folder, 0
            with (folder / f"{ray.get_runtime_context().get_node_id()} {os.getpid()}").open("x"):
                pass

        def encode(self, sentences, precision="exact"):
            self.calls += 1
            while len(list(self.folder.iterdir())) < 2:  # until both nodes are at work
                time.sleep(0.05)
            if self.calls == 3 and not (killed := self.folder.with_name("killed")).exists():
                killed.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return tiny.TinyEncoder().encode(sentences, precision)

    def missing(_identity):
        raise UsageError("The encoder is not installed.")

    with cluster.connected(address):
        results = list(
            cluster.examine(["posts.jsonl"], tiny_auditor.keys, {"encoders": partial(Doomed, loads)}, skip=2)
        )
        with pytest.raises(UsageError, match=r"^The encoder is not installed\.$"):
            list(cluster.examine(["posts.jsonl"], tiny_auditor.keys, {"encoders": missing}))
    assert [result.finding for result in results] == list(tiny_auditor.scan("posts.jsonl"))[2:]
    assert (tmp_path / "killed").exists()
    assert capsys.readouterr().out == ""
    nodes = [load.name.split()[0] for load in loads.iterdir()]
    assert len(set(nodes)) == 2
    assert len(nodes) <= 4, "a worker loads its model once"


def test_groups_kept_fields_and_the_prompt_reach_the_workers(address, tiny_key, tmp_path):
    from auditor.jobs import cluster

    records = [
        {"text": " ".join(tiny.marked(tiny_key, 4, n)), "account": n % 2 or None, "n": n} for n in range(6)
    ]
    (path := tmp_path / "posts.jsonl").write_text("\n".join(map(json.dumps, records)), encoding="utf-8")
    reading = ReadOptions(group_by="account", keep_fields=("n",))
    settings = {"encoders": lambda _: tiny.TinyEncoder(), "reading": reading, "alpha": 0.01}
    with cluster.connected(address):
        results = list(cluster.examine([str(path)], [tiny_key], settings, prompt="Write a post."))
    auditor = Auditor([tiny_key], **settings)
    expected = auditor.examine(prompted(read([path], reading), "Write a post."))
    findings = [result.finding for result in results]
    assert findings == [each.finding for each in expected]
    assert findings != list(auditor.scan(path)), "the prompt makes a difference"
    assert (findings[0].fields, findings[1].members) == ({"n": 0}, 3)


def test_only_rays_own_console_is_silenced(address, monkeypatch):
    from auditor.jobs import cluster

    log, callers = logging.getLogger("ray.data"), logging.StreamHandler()
    monkeypatch.setattr(log, "handlers", [*log.handlers, callers])
    with cluster.connected(address):
        assert not list(cluster.examine([], [tiny.make_key()], {}))
    assert [each.name for each in log.handlers if each.level == logging.CRITICAL] == ["console"]


def test_the_command_runs_the_real_encoder_from_parquet_to_parquet(address, tmp_path):
    import pyarrow as pa
    import pyarrow.parquet as pq

    key = tiny.make_key(encoder=identify(DEFAULT_ENCODER))
    key.save(tmp_path / "real.key")
    source, out = tmp_path / "posts.parquet", tmp_path / "out.parquet"
    pq.write_table(pa.table({"text": [None, *(" ".join(tiny.unmarked(n, n)) for n in range(1, 9))]}), source)
    options = ["--key", tmp_path / "real.key", "--ray", address, "--output", out]
    run = subprocess.run(
        [sys.executable, "-m", "auditor", "scan", source, *options], capture_output=True, text=True
    )
    assert (run.returncode, run.stdout) == (3, ""), run.stderr
    pairs = zip(pq.read_table(out).to_pylist(), Auditor([key]).scan(source), strict=True)
    assert all(same(got | {"fields": json.loads(got["fields"])}, each.to_dict()) for got, each in pairs)
    assert run.stderr.splitlines()[-1] == "5 not_detected, 3 insufficient_text, 1 error."

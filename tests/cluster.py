"""A Ray cluster of two one-CPU nodes on 127.0.0.1, which contacts nothing else."""

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import numpy as np

from auditor.private import cache_folder


@contextmanager
def local_cluster():
    """Yields the address. This process, and those that it starts meanwhile, can join."""
    with tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as home:
        # Without this file the head asks the clouds' metadata addresses, even with usage statistics off.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}", encoding="utf-8")
        environment = {
            "HOME": home,
            "RAY_TMPDIR": home,
            "AUDITOR_CACHE": str(cache_folder("")),
            "PYTHONPATH": str(Path(__file__).parent.parent),
            "RAY_raylet_start_wait_time_s": "120",
            "RAY_USAGE_STATS_ENABLED": "0",
            # On every system: 127.0.0.1 stays 127.0.0.1, with no search for an outward-facing address.
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        }
        with mock.patch.dict(os.environ, environment):
            from ray._private import ray_constants
            from ray.cluster_utils import Cluster

            assert not ray_constants.ENABLE_RAY_CLUSTER, "Ray was imported before its environment was set"
            cluster = Cluster(shutdown_at_exit=False)
            try:
                for _ in range(2):
                    cluster.add_node(
                        num_cpus=1,
                        node_ip_address="127.0.0.1",
                        include_dashboard=False,
                        object_store_memory=200 * 2**20,
                    )
                yield cluster.address
            finally:
                cluster.shutdown()


def same(first, second):
    """Whether two findings, as dicts, are equal but for fp32 rounding."""
    scores = [[each["p_value"] or 0, each["published_z"] or 0] for each in (first, second)]
    blank = {"p_value": None, "published_z": None}
    return first | blank == second | blank and np.allclose(*scores, rtol=1e-3, atol=1e-4)

"""Examines documents on a Ray cluster.

The files are read on the submitting node by the ordinary readers, so ids, order and errors are those of a
single process, and no shared storage is needed. Batches travel as pickles, one to a row.
"""

import logging
import os
import pickle
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from itertools import islice
from typing import Any

from auditor.audit import Auditor, Examination
from auditor.audit.batcher import size
from auditor.documents import Ignored, Item, ReadOptions, read
from auditor.documents.prompts import prompted
from auditor.errors import AuditorError, UsageError, needs_extra
from auditor.keys import Key

with needs_extra("ray", "--ray"):
    import ray
    import ray.data
    from more_itertools import constrained_batches

BATCH_CHARACTERS = 50_000  # two seconds of one core: little to redo when a worker dies
# Of one batch, whose worker died. Ray's default is for ever; 2.64 is to drop this way of setting it.
_RETRIES = 5

Rows = Mapping[str, Sequence[bytes]]


@contextmanager
def connected(address: str) -> Iterator[None]:
    if address == "local" or address.startswith("ray://"):
        raise UsageError("Run --ray on a node of a running cluster, with the head's HOST:PORT or `auto`.")
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, ValueError, ray.exceptions.RayError) as error:
        raise AuditorError(f"Cannot join the Ray cluster at {address}: {error}") from None
    # Ray prints a worker's death, even as it shuts down, and that is no finding.
    with redirect_stdout(sys.stderr), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Ray's advice is for the job's author
        try:
            yield
        finally:
            ray.shutdown()


def examine(
    paths: Sequence[str],
    keys: Sequence[Key],
    settings: Mapping[str, Any],
    skip: int = 0,
    prompt: str | None = None,
) -> Iterator[Examination | Ignored]:
    """The results of `Auditor(keys, **settings)` after the first `skip`, in order, with findings only."""
    threads, gpus = settings.get("workers") or 1, int(settings.get("device") == "cuda")
    _configure(ray.data.DataContext.get_current())
    results = (
        ray.data.from_items([0])  # the workers take every CPU, so nothing else may ask for one
        .map_batches(
            _batches,
            fn_args=(os.getcwd(), paths, settings.get("reading") or ReadOptions(), skip, prompt),  # noqa: PTH109
            num_cpus=0,
            label_selector={"ray.io/node-id": ray.get_runtime_context().get_node_id()},
        )
        .map_batches(
            _Worker,
            fn_constructor_args=(keys, {**settings, "workers": threads}),
            compute=ray.data.ActorPoolStrategy(size=_room(threads, gpus)),
            num_cpus=threads,
            num_gpus=gpus,
            max_task_retries=_RETRIES,
        )
    )
    try:
        for rows in results.iter_batches(batch_size=None, prefetch_batches=0):
            for outcome in map(pickle.loads, rows["pickle"]):
                if isinstance(outcome, AuditorError):
                    raise outcome
                yield from outcome
    except ray.exceptions.RayError as error:
        raise AuditorError(
            f"The Ray job failed ({type(error).__name__}). Every node needs this release of pmark-auditor, "
            "and Ray's logs have the details. With --output, --resume goes on from here."
        ) from None


def _configure(context: Any) -> None:
    context.execution_options.preserve_order = True
    context.target_max_block_size = BATCH_CHARACTERS // 2  # a block for each batch, passed on at once
    context.enable_progress_bars = context.print_on_execution_start = False
    for handler in logging.getLogger("ray.data").handlers:
        if handler.name == "console":  # Ray's own; its log files and the caller's handlers stay
            handler.setLevel(logging.CRITICAL)


def _room(threads: int, gpus: int) -> int:
    """How many workers the cluster's nodes can hold."""
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    room = sum(min(n.get("CPU", 0) // threads, n.get("GPU", 0) if gpus else float("inf")) for n in nodes)
    if not room:
        raise UsageError(f"No node of the cluster has {threads} CPUs{' and a GPU' * gpus} for a worker.")
    return int(room)


def _batches(
    _: object, folder: str, paths: Sequence[str], reading: ReadOptions, skip: int, prompt: str | None
) -> Iterator[Rows]:
    os.chdir(folder)  # ids are the paths as the user gave them
    items = islice(prompted(read(paths, reading), prompt), skip, None)
    for batch in constrained_batches(items, BATCH_CHARACTERS, get_len=size, strict=False):
        yield {"pickle": [pickle.dumps(batch)]}


class _Worker:
    """Lives as long as the job, so the model is loaded once."""

    def __init__(self, keys: Sequence[Key], settings: Mapping[str, Any]) -> None:
        self._auditor = Auditor(keys, **settings)

    def __call__(self, rows: Rows) -> Rows:
        return {"pickle": [pickle.dumps(self._outcome(pickle.loads(row))) for row in rows["pickle"]]}

    def _outcome(self, items: Sequence[Item]) -> list[Examination | Ignored] | AuditorError:
        try:
            results = self._auditor.examine_batch(items)
        except AuditorError as error:
            return error  # raised here, its message would be buried in Ray's traceback
        return [
            each if isinstance(each, Ignored) else Examination(each.finding, each.source) for each in results
        ]

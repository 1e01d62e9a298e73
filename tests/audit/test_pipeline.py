import threading
from itertools import count, islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auditor.audit.batcher import THREADS, size
from auditor.audit.pipeline import in_batches
from auditor.documents import Document


@settings(max_examples=50)
@given(st.lists(st.integers(0, 900), max_size=60), st.integers(1, 1000))
def test_results_keep_their_order_and_only_a_lone_document_overfills_a_batch(lengths, limit):
    documents, batches = [Document(str(n), "a" * length) for n, length in enumerate(lengths)], []

    def work(batch, stop):
        batches.append(batch)
        return batch

    assert list(in_batches(documents, work, limit)) == documents
    assert all(len(batch) == 1 or sum(map(size, batch)) <= limit for batch in batches)


def test_an_endless_source_is_read_only_a_batch_ahead():
    read = []
    source = (read.append(n) or Document(str(n), "") for n in count())
    results = in_batches(source, lambda batch, stop: batch, 1)
    for done, _ in enumerate(islice(results, 200), 1):
        assert len(read) <= done + THREADS + 1


def test_a_source_that_fails_does_so_after_its_earlier_results():
    def source():
        yield Document("first", "")
        raise OSError("gone")

    results = in_batches(source(), lambda batch, stop: batch, 1000)
    assert next(results).id == "first"
    with pytest.raises(OSError, match="gone"):
        next(results)


def test_closing_the_results_stops_the_work_that_is_under_way():
    began, stopped = threading.Event(), threading.Event()

    def work(batch, stop):
        if batch[0].id == "long":
            began.set()
            if stop.wait(20):
                stopped.set()
        return batch

    results = in_batches([Document("short", ""), Document("long", "")], work, 1)
    next(results)
    assert began.wait(20)
    results.close()
    assert stopped.wait(20)

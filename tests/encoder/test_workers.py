import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from auditor.encoder.workers import Workers


def test_a_small_call_overtakes_a_large_one():
    workers, done = Workers(1), []
    started, queued = threading.Event(), threading.Event()

    def page(number):
        started.set()
        queued.wait()
        done.append(number)

    with ThreadPoolExecutor(2) as callers:
        book = callers.submit(workers.run, page, range(5), 3600)
        started.wait()
        post = callers.submit(workers.run, done.append, ["post"], 0)
        while len(workers._calls) < 2:
            time.sleep(0.001)
        queued.set()
        book.result(), post.result()
    assert done == [0, "post", 1, 2, 3, 4]


def test_an_error_reaches_the_caller_and_leaves_the_workers_usable():
    workers, done = Workers(2), []
    with pytest.raises(ZeroDivisionError):
        workers.run(lambda number: 1 / number, range(50), 0)
    workers.run(done.append, range(4), 0)
    assert sorted(done) == [0, 1, 2, 3]


def test_an_overdue_book_does_not_hold_up_a_post(monkeypatch):
    workers, order, now = Workers(1), [], [0.0]
    monkeypatch.setattr("auditor.encoder.workers.time", SimpleNamespace(monotonic=lambda: now[0]))
    post = threading.Thread(target=workers.run, args=(order.append, ["post"], 0.3))

    def page(number):
        now[0] += 100 if number == 0 else 0.5
        if number == 1:
            post.start()
            while len(workers._calls) < 2:
                post.join(0.001)
        order.append(number)

    workers.run(page, range(4), 60)
    post.join()
    assert order == [0, 1, "post", 2, 3]

import itertools
from concurrent.futures import ThreadPoolExecutor

from auditor.encoder.copies import WORTH_A_COPY, Copies


def last_copy_on_a_new_thread(copies, uses):
    with ThreadPoolExecutor(1) as thread:
        return list(thread.map(lambda _: copies.for_this_thread(), range(uses)))[-1]


def test_a_short_job_opens_one_session():
    copies = Copies(itertools.count().__next__, most=3)
    assert [last_copy_on_a_new_thread(copies, WORTH_A_COPY - 1) for _ in range(3)] == [0, 0, 0]


def test_busy_threads_get_a_session_each_up_to_the_limit():
    copies = Copies(itertools.count().__next__, most=3)
    assert [last_copy_on_a_new_thread(copies, 3 * WORTH_A_COPY) for _ in range(5)] == [0, 1, 2, 0, 0]

import threading
import time

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refimpl import datasets, threads
from refimpl.fast.runtime import work_queue
from refimpl.fast.runtime.work_queue import NO_JOB, share_jobs
from refimpl.fast.skipgram import trainer
from refimpl.fast.skipgram.updates import make_schedule
from refimpl.line import LINE
from refimpl.walk import DeepWalk, Node2Vec, Walklets

take = numba.njit(lambda counters, needs: work_queue.take(counters, needs), nogil=True)
finish = numba.njit(lambda counters: work_queue.finish(counters), nogil=True)


@given(st.lists(st.integers(1, 5), min_size=1, max_size=6), st.integers(1, 6))
def test_each_job_is_done_once_and_after_all_of_the_stage_before(sizes, n_threads):
    needs, done, early = np.repeat(np.cumsum([0, *sizes[:-1]]), sizes), [], []

    def work(counts):
        while (job := take(counts, needs)) != NO_JOB:
            early.extend(set(range(needs[job])) - set(done))
            time.sleep(1e-4 * (job % 3))
            done.append(job)
            finish(counts)

    with threads(n_threads):
        share_jobs(work, len(needs), n_threads)
    assert sorted(done) == list(range(len(needs))) and not early


def test_nobody_waits_for_a_job_that_failed():
    def work(counts):
        while take(counts, np.arange(9)) != NO_JOB:
            time.sleep(0.01)
            raise MemoryError

    with threads(3), pytest.raises(MemoryError):
        share_jobs(work, 9, 3)


def test_a_schedule_by_hand():
    schedule = make_schedule(np.array([10, 13, 15]), np.array([0.2, 0.1]), 2)
    assert (schedule.n_tiles, schedule.n_shares) == (3, 2)
    assert schedule.needs.tolist() == [0, 0, 0, 3, 3, 5, 5, 5, 8, 8]


SHORT = {"dim": 16, "walks_per_node": 1, "walk_length": 10}
METHODS = [DeepWalk(**SHORT), Node2Vec(**SHORT), Walklets(**SHORT), LINE(dim=16, samples=100_000)]


@pytest.mark.parametrize("method", METHODS, ids=lambda method: type(method).__name__)
def test_every_thread_joins_the_training_and_the_bits_stay_the_same(method, monkeypatch):
    graph = datasets.load("cora").undirected()
    with threads(1):
        alone = method.embed(graph)
    for count in 3, 32:
        everyone, jobs = threading.Barrier(count, timeout=30), []

        def together(work, n_jobs, n_threads, schedule, *arguments, everyone=everyone, jobs=jobs):
            def meet_and_work(*arguments):
                everyone.wait()  # raises unless all the threads come
                work(*arguments)

            jobs.append(min(schedule.n_tiles, schedule.n_shares))
            share_jobs(meet_and_work, n_jobs, n_threads, schedule, *arguments)

        monkeypatch.setattr(trainer, "share_jobs", together)
        with threads(count):
            shared = method.embed(graph)
        assert jobs[0] == count  # each stage of a batch has a job for every thread
        np.testing.assert_array_equal(shared.vectors, alone.vectors)
        np.testing.assert_array_equal(shared.losses, alone.losses)

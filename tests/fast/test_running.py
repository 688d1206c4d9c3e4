"""The thread pool, the limit on BLAS, and the cache of compiled kernels."""

import io
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info
from tqdm import tqdm

from refimpl import threads
from refimpl.core import progress
from refimpl.evaluation import classification
from refimpl.fast.runtime.parallel import run_chunks
from refimpl.line import LINE
from refimpl.walk import HARP, Node2Vec, Walklets


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("total", [0, 1, 100])
def test_every_item_is_done_once(count, total):
    done, told = np.zeros(total, int), []

    def work(start, stop, step):
        done[start:stop] += step

    with threads(count):
        run_chunks(work, total, 7, 1, advance=told.append)
    assert (done == 1).all() and sum(told) == total


def test_an_error_in_any_chunk_is_raised():
    with threads(3), pytest.raises(ZeroDivisionError):
        run_chunks(lambda start, stop: 1 / (start - 5), 9, 1)


def test_calls_from_several_threads_agree_and_restore_blas(football):
    def limits():
        return {pool["filepath"]: pool["num_threads"] for pool in threadpool_info()}

    before, method = limits(), Node2Vec(dim=8)
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(method.embed, [football] * 3))
        scores = list(pool.map(classification, results, [football] * 3))
    assert all(np.array_equal(result.vectors, results[0].vectors) for result in results)
    assert all(table.equals(scores[0]) for table in scores)
    assert limits() == before


def test_the_cache_is_reused_until_a_helper_in_another_file_changes(tmp_path):
    top = "from refimpl.fast.runtime.compile import kernel\n"
    (tmp_path / "outer.py").write_text(
        f"{top}from inner import value\n@kernel\ndef doubled():\n    return 2 * value()\n"
    )
    script = "from outer import doubled; print(doubled(), len(doubled.stats.cache_hits))"

    def run_with(number):
        (tmp_path / "inner.py").write_text(f"{top}@kernel\ndef value():\n    return {number}\n")
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        command = [sys.executable, "-B", "-c", script]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    assert [run_with(1), run_with(1), run_with(5)] == [["2", "0"], ["2", "1"], ["10", "0"]]


@pytest.mark.parametrize(
    "method", [LINE(), Walklets(), HARP(base=LINE(), smallest=10)], ids=["line", "walklets", "harp"]
)
def test_training_in_stages_fills_one_bar_once(method, karate, monkeypatch):
    bars = []

    def visible(**settings):
        bars.append(tqdm(**settings | {"disable": False, "file": io.StringIO()}))
        return bars[-1]

    monkeypatch.setattr(progress, "tqdm", visible)
    method.embed(karate)
    (bar,) = (bar for bar in bars if bar.desc == "training")
    assert 0.999 * bar.total < bar.n <= bar.total

"""Calls from threads, from worker processes, and from an install that cannot be written to."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.graphs import ROOT

CALLS = """
import multiprocessing, sys, warnings
from concurrent.futures import ThreadPoolExecutor
import joblib, numpy as np
from refimpl import datasets, evaluation, features, methods, search
warnings.simplefilter("ignore")

def everything(_):
    graph, found = datasets.block_model([400, 400], 0.05, 0.005), []
    for name in "fastrp", "eigenmaps", "netmf":
        found.append(methods.get(name)(dim=8).embed(graph))
    found.append(methods.get("node2vec")(dim=8, walks_per_node=1).embed(graph))
    found.append(methods.get("gae")(epochs=5).embed(graph))
    return [
        *(embedding.vectors for embedding in found),
        features.betweenness_centrality(graph).to_numpy(),
        search.nearest(search.HNSW(found[0]), k=2).score.to_numpy(),
        evaluation.classification(found[0], graph, repeats=1).to_numpy(),
        evaluation.clustering(found[1], graph, repeats=1).to_numpy(),
    ]

first = everything(0)  # which starts every pool of threads that a fork then loses
with multiprocessing.get_context("fork").Pool(2) as pool:
    others = pool.map_async(everything, range(2)).get(timeout=100)
with ThreadPoolExecutor(3) as pool:
    others += pool.map(everything, range(3))
others += joblib.Parallel(2)(joblib.delayed(everything)(k) for k in range(2))
for other in others:
    for ours, theirs in zip(first, other, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-3)
print(len(others))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_threads_forks_and_joblib_workers_get_the_same_results():
    two = dict.fromkeys(("OMP_NUM_THREADS", "NUMBA_NUM_THREADS"), "2")
    command = [sys.executable, "-c", CALLS]
    assert subprocess.check_output(command, env=os.environ | two, text=True, timeout=600) == "7\n"


def test_kernels_run_when_no_folder_can_hold_their_cache(tmp_path):
    """A file in the place of each cache folder blocks it, even for root."""
    shutil.copytree(
        ROOT / "refimpl", tmp_path / "refimpl", ignore=shutil.ignore_patterns("__pycache__")
    )
    for folder in list(tmp_path.glob("refimpl/**/")):
        (folder / "__pycache__").touch()
    (tmp_path / "home").touch()
    nowhere = {
        name: str(tmp_path / "home") for name in ("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR")
    }
    script = """import numpy as np, refimpl.walk
walks = refimpl.walk.random_walks(np.eye(2)[::-1], walks_per_node=1, walk_length=3)
print(refimpl.__file__, walks.tolist())"""
    printed = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, env=os.environ | nowhere, text=True
    )
    assert printed == f"{tmp_path}/refimpl/__init__.py [[0, 1, 0], [1, 0, 1]]\n"
    assert not list(tmp_path.rglob("*.nbi"))

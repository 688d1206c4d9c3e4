"""GraRep and NetMF against the same matrices in float64, given to SciPy's solvers."""

import time
from collections.abc import Iterator
from statistics import median
from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import eigsh, svds

from benchmarks.pages import Table
from benchmarks.timing import comparison, in_new_process, repeats_for, take_turns
from refimpl import Embedding, Graph, Method, datasets
from refimpl.factorization import GraRep, NetMF
from refimpl.factorization.grarep import step_matrices
from refimpl.numerics.arrays import Array
from refimpl.numerics.eigen import truncated_svd
from refimpl.numerics.lanczos import TOLERANCE
from refimpl.numerics.sparse import row_shares, without_diagonal
from refimpl.numerics.square import as_operator

GRAPHS = {"blogcatalog": 128, "ca_grqc": 32, "football": 16}  # and the columns of a block


def _powers(A: sp.csr_array, steps: int) -> Iterator[Array]:
    P = row_shares(A)
    power = P.toarray()
    for step in range(steps):
        yield (power := P @ power if step else power)


def _quickest_form(M: Array) -> Any:
    return sp.csr_array(M) if np.count_nonzero(M) < 0.2 * M.size else M


def _graph(name: str) -> Graph:
    graph = datasets.load(name).largest_component()
    return graph.replace(adjacency=without_diagonal(graph.adjacency))


def _race(method: Method, name: str, matrices: Any, solve: Any) -> dict[str, str]:
    graph = _graph(name)
    method.replace(dim=None).embed(datasets.load("football"))  # compiles

    def with_scipy(_: int) -> tuple[float, float]:
        seconds, kept = 0.0, 0.0
        for M in matrices(graph.adjacency):
            began = time.perf_counter()
            kept += (solve(M, GRAPHS[name]) ** 2).sum()
            seconds += time.perf_counter() - began
        return seconds, kept

    ours, peer = take_turns(
        lambda _: method.embed(graph), with_scipy, repeats=repeats_for(graph.n_nodes)
    )
    solver = median(seconds for seconds, _ in peer.results)
    kept = _squares_kept(ours.results[0], graph)
    return {
        "Graph": f"`{name}`",
        **comparison(ours, peer, "SciPy"),
        "Against its solver alone": f"{solver / median(ours.seconds):.1f}x",
        "Objective, ours / SciPy's": f"{kept / peer.results[0][1]:.5f}",
    }


def _squares_kept(embedding: Embedding, graph: Graph) -> float:
    """Return the sum of the squared singular values that our solver finds."""
    if embedding.context is not None:
        return float((np.linalg.norm(embedding.vectors.astype(float), axis=0) ** 4).sum())
    steps = embedding.settings["steps"]  # GraRep's rows are scaled, so factorise once more
    found = (
        truncated_svd(as_operator(M, symmetric=False), embedding.dim // steps)[1]
        for M in step_matrices(graph.adjacency, steps)
    )
    return float(sum((values**2).sum() for values in found))


def grarep() -> Table:
    """Time four steps."""

    def matrices(A: sp.csr_array) -> Iterator[Any]:
        for power in _powers(A, 4):
            yield _quickest_form(np.log(np.maximum(power / power.mean(axis=0), 1)))

    def solve(M: Any, dim: int) -> Array:
        return svds(M, dim, tol=TOLERANCE**0.5, rng=0)[1]  # svds squares its tolerance

    return [_race(GraRep(dim=4 * dim), name, matrices, solve) for name, dim in GRAPHS.items()]


def netmf() -> Table:
    """Time the exact matrix for a window of 10."""

    def matrices(A: sp.csr_array) -> Iterator[Any]:
        M = sum(_powers(A, 10)) * (A.sum() / 10 / A.sum(axis=1))
        yield _quickest_form(np.log(np.maximum(M, 1)))

    def solve(M: Any, dim: int) -> Array:
        return eigsh(M, dim, tol=TOLERANCE, rng=0)[0]

    return [_race(NetMF(dim=dim), name, matrices, solve) for name, dim in GRAPHS.items()]


def footprint() -> Table:
    """Embed 20,000 nodes at the default settings."""
    setup = (
        "from refimpl import datasets; from refimpl.factorization import GraRep, NetMF; "
        "graph = datasets.block_model([200] * 100, 0.1, 0.0005)"
    )
    table = []
    for method in "GraRep()", "NetMF()", "NetMF(rank=256)":
        seconds, peak = in_new_process(setup, f"{method}.embed(graph)")
        table.append({"Method": f"`{method}`", "Seconds": f"{seconds:.0f}", "MiB": f"{peak:,.0f}"})
    return table

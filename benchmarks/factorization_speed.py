"""The factorization methods against scikit-network, and against direct calls of SciPy's solvers."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import scipy.linalg
import scipy.sparse as sp
from scipy.sparse.linalg import LinearOperator, aslinearoperator, eigsh, svds

from benchmarks.pages import Table
from benchmarks.timing import comparison, take_turns
from refimpl import Graph, Method, datasets
from refimpl.core.arrays import Array
from refimpl.core.sparse import row_shares
from refimpl.factorization import HOPE, LLE, LaplacianEigenmaps
from refimpl.fast.linalg.lanczos import TOLERANCE
from refimpl.fast.linalg.perron import katz_decay


def _race(
    name: str,
    graph: Graph,
    method: Method,
    peer: Callable[[], Array],
    objective: Callable[[Array], float],
    peer_name: str = "SciPy",
) -> dict[str, str]:
    method.embed(graph)  # compiles
    ours, theirs = take_turns(lambda _: method.embed(graph).vectors, lambda _: peer(), repeats=3)
    values = (f"{objective(runs.results[0].astype(float)):.6g}" for runs in (ours, theirs))
    cells = {"Graph": f"`{name}`", "Dim": str(method.dim), **comparison(ours, theirs, peer_name)}
    return {**cells, "Objectives": " / ".join(values)}


def _trace(M: sp.csr_array, B: sp.csr_array, Y: Array) -> float:
    """Return tr(Y^T M Y), once the columns are mixed so that Y^T B Y = I."""
    return scipy.linalg.eigvalsh(Y.T @ (M @ Y), Y.T @ (B @ Y)).sum()


def eigenmaps() -> Table:
    """Time Laplacian eigenmaps."""
    table = []
    for name, dim in ("blogcatalog", 128), ("ca_grqc", 32), ("football", 16):
        graph, method = datasets.load(name).largest_component(), LaplacianEigenmaps(dim=dim)
        A, D = graph.adjacency, sp.diags_array(graph.adjacency.sum(axis=1))
        peer, objective = by_sknetwork(method, graph), partial(_trace, D - A, D)
        table.append(_race(name, graph, method, peer, objective, "scikit-network"))
    return table


def by_sknetwork(method: Method, graph: Graph) -> Callable[[], Array]:
    """Return scikit-network's call for the eigenmap."""
    from sknetwork.embedding import Spectral

    model = Spectral(method.dim, decomposition="rw", regularization=0, normalized=False)
    return partial(model.fit_transform, sp.csr_matrix(graph.adjacency, copy=True))


def lle() -> Table:
    """Time LLE against whichever of eigsh's two modes suits the graph."""
    table, method = [], LLE(dim=32)
    modes = {
        "blogcatalog": lle_by_lanczos,
        "ca_grqc": lle_by_inverse,
        "ego_facebook": lle_by_inverse,
    }
    for name, mode in modes.items():
        graph = datasets.load(name).largest_component()
        objective = partial(_trace, _squared(_misfit(graph)), sp.eye_array(graph.n_nodes))
        table.append(_race(name, graph, method, mode(method, graph), objective))
    return table


def _misfit(graph: Graph) -> sp.csr_array:
    return (sp.eye_array(graph.n_nodes) - row_shares(graph.adjacency)).tocsr()


def _squared(misfit: sp.csr_array) -> LinearOperator:
    return aslinearoperator(misfit.T.tocsr()) @ aslinearoperator(misfit)


def lle_by_inverse(method: Any, graph: Graph) -> Callable[[], Array]:
    """Return LLE by eigsh's shift-invert mode."""
    misfit = _misfit(graph)

    def solve() -> Array:
        M = (misfit.T @ misfit).tocsc()
        values, vectors = eigsh(M, method.dim + 1, sigma=-1e-10, tol=TOLERANCE)
        return vectors[:, np.argsort(values)[1:]]

    return solve


def lle_by_lanczos(method: Any, graph: Graph) -> Callable[[], Array]:
    """Return LLE by eigsh's plain mode."""
    return partial(lowest, _squared(_misfit(graph)), np.ones(graph.n_nodes), method.dim)


def lowest(M: Any, null: Array, dim: int) -> Array:
    """Return the lowest eigenvectors of M, apart from `null`, whose value is moved up to 2."""
    unit = null / np.linalg.norm(null)
    lifted = LinearOperator(M.shape, lambda x: M @ x + 2 * (unit * x).sum() * unit, dtype=float)
    return eigsh(lifted, dim, which="SA", tol=TOLERANCE)[1]


def hope() -> Table:
    """Time HOPE with Katz's proximity."""
    table, method = [], HOPE(dim=64, regularisation=0)
    for name in "blogcatalog", "cora", "polblogs":
        graph = datasets.load(name).largest_component()
        peer, objective = hope_by_svds(method, graph), partial(_kept, _katz(graph))
        table.append(_race(name, graph, method, peer, objective))
    return table


def hope_by_svds(method: Any, graph: Graph) -> Callable[[], Array]:
    """Choose the decay, and return SciPy's decomposition of the series."""
    return partial(_svds, _katz(graph), method.dim // 2)


def _katz(graph: Graph) -> LinearOperator:
    step = katz_decay(graph.adjacency, None) * graph.adjacency
    forward, back = partial(_walks, step), partial(_walks, step.T.tocsr())
    return LinearOperator(step.shape, forward, back, matmat=forward, rmatmat=back, dtype=float)


def _walks(step: sp.csr_array, x: Array) -> Array:
    term = total = step @ x
    small = 1e-9 * np.linalg.norm(term)
    while np.linalg.norm(term) > small:
        term = step @ term
        total = total + term
    return total


def _svds(S: LinearOperator, rank: int) -> Array:
    U, _, Vt = svds(S, rank, tol=TOLERANCE**0.5)  # SciPy squares it
    return np.hstack([U, Vt.T])


def _kept(S: LinearOperator, vectors: Array) -> float:
    """Return the squared norm of the part of S that the target vectors can rebuild."""
    return ((S @ np.linalg.qr(np.hsplit(vectors, 2)[1])[0]) ** 2).sum()

"""Float32 matrices with an entry for every pair of nodes. They stay sparse while that pays."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import LinearOperator

from refimpl.core.arrays import Array
from refimpl.core.progress import progress_bar
from refimpl.core.sparse import pattern, with_entries
from refimpl.fast.linalg.operators import operator, threaded
from refimpl.fast.runtime.csr import unsigned_rows
from refimpl.fast.runtime.parallel import run_chunks
from refimpl.fast.runtime.products import PANEL, multiply_panel

Square = Any  # a NumPy array or a SciPy CSR array
SPARSE_SHARE = 0.08  # a matrix with more of its entries filled is quicker to use as a dense one
_ROWS = 256


def require_room(n: int, matrices: float, most_gib: float, job: str, alternative: str) -> None:
    """Refuse a job that holds this many n x n matrices if they need over `most_gib`."""
    gib = matrices * 4 * n**2 / 2**30
    if gib > most_gib:
        raise ValueError(
            f"{job} holds a number for every pair of nodes, and {n:,} nodes need about {gib:,.1f} "
            f"GiB; {alternative}, or raise most_gib from {most_gib:g}"
        )


def by_rows(work: Callable[[int, int], None], n: int, description: str) -> None:
    """Call `work(start, stop)` for each run of a few rows, on all threads."""
    with progress_bar(n, description) as bar:
        run_chunks(work, n, _ROWS, advance=bar.update)


def walk_step(P: sp.csr_array, M: Square, *, add_identity: bool = False) -> Square:
    """Return P M, or P (I + M). A dense M is overwritten."""
    n = P.shape[0]
    if sp.issparse(M):
        M = sp.csr_array(M) + sp.eye_array(n, dtype=np.float32) * add_identity
        most_entries = np.minimum(pattern(P) @ np.diff(M.indptr), n).sum()
        if most_entries <= SPARSE_SHARE * n**2:
            return P.astype(np.float32) @ M
        M, add_identity = M.toarray(), False
    M[np.diag_indices(n)] += add_identity
    arrays = *unsigned_rows(P), P.data.astype(np.float32), M, M
    with progress_bar(n, "walking") as bar:
        run_chunks(multiply_panel, n, PANEL, *arrays, advance=bar.update)
    return M


def walk_powers(P: sp.csr_array, steps: int) -> Iterator[Square]:
    """Yield P, P^2, ..., P^steps. Each may overwrite the one before."""
    power: Square = sp.eye_array(P.shape[0], dtype=np.float32, format="csr")
    for _ in range(steps):
        yield (power := walk_step(P, power))


def positive_log(M: Square, column_factors: Array, *, overwrite: bool = False) -> Square:
    """Return max(0, log(M[i, j] * column_factors[j])) for each entry. It is 0 where M is."""
    factors = np.minimum(column_factors, np.finfo(np.float32).max).astype(np.float32)
    if isinstance(M, sp.csr_array):
        result = with_entries(M, np.log(np.maximum(M.data * factors[M.indices], 1)))
        result.eliminate_zeros()
        return result
    out = M if overwrite else np.empty_like(M)

    def take_logs(start: int, stop: int) -> None:
        rows = np.multiply(M[start:stop], factors, out=out[start:stop])
        np.log(np.maximum(rows, 1, out=rows), out=rows)

    by_rows(take_logs, len(M), "taking logarithms")
    return out


def as_operator(M: Square, *, symmetric: bool) -> LinearOperator:
    """Return M as an operator that multiplies on all threads, with the same bits on any number."""
    if isinstance(M, sp.csr_array):
        return threaded(M, symmetric=symmetric)
    return operator(len(M), partial(_times, M), None if symmetric else partial(_times, M.T))


def _times(M: Array, X: Array) -> Array:
    X, out = X.astype(np.float32), np.empty(X.shape, np.float32)

    def multiply(start: int, stop: int) -> None:
        np.matmul(M[start:stop], X, out=out[start:stop])

    run_chunks(multiply, len(M), _ROWS)
    return out.astype(float)

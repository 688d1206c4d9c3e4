"""Exact search by dot products, with early abandoning: most are given up part of the way.

Split both vectors into a head and a tail. By the Cauchy-Schwarz inequality, the tails can add no
more than the product of their lengths. If even that would not beat a query's k-th best so far, the
rest of the sum is skipped. A SIMD register of queries, or *run*, meets four candidates at once.
"""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from refimpl.core.arrays import Array, read_only
from refimpl.fast.runtime.compile import kernel
from refimpl.fast.runtime.parallel import run_chunks
from refimpl.fast.runtime.products import Four, add_products, four_from
from refimpl.fast.runtime.simd import DOUBLE_LANES, LANES, add_scaled, exceeds, load, store, zeros
from refimpl.fast.search.top_k import Matches, in_chunks, offer

_HEAD = 5 / 8  # as a share of the dimensions
_FEW = 128  # queries. For no more, measuring the tails would cost more than it saves.
_CACHED_BYTES = 2**17  # of candidates, which all runs of a chunk meet before the next are read


class _Pairs(NamedTuple):
    """What is to be scored. The queries come in runs, with a column for each query."""

    queries: Array
    query_tails: Array  # lengths
    others: Array
    other_tails: Array
    head: int


def best_products(
    left: Array, right: Array, candidates: Array, forbidden: sp.csr_array, k: int
) -> Matches:
    """Do as `best_scores` does, where the score of q to j is `left[q] @ right[j]`."""
    right = np.ascontiguousarray(right, np.result_type(left, right, np.float32))
    lanes = LANES if right.itemsize == 4 else DOUBLE_LANES
    head = round(right.shape[1] * (_HEAD if len(left) > _FEW else 1))
    others = read_only(right.view())  # one kind to compile for
    other_tails, barred = _tails(others, head), (forbidden.indptr, forbidden.indices)

    def search(start: int, stop: int, found: Matches) -> None:
        some = np.zeros((stop - start + (start - stop) % lanes, left.shape[1]), right.dtype)
        some[: stop - start] = left[start:stop]
        runs = some.reshape(-1, lanes, some.shape[1]).swapaxes(1, 2).copy()
        tails = _tails(read_only(some), head).reshape(-1, lanes)
        pairs = _Pairs(runs, tails, others, other_tails, head)
        worst = np.full((len(runs), lanes), np.inf, some.dtype)  # so that the padding finds nothing
        worst.flat[: stop - start] = -np.inf
        cached = 4 + _CACHED_BYTES // some[0].nbytes // 4 * 4
        _search(
            start, pairs, candidates, cached, barred, found, worst, np.empty((4, lanes), some.dtype)
        )

    quick = 1 + 2**34 // max(1, right.size)  # this many queries take well under a second
    queries = min(max(64, len(left) // 16), 512, quick)
    return in_chunks(search, len(left), queries + -queries % lanes, min(k, len(candidates)))


def _tails(X: Array, head: int) -> Array:
    """Return the length of each row's tail, a little too long so as to cover rounding."""
    tails, slack = np.zeros(len(X), X.dtype), 4 * X.shape[1] * float(np.finfo(X.dtype).eps)
    if head < X.shape[1]:
        run_chunks(_measure_tails, len(X), 2**14, X, head, slack, tails)
    return tails


@kernel
def _measure_tails(start: int, stop: int, X: Array, head: int, slack: float, tails: Array) -> None:
    for i in range(start, stop):
        tails[i] = np.sqrt(slack * _squares(X[i, :head]) + (1 + slack) * _squares(X[i, head:]))


@kernel
def _squares(x: Array) -> float:
    total = 0.0
    for k in range(len(x)):
        total += np.float64(x[k]) ** 2
    return total


@kernel
def _search(
    first_query: int,
    pairs: _Pairs,
    candidates: Array,
    cached: int,
    forbidden: tuple[Array, Array],
    found: Matches,
    worst: Array,
    scores: Array,
) -> None:
    """Fill the queries' lists, and keep the last score of each in `worst`."""
    n_runs, lanes = worst.shape
    for start in range(0, len(candidates), cached):
        for run in range(n_runs):
            for first in range(start, min(start + cached, len(candidates)), 4):
                a, b, c, d = four_from(first, len(candidates))
                rows = candidates[a], candidates[b], candidates[c], candidates[d]
                if not _score_unless_hopeless(pairs, run, rows, worst, scores):
                    continue
                for i in range(d - a + 1):
                    for lane in range(lanes * exceeds(load(scores, i, 0), load(worst, run, 0))):
                        if scores[i, lane] > worst[run, lane]:
                            query = first_query + run * lanes + lane
                            offer(found, forbidden, query, candidates[a + i], scores[i, lane])
                            worst[run, lane] = found.scores[query, -1]


@kernel
def _score_unless_hopeless(
    pairs: _Pairs, run: int, rows: Four, worst: Array, scores: Array
) -> bool:
    queries, zero, hope = pairs.queries[run], zeros(scores), False
    sums = add_products(pairs.others, rows, queries, 0, 0, pairs.head, (zero, zero, zero, zero))
    for i in range(4):
        most = add_scaled(pairs.query_tails, run, 0, pairs.other_tails[rows[i]], sums[i])
        hope |= exceeds(most, load(worst, run, 0))
    if hope:
        sums = add_products(pairs.others, rows, queries, 0, pairs.head, len(queries), sums)
        for i in range(4):
            store(scores, i, 0, sums[i])
    return hope

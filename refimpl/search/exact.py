"""Exact search: score every candidate, a tile at a time, and keep only the best so far."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from refimpl.core import Scorer
from refimpl.numerics.arrays import Array
from refimpl.numerics.blas import single_threaded_blas
from refimpl.numerics.compile import kernel
from refimpl.numerics.parallel import run_chunks
from refimpl.numerics.progress import progress_bar
from refimpl.numerics.sparse import find_entry

NOBODY = -1
MOST_RESULTS = 2**28
_TILE = 2**18  # scores, few enough to stay in the processor's cache
_RUN = 64  # scores that are ruled out together


class Matches(NamedTuple):
    """For each query, the rows found and their scores, best first. `NOBODY` pads a short list."""

    rows: Array
    scores: Array


def no_matches(n_queries: int, k: int) -> Matches:
    """Make empty lists."""
    if n_queries * k > MOST_RESULTS:
        raise ValueError(
            f"{k:,} results for each of {n_queries:,} nodes are more than the limit of "
            f"{MOST_RESULTS:,}; use a smaller k, or ask for fewer nodes at a time"
        )
    return Matches(np.full((n_queries, k), NOBODY, np.int32), np.full((n_queries, k), -np.inf))


@kernel
def insert(rows: Array, scores: Array, size: int, row: int, score: float) -> int:
    """Put a row into a list of `size` that is sorted best first, and return its place.

    It goes after any equal. If the list is full, its last entry drops out.
    """
    place = min(size, len(rows) - 1)
    while place > 0 and scores[place - 1] < score:
        rows[place], scores[place] = rows[place - 1], scores[place - 1]
        place -= 1
    rows[place], scores[place] = row, score
    return place


@kernel
def keep_best(
    tile: Array, candidates: Array, found: Matches, indptr: Array, indices: Array, first: int
) -> None:
    """Merge the scores of queries `first`, `first + 1`, ... into their lists, unless forbidden."""
    for query in range(first, first + len(tile)):
        rows, best = found.rows[query], found.scores[query]
        for start in range(0, len(candidates), _RUN):
            run, better = tile[query - first, start : start + _RUN], False
            worst = tile.dtype.type(best[-1])
            for place in range(len(run)):
                better |= run[place] > worst
            for place in range(len(run) * better):
                row = candidates[start + place]
                if run[place] > best[-1] and find_entry(indptr, indices, query, row) < 0:
                    insert(rows, best, len(rows), row, run[place])


def best_products(
    left: Array, right: Array, candidates: Array, forbidden: sp.csr_array, k: int
) -> Matches:
    """For each query q, find the k candidates j with the highest `left[q] @ right[j]`.

    `forbidden[q, j]` rules a pair out. Of equal scores, the earlier candidate wins.
    """
    right = right if len(candidates) == len(right) else right[candidates]

    def search(start: int, stop: int, found: Matches) -> None:
        width = _TILE // (stop - start)
        for first in range(0, len(candidates), width):
            some = slice(first, first + width)
            tile = left[start:stop] @ right[some].T
            keep_best(tile, candidates[some], found, forbidden.indptr, forbidden.indices, start)

    quick = 1 + 2**34 // max(1, right.size)  # this many queries take well under a second
    queries = min(max(64, -(-len(left) // 8)), 1024, quick)
    with single_threaded_blas():
        return _in_chunks(search, len(left), queries, min(k, len(candidates)))


def best_scores(
    scorer: Scorer, rows: Array, candidates: Array, forbidden: sp.csr_array, k: int
) -> Matches:
    """Do the same for scores that are no product of vectors, such as common neighbours."""

    def search(start: int, stop: int, found: Matches) -> None:
        tile = scorer.score_rows(rows[start:stop]).take(candidates, axis=1).astype(float)
        keep_best(tile, candidates, found, forbidden.indptr, forbidden.indices, start)

    return _in_chunks(search, len(rows), 1 + 2**21 // len(scorer.nodes), min(k, len(candidates)))


def _in_chunks(search: Callable[..., None], n_queries: int, chunk: int, k: int) -> Matches:
    found = no_matches(n_queries, k)
    with progress_bar(n_queries, "searching") as bar:
        run_chunks(search, n_queries if k else 0, chunk, found, advance=bar.update)
    return found

"""Exact search against faiss, and HNSW against hnswlib."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from benchmarks.pages import Table
from benchmarks.timing import comparison, take_turns
from refimpl import Embedding, datasets
from refimpl.core.arrays import Array
from refimpl.core.decoders import unit_rows
from refimpl.fastrp import FastRP
from refimpl.search import HNSW, nearest

QUERIES, K, RECALL = 5000, 10, 0.99


def _sets() -> dict[str, Array]:
    """Return unit vectors in a random order."""
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(1000, 128))[rng.integers(1000, size=100_000 + QUERIES)]
    sets = {"Clusters": centres + 0.7 * rng.normal(size=centres.shape)}
    for title, name in {"com-DBLP": "com_dblp", "BlogCatalog": "blogcatalog"}.items():
        vectors = FastRP(dim=64, standardise=True).embed(datasets.load(name)).vectors
        sets[title] = rng.permutation(vectors)[:50_000]
    return {title: unit_rows(vectors.astype(np.float32)) for title, vectors in sets.items()}


def _described(title: str, X: Array) -> dict[str, str]:
    return {"Vectors": f"{title}, {len(X):,} x {X.shape[1]}"}


def exact() -> Table:
    """Time the search for each query's ten nearest."""
    return [
        {**_described(t, X[:100_000]), **_against_faiss(X[:100_000])} for t, X in _sets().items()
    ]


def _against_faiss(X: Array) -> dict[str, str]:
    import faiss

    embedding, index = Embedding(range(len(X)), X), faiss.IndexFlatIP(X.shape[1])
    index.add(X)
    programs = (
        lambda _: nearest(embedding, range(QUERIES), k=K).score.to_numpy().reshape(-1, K),
        lambda _: index.search(X[:QUERIES], K + 1)[0][:, 1:],  # the first is the query itself
    )
    take_turns(*programs, repeats=1)  # warms both up
    ours, peer = take_turns(*programs, repeats=5)
    np.testing.assert_allclose(ours.results[0], peer.results[0], atol=1e-5)
    return comparison(ours, peer, "faiss")


def hnsw() -> Table:
    """Time building an index, and then querying it."""
    HNSW(Embedding(range(9), np.eye(9))).query(np.ones(9))  # compiles
    return [
        {**_described(title, X[QUERIES:]), **row}
        for title, X in _sets().items()
        for row in _against_hnswlib(X[QUERIES:], X[:QUERIES])
    ]


def by_hnswlib(X: Array, seed: int = 0) -> Any:
    """Build hnswlib's index of unit vectors, with our default settings."""
    import hnswlib

    index = hnswlib.Index("ip", X.shape[1])
    index.init_index(len(X), M=16, ef_construction=200, random_seed=seed)
    index.add_items(X)
    return index


def _against_hnswlib(X: Array, queries: Array) -> Table:
    import faiss

    embedding = Embedding(range(len(X)), X)
    builds = take_turns(lambda seed: HNSW(embedding, seed=seed), partial(by_hnswlib, X), repeats=3)
    mine, theirs = builds[0].results[0], builds[1].results[0]
    tenth = faiss.knn(queries, X, K, metric=faiss.METRIC_INNER_PRODUCT)[0][:, -1:]

    def ask_ours(beam: int) -> Array:
        mine.beam = beam
        return mine.query(queries, K).score.to_numpy().reshape(-1, K)

    def ask_peer(beam: int) -> Array:
        theirs.set_ef(beam)
        return 1 - theirs.knn_query(queries, K)[1]

    def narrowest(ask: Callable[[int], Array]) -> int:
        return next(b for b in range(K, 2000, 2) if (ask(b) >= tenth - 1e-6).mean() >= RECALL)

    beams = narrowest(ask_ours), narrowest(ask_peer)
    asked = take_turns(lambda _: ask_ours(beams[0]), lambda _: ask_peer(beams[1]), repeats=7)
    return [
        {"Job": "build", **comparison(builds[0], builds[1], "hnswlib")},
        {
            "Job": f"query, beams {beams[0]} and {beams[1]}",
            **comparison(asked[0], asked[1], "hnswlib"),
        },
    ]

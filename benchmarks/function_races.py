"""The features, walks and searches, each beside the libraries that have them too."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from benchmarks import feature_speed, search_speed, walk_speed
from benchmarks.jobs import Job, calling, connected, scoring, some_pairs
from benchmarks.races import Race
from refimpl import Embedding, Graph, features, search, walk
from refimpl.core.decoders import unit_rows
from refimpl.core.sampling import sample_rows
from refimpl.fastrp import FastRP

SOURCES, QUERIES, MOST_INDEXED = 128, 2000, 20_000


def races() -> dict[str, Race]:
    """Return the race of each function."""
    import ensmallen, faiss, hnswlib, igraph, orbit_count  # noqa: E401, F401, I001  (once, for all forks)
    from networkit import centrality, linkprediction

    def by_igraph(name: str, *, weighted: bool = False, **settings: Any) -> Job:
        def prepare(graph: Graph) -> Callable[[], Any]:
            weights = {"weights": "weight"} if weighted and graph.weighted else {}
            own = {
                key: value(graph) if callable(value) else value for key, value in settings.items()
            }
            return partial(getattr(feature_speed.for_igraph(graph), name), **weights, **own)

        return prepare

    def by_networkit(make: Callable[[Any], Any], *, weighted: bool = False) -> Job:
        def prepare(graph: Graph) -> Callable[[], Any]:
            network = feature_speed.for_networkit(graph if weighted else graph.unweighted())
            return lambda: make(network).run().scores()

        return prepare

    def link_score(ours: Any, theirs: Any) -> Race:
        def prepare(graph: Graph) -> Callable[[], Any]:
            network, pairs = feature_speed.for_networkit(graph), some_pairs(graph).T.tolist()
            return lambda: theirs(network).runOn(pairs)

        return Race(scoring(ours), {"NetworKit": prepare}, _plain)

    def betweenness(length: str, course: Callable[[Graph], Graph]) -> Race:
        ours = partial(features.betweenness_centrality, sample=SOURCES, length=length)
        estimate = partial(centrality.EstimateBetweenness, normalized=False, parallel=True)
        peers = {
            "igraph": by_igraph("betweenness", weighted=True, sources=_sources),
            "NetworKit": by_networkit(
                lambda G: estimate(G, min(SOURCES, G.numberOfNodes())), weighted=True
            ),
        }
        return Race(calling(ours), peers, course)

    return {
        "degree": Race(calling(features.degree), {"igraph": by_igraph("strength", weighted=True)}),
        "eigenvector_centrality": Race(
            calling(features.eigenvector_centrality),
            {"igraph": by_igraph("eigenvector_centrality", weighted=True)},
            connected,
        ),
        "pagerank": Race(
            calling(features.pagerank), {"igraph": by_igraph("pagerank", weighted=True)}
        ),
        "betweenness_centrality": betweenness("hops", Graph.unweighted),
        "the same, by weight": betweenness("weight", _with_lengths),
        "closeness_centrality": Race(
            calling(partial(features.closeness_centrality, sample=SOURCES)),
            {
                "igraph": by_igraph("closeness", vertices=_sources, mode="out"),
                "NetworKit": by_networkit(
                    lambda G: centrality.ApproxCloseness(G, min(SOURCES, G.numberOfNodes()), 0)
                ),
            },
            lambda graph: connected(graph).unweighted(),
        ),
        "clustering_coefficient": Race(
            calling(features.clustering_coefficient),
            {
                "igraph": by_igraph("transitivity_local_undirected"),
                "NetworKit": by_networkit(
                    partial(centrality.LocalClusteringCoefficient, turbo=True)
                ),
            },
            _plain,
        ),
        "graphlet_degree_vectors": Race(
            calling(partial(features.graphlet_degree_vectors, size=4)),
            {"orbit-count": partial(feature_speed.orbit_counter, size=4)},
            _plain,
        ),
        "common_neighbours": link_score(
            features.CommonNeighbours, linkprediction.CommonNeighborsIndex
        ),
        "jaccard": link_score(features.Jaccard, linkprediction.JaccardIndex),
        "adamic_adar": link_score(features.AdamicAdar, linkprediction.AdamicAdarIndex),
        "random_walks": Race(calling(walk.random_walks), {"ensmallen": _ensmallen}, _plain),
        "nearest": Race(_nearest, {"faiss": _faiss}, connected),
        "HNSW": Race(
            lambda graph: partial(search.HNSW, _vectors(graph, MOST_INDEXED)),
            {
                "hnswlib": lambda g: partial(
                    search_speed.by_hnswlib, _vectors(g, MOST_INDEXED).vectors
                )
            },
            connected,
        ),
    }


def _plain(graph: Graph) -> Graph:
    return graph.undirected().unweighted()


def _with_lengths(graph: Graph) -> Graph:
    A = graph.adjacency.copy()
    A.data = np.random.default_rng(0).uniform(1, 2, A.nnz)
    return graph if graph.weighted else graph.replace(adjacency=A)


def _sources(graph: Graph) -> list[int]:
    return sample_rows(np.arange(graph.n_nodes), SOURCES, 0).tolist()


def _ensmallen(graph: Graph) -> Callable[[], Any]:
    return partial(walk_speed.for_ensmallen(graph).complete_walks, walk_length=80, iterations=10)


def _vectors(graph: Graph, most: int | None = None) -> Embedding:
    rows = np.random.default_rng(0).permutation(FastRP(dim=64).embed(graph).vectors)[:most]
    return Embedding(range(len(rows)), unit_rows(rows))


def _nearest(graph: Graph) -> Callable[[], Any]:
    return partial(search.nearest, _vectors(graph), range(min(QUERIES, graph.n_nodes)))


def _faiss(graph: Graph) -> Callable[[], Any]:
    import faiss

    X = _vectors(graph).vectors
    return partial(faiss.knn, X[:QUERIES], X, 11, metric=faiss.METRIC_INNER_PRODUCT)

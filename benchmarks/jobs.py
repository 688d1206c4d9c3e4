"""Every public method and function with its default settings, and the graphs to try them on."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import scipy.sparse as sp

from refimpl import Embedding, Graph, datasets, evaluation, features, methods, search, walk
from refimpl.core.arrays import Array
from refimpl.core.sparse import without_diagonal
from refimpl.fastrp import FastRP

# A job prepares what it needs from a graph, and returns the call to be timed.
Job = Callable[[Graph], Callable[[], Any]]
LARGE = 100_000


def graphs() -> dict[str, Graph]:
    """Return four real graphs, three extreme shapes, and one with weights and directions."""
    rng, side = np.random.default_rng(0), int(LARGE**0.5)
    line = sp.eye_array(side, k=1)
    ends = rng.integers(0, 20_000, 200_000), (20_000 * rng.random(200_000) ** 3).astype(int)
    found = {
        "Karate": datasets.load("karate"),
        "Cora": datasets.load("cora"),
        "Facebook": datasets.load("ego_facebook"),
        "DBLP": datasets.load("com_dblp"),
        "Path": Graph(sp.eye_array(LARGE, k=1), directed=False),
        "Grid": Graph(sp.kronsum(line, line), directed=False),
        "Star": Graph.from_edges(np.zeros(LARGE, int), np.arange(1, LARGE + 1)),
        "Arcs": Graph.from_edges(*ends, rng.lognormal(size=200_000), directed=True),
    }
    return {title: with_labels(graph) for title, graph in found.items()}


def warm_ups() -> list[Graph]:
    """Return small graphs that between them reach the kernels: sparse, dense and directed."""
    planted = (datasets.block_model([300, 300], inside, 0.002) for inside in (0.02, 0.1))
    return [with_labels(graph) for graph in (*planted, datasets.load("drosophila"))]


def with_labels(graph: Graph) -> Graph:
    """Label the nodes by quarters, so that every graph suits every job."""
    return graph.replace(labels=4 * np.arange(graph.n_nodes) // graph.n_nodes)


def method_jobs() -> dict[str, Job]:
    """Return a job for each method."""
    return {name: calling(entry.load()().embed) for name, entry in methods.METHODS.items()}


def function_jobs() -> dict[str, Job]:
    """Return a job for each feature, evaluation and search, on FastRP's vectors if any."""
    centralities = ["degree", "eigenvector_centrality", "pagerank", "betweenness_centrality"]
    names = [
        *centralities,
        "closeness_centrality",
        "clustering_coefficient",
        "graphlet_degree_vectors",
    ]
    method = FastRP(dim=64)
    on_vectors: dict[str, Callable[[Embedding, Graph], Any]] = {
        "reconstruction": evaluation.reconstruction,
        "classification": evaluation.classification,
        "clustering": evaluation.clustering,
        "align": lambda vectors, _: evaluation.align(vectors, vectors),
        "nearest": lambda vectors, _: search.nearest(vectors),
        "HNSW": lambda vectors, _: search.knn_graph(search.HNSW(vectors)),
        "recommend": search.recommend,
        "missing_links": search.missing_links,
    }
    return {
        **{name: calling(getattr(features, name)) for name in names},
        **{name: scoring(score) for name, score in features.LINK_SCORES.items()},
        "random_walks": calling(walk.random_walks),
        "split_edges": calling(evaluation.split_edges),
        "link_prediction": calling(partial(evaluation.link_prediction, method)),
        "recommendation": calling(partial(evaluation.recommendation, method)),
        "compare": calling(partial(evaluation.compare, [method])),
        **{name: _embedding_first(method, call) for name, call in on_vectors.items()},
    }


def connected(graph: Graph) -> Graph:
    """Return the largest component, without directions or self-loops."""
    graph = graph.undirected().largest_component()
    return graph.replace(adjacency=without_diagonal(graph.adjacency))


def some_pairs(graph: Graph) -> Array:
    """Return the two ends of 1,000 random pairs."""
    return np.random.default_rng(0).integers(0, graph.n_nodes, (2, 1000))


def calling(function: Callable[[Graph], Any]) -> Job:
    """Make a job of a function that needs nothing prepared."""
    return lambda graph: partial(function, graph)


def scoring(score: Any) -> Job:
    """Make the job of preparing a link score, and scoring some pairs."""
    return lambda graph: lambda: score(graph).score_pairs(*some_pairs(graph))


def _embedding_first(method: FastRP, call: Callable[[Embedding, Graph], Any]) -> Job:
    return lambda graph: partial(call, method.embed(graph), graph)

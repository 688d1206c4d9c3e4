"""The graph kernels convert the numbers that they are given, and also run without the compiler."""

import os
import subprocess
import sys

import numpy as np
import pytest

from refimpl import datasets
from refimpl.core.sparse import row_shares
from refimpl.fast.graph.brandes import sum_dependencies
from refimpl.fast.graph.colour_hashing import hashed_colours
from refimpl.fast.graph.distance_sums import sum_distances
from refimpl.fast.graph.four_node_subgraphs import triangle_matrix
from refimpl.fast.graph.pagerank import pagerank_by_relaxation
from refimpl.fast.linalg.perron import perron_vector
from tests.graphs import ROOT

SOURCES = np.arange(77)
DOORS = {
    "betweenness": lambda A: sum_dependencies(A, SOURCES, 1),
    "closeness": lambda A: sum_distances(A, SOURCES, 1),
    "triangles": lambda A: triangle_matrix(A).toarray(),
    "colours": lambda A: hashed_colours(A, (SOURCES % 2).astype(A.dtype), 2),
    "eigenvector": lambda A: perron_vector(A, symmetric=True),
    "pagerank": lambda A: pagerank_by_relaxation(
        row_shares(A), np.eye(77, dtype=A.dtype)[0], 0.85, 1e-12, False
    ),
}
EVERYTHING = """
import numpy as np
from refimpl import Embedding, features, search, walk
from tests.graphs import graph_of
graph = graph_of("a-b:1 b-c:2 c-a:1 c-d:3 d-e:1 e-a:2 e-f:1 b-d:1 a-d:4")
points = Embedding(range(40), np.random.default_rng(0).normal(size=(40, 3)))
results = [
    features.HandMadeFeatures(graphlet_size=5).embed(graph).vectors,
    features.GraphWave(dim=4).embed(graph).vectors,
    features.pagerank(graph_of(" ".join(f"{i}-{i // 2}" for i in range(1, 200))), damping=0.999),
    features.betweenness_centrality(graph, length="weight"),
    features.closeness_centrality(graph, length="inverse"),
    *(score(graph).score("a", graph.nodes) for score in features.LINK_SCORES.values()),
    features.WeisfeilerLehman().fit_transform([graph]).toarray(),
    features.GraphletKernel().fit_transform([graph]),
    walk.AnonymousWalks(steps=3).fit_transform([graph]),
    walk.AnonymousWalks(steps=3, exact=False).fit_transform([graph]),
    search.nearest(points, k=3).target,
    search.nearest(search.HNSW(points, links=2), k=3).target,
    search.HNSW(points, links=2).trace([1, 0, 0]).node,
]
numbers = np.concatenate([np.ravel(result) for result in results])
"""


@pytest.mark.parametrize("door", DOORS)
@pytest.mark.parametrize("dtype", [np.int32, np.float32])
def test_the_type_of_the_weights_does_not_matter(door, dtype):
    A = datasets.load("les_miserables").adjacency
    np.testing.assert_allclose(DOORS[door](A.astype(dtype)), DOORS[door](A), rtol=1e-5)


def test_everything_gives_the_same_without_the_compiler():
    command = [sys.executable, "-W", "error", "-c", EVERYTHING + "print(*numbers)"]
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    printed = subprocess.check_output(command, cwd=ROOT, env=environment, text=True)
    compiled = {}
    exec(EVERYTHING, compiled)
    np.testing.assert_allclose(np.array(printed.split(), float), compiled["numbers"], atol=1e-5)

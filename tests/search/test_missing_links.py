import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from refimpl import Embedding, Graph
from refimpl.search import missing_links


@given(st.integers(0, 99), st.sampled_from([1, 30, 400, 10_000]), st.booleans())
def test_the_links_are_the_best_of_all_pairs(seed, k, directed):
    rng = np.random.default_rng(seed)
    graph = Graph((rng.random((50, 50)) < 0.05) | np.eye(50, k=1, dtype=bool), directed=directed)
    vectors = rng.normal(size=(50, 4)) * rng.lognormal(0, 2, (50, 1))  # a few nodes dominate
    embedding = Embedding(graph.nodes, vectors, decoder="source_target")
    scores, free = embedding.score_rows(np.arange(50)), graph.adjacency.toarray() + np.eye(50) == 0
    if not directed:
        scores, free = np.maximum(scores, scores.T), np.triu(free)
    found = missing_links(embedding, graph, k=k)
    np.testing.assert_allclose(found.score, np.sort(scores[free])[::-1][:k], rtol=1e-3, atol=1e-3)
    assert not graph.adjacency[found.source, found.target].any()

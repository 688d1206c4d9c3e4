"""How the walk methods and LINE are held to their references, at the default learning rate."""

from functools import partial

import numpy as np

from refimpl import Embedding, datasets, methods
from refimpl.evaluation import clustering
from refimpl.fast.skipgram.edge_batches import EdgeBatches
from refimpl.fast.skipgram.trainer import train_skipgram
from refimpl.fast.skipgram.windows import Windows
from refimpl.line import edge_step
from refimpl.walk import DeepWalk, objectives
from refimpl.walk.deepwalk import deepwalk, hierarchical_softmax_step, huffman_tree
from refimpl.walk.huffman import huffman_paths
from refimpl.walk.node2vec import negative_sampling_step
from refimpl.walk.walklets import pairs_at_scale, skip_pairs

N, WINDOW, NEGATIVES = 400, 3, 5  # with so many nodes, all of WALKS fits in one batch
WALKS = np.random.default_rng(0).integers(30, size=(4, 22))
WALKS[:, ::4] = 0  # a hub, whose rate is capped
COUNTS = np.bincount(WALKS.ravel(), minlength=N)


def same_tree():
    for counts in np.random.default_rng(0).integers(0, 9, (20, 25)):  # with many ties
        flat = huffman_paths(counts)
        for u, path in enumerate(zip(*huffman_tree(counts), strict=True)):
            np.testing.assert_array_equal(flat.of(u), path)


def same_update(name, *, one_table=False):
    """A batch is the sum of the reference's steps, times each vector's documented cap."""
    rate, noise = methods.get(name)().learning_rate, 199  # all noise is one node, so none is random
    objective = objectives.negative_sampling(np.eye(N)[noise], NEGATIVES)
    if name in ("deepwalk", "node2vec"):
        objective = objectives.hierarchical_softmax(COUNTS) if name == "deepwalk" else objective
        weights = objectives.window_weights(WINDOW)
        block, tiling = WALKS, Windows(objective, weights)
        pairs = [(v, u, weights[t]) for t in (1, 2, 3) for v, u in pairs_at_scale(WALKS, t)]
    else:
        block, tiling = skip_pairs(WALKS, 2), EdgeBatches(objective, 2, one_table=one_table)
        pairs = [(v, u, 1) for v, u in pairs_at_scale(WALKS, 2)]

    start = np.random.default_rng(1).normal(0, 0.3, (2, N, 6))
    start[0, 0] *= 8  # the hub is long, too
    steps, loads, (paths, answers) = np.zeros_like(start), np.zeros((2, N)), huffman_tree(COUNTS)
    for v, u, weight in pairs:
        moved = start.copy()
        Y, C = moved[0], moved[1 - one_table]
        if name == "deepwalk":
            outputs = paths[u]
            hierarchical_softmax_step(Y, C, v, paths[u], answers[u], rate)
        else:
            outputs = [u] + [noise] * NEGATIVES
            step = edge_step if name == "line" else negative_sampling_step
            step(Y, C, v, u, np.array(outputs[1:]), rate)
        steps += weight * (moved - start)
        loads[0, v] += weight * len(outputs)
        np.add.at(loads[1 - one_table], outputs, weight)
    lengths = np.maximum(1, (start**2).sum(axis=2) / 9)
    rates = np.minimum(rate, 2 / (np.maximum(loads, 1e-9) * lengths))
    assert (rates < rate).any() and (rates[loads > 0] == rate).any()

    found = start.copy()
    train_skipgram([block], tiling, *found, 10**12, 1, rate, np.random.default_rng(0))
    np.testing.assert_allclose(found - start, steps * rates[..., None] / rate, atol=2e-5)


def same_quality(name, settings, for_reference=None, for_class=None):
    """Both find the planted groups, and they agree on which nodes are alike."""
    graph, upper = datasets.block_model([12] * 4, 0.7, 0.04), np.triu_indices(48, k=1)
    plain = methods.reference(name)(graph.adjacency, 8, **settings | (for_reference or {}))
    package = methods.get(name)(dim=8, **settings | (for_class or {})).embed(graph).vectors
    cosines = []
    for Y in plain, package:
        embedding = Embedding(graph.nodes, Y, decoder="cosine")
        assert clustering(embedding, graph, repeats=1).ari[0] > 0.9
        cosines.append(embedding.score_rows(np.arange(48))[upper])
    assert np.corrcoef(cosines)[0, 1] > 0.9
    assert abs(cosines[0].mean() - cosines[1].mean()) < 0.1


WALKING = {"walks_per_node": 10, "walk_length": 30}
WINDOWED = WALKING | {"window": 4}
BASES = {"base": partial(deepwalk, **WINDOWED)}, {"base": DeepWalk(**WINDOWED)}
AGREEMENTS = {
    "deepwalk:tree": same_tree,
    "deepwalk:update": partial(same_update, "deepwalk"),
    "deepwalk:quality": partial(same_quality, "deepwalk", WINDOWED),
    "node2vec:update": partial(same_update, "node2vec"),
    "node2vec:quality": partial(same_quality, "node2vec", WINDOWED | {"p": 2, "q": 0.5}),
    "line:first-update": partial(same_update, "line", one_table=True),
    "line:second-update": partial(same_update, "line"),
    "line:first-quality": partial(same_quality, "line", {"order": 1, "samples": 40_000}),
    "line:second-quality": partial(same_quality, "line", {"order": 2, "samples": 40_000}),
    "line:quality": partial(same_quality, "line", {"samples": 40_000}),
    "walklets:update": partial(same_update, "walklets"),
    "walklets:quality": partial(same_quality, "walklets", WALKING | {"scales": (1, 3)}),
    "harp:quality": partial(same_quality, "harp", {"smallest": 20}, *BASES),
}

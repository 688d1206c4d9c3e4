from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refimpl import Embedding
from refimpl.walk import Node2Vec, Walklets, random_walks
from refimpl.walk.objectives import noise_distribution
from refimpl.walk.walklets import skip_pairs
from tests.graphs import dense, graph_of, graphs


@given(graphs(), st.integers(1, 6))
def test_each_pair_at_the_scale_is_listed_once_in_each_direction(graph, scale):
    walks = random_walks(graph, walks_per_node=2, walk_length=7)
    forward = [(u, v) for walk in walks for u, v in zip(walk, walk[scale:], strict=False) if v >= 0]
    listed = [(u, v) for u, *partners in skip_pairs(walks, scale) for v in partners if v >= 0]
    assert Counter(listed) == Counter(forward + [pair[::-1] for pair in forward])


def test_each_block_learns_its_own_power_of_the_transition_matrix():
    graph = graph_of("a-b:3 b-c:1 c-a:2 c-d:4 d-e:1 e-a:2 b-d:1")
    A = dense(graph)
    found = Walklets(dim=32, scales=[3, 2], walks_per_node=3000, learning_rate=0.025).embed(graph)
    for scale in 2, 3:
        S = np.linalg.matrix_power(A / A.sum(axis=1, keepdims=True), scale)
        common, block = S > 0.05, found.block(scale)
        best = np.log((S / (5 * noise_distribution(A.sum(axis=1))))[common])
        assert abs((block.vectors @ block.context.T)[common] - best).max() < 0.1


def test_blocks_tile_the_vectors_and_survive_saving(karate, tmp_path):
    Walklets(dim=11, scales=np.array([1, 5, 2])).embed(karate).save(tmp_path / "saved.npz")
    found = Embedding.load(tmp_path / "saved.npz")
    blocks = [found.block(scale) for scale in (1, 5, 2)]
    assert [block.dim for block in blocks] == [4, 4, 3]
    np.testing.assert_array_equal(np.hstack([block.vectors for block in blocks]), found.vectors)
    assert found.score(0, 1) == pytest.approx(sum(block.score(0, 1) for block in blocks))
    with pytest.raises(ValueError, match="one of 1, 5, 2, not 3"):
        found.block(3)
    with pytest.raises(ValueError, match="not made of blocks"):
        Node2Vec(dim=4).embed(karate).block(1)


def test_a_scale_that_no_walk_reaches_is_zero_and_not_left_random():
    chain = graph_of("a>b b>c x>y")
    found = Walklets(dim=8).embed(chain)
    assert found.block(2).vectors.any(axis=1).tolist() == [True, False, True, False, False]
    assert not found.block(3).vectors.any()
    with pytest.raises(ValueError, match="'b', 'x', 'y' end too soon"):
        Walklets(scales=[2]).embed(chain)


@pytest.mark.parametrize("scales", [[], [0], [1, 1], [80], 3, [1.5]])
def test_impossible_scales_are_refused(scales):
    with pytest.raises(ValueError, match="scales must be"):
        Walklets(scales=scales)

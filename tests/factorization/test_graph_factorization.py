import numpy as np
import pytest
import torch
from hypothesis import given

from refimpl.evaluation import link_prediction
from refimpl.factorization import GraphFactorization
from refimpl.factorization.graph_factorization import factorization_loss
from refimpl.fast.linalg.edgewise import sparse_factorization_loss
from tests.graphs import dense, graph_of, graphs


@given(graphs(directed=False, loops=False))
def test_both_losses_and_gradients_against_autograd(graph):
    Y, A = np.random.default_rng(0).normal(size=(graph.n_nodes, 3)), torch.tensor(dense(graph))
    tensor = torch.tensor(Y, requires_grad=True)
    scores = tensor @ tensor.T
    expected = ((A - scores)[A.triu() > 0] ** 2).sum() / 2 + 0.3 * (tensor**2).sum() / 2
    expected = expected + 0.2 * (scores**2).sum() / 4
    expected.backward()
    plain = factorization_loss(dense(graph), Y, 0.3, 0.2)
    for loss, gradient in plain, sparse_factorization_loss(graph.adjacency, Y, 0.3, 0.2):
        assert loss == pytest.approx(expected.item())
        np.testing.assert_allclose(gradient, tensor.grad, atol=1e-9)


def test_one_edge_reaches_its_closed_form():
    """The loss is (1 - s)^2 / 2 + penalty * s, in units of the weight."""
    embedding = GraphFactorization(penalty=0.25, repulsion=0, epochs=500).embed(graph_of("a-b:8"))
    assert embedding.score("a", "b") == pytest.approx(8 * 0.75, 1e-4)


def test_the_papers_loss_drifts_to_one_shared_vector(football):
    embedding = GraphFactorization(dim=8, repulsion=0, epochs=3000).embed(football)
    assert (np.diff(embedding.losses) < 0).all()
    assert embedding.score_rows(np.arange(115)).min() > 0.95


def test_the_default_does_not(football):
    assert link_prediction(GraphFactorization(epochs=3000), football, repeats=2).auc.min() > 0.8

"""The neural models on a GPU. Without one, only the refusal is tested."""

import numpy as np
import pytest
import torch

from refimpl import datasets, evaluation, methods
from refimpl.deep import GAE, GCN, InnerProduct, NeuralMethod, Reconstruction, SourceTarget
from refimpl.gravity import Gravity

HAS_GPU = torch.cuda.is_available()
needs_gpu = pytest.mark.skipif(not HAS_GPU, reason="there is no GPU")
NEURAL = [name for name in methods.METHODS if issubclass(methods.get(name), NeuralMethod)]


@pytest.mark.skipif(HAS_GPU, reason="there is a GPU")
def test_a_missing_gpu_is_named():
    with pytest.raises(ValueError, match="cannot use the device 'cuda'"):
        GAE(device="cuda").embed(datasets.load("karate"))


@needs_gpu
def test_a_gpu_that_does_not_exist_is_named():
    with pytest.raises(ValueError, match="cannot use the device 'cuda:99'"):
        GAE(device="cuda:99").embed(datasets.load("karate"))


@needs_gpu
@pytest.mark.parametrize("name", NEURAL)
def test_a_gpu_learns_as_well_as_the_processor(name):
    graph = datasets.load("football")
    here, there = (
        evaluation.classification(methods.get(name)(device=device), graph, repeats=3).micro_f1
        for device in ("cpu", "cuda")
    )
    assert there.mean() > max(0.6, here.mean() - 0.08)


@needs_gpu
@pytest.mark.parametrize(
    ("name", "settings"),
    [(name, {}) for name in NEURAL]
    + [(name, {"sampled": True}) for name in ("vgae", "gravity_ae")],
)
def test_a_seed_repeats_and_leaves_the_global_generator_alone(name, settings):
    graph, state = datasets.load("cora").undirected(), torch.cuda.get_rng_state()
    method = methods.get(name)(device="cuda", epochs=5, **settings)
    np.testing.assert_array_equal(method.embed(graph).vectors, method.embed(graph).vectors)
    assert torch.equal(state, torch.cuda.get_rng_state())


@needs_gpu
@pytest.mark.parametrize("decoder", [InnerProduct(), SourceTarget(), Gravity()], ids=str)
def test_both_devices_agree_on_the_loss_and_its_gradient(decoder):
    A = datasets.block_model([2500, 2500], 0.002, 0.0002, directed=True).adjacency
    rows, found = np.random.default_rng(0).normal(size=(5000, 6)), []
    for device in "cpu", "cuda":
        Z = torch.tensor(rows, device=device, requires_grad=True)
        loss = Reconstruction(A, torch.Generator(device))(decoder, Z)
        found.append([loss.cpu(), torch.autograd.grad(loss, Z)[0].cpu()])
    torch.testing.assert_close(*found, rtol=1e-6, atol=1e-12)


@needs_gpu
def test_a_gcn_with_few_labels_and_no_features_predicts_and_stops_early():
    graph = datasets.load("cora").undirected().replace(features=None)
    known = graph.labels.groupby(graph.labels).sample(40, random_state=0)
    shown = graph.replace(labels=known)
    guess = GCN(device="cuda").fit(shown, validation=known.index[::2]).predict(shown)
    assert (guess == graph.labels).drop(known.index).mean() > 0.5

"""The neural models against a dense transcription of the formula, and against PyTorch Geometric."""

import warnings
from collections.abc import Callable
from statistics import fmean, stdev
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from benchmarks.pages import Table
from benchmarks.timing import comparison, in_new_process, take_turns
from refimpl import Embedding, Graph, GraphWarning, datasets, evaluation
from refimpl.deep import GCN, VGAE
from refimpl.deep.layers import outward_propagation
from refimpl.gravity import GravityVAE

Program = Callable[[int], Any]


def _race(ours: Program, peer: Program, name: str, judge: Callable[[Any], float]) -> dict[str, str]:
    """Time two programs over three seeds, and judge their results in percent."""
    warnings.simplefilter("ignore", GraphWarning)
    VGAE(epochs=2).embed(datasets.load("karate"))  # loads PyTorch's optimisers
    runs = take_turns(ours, peer, repeats=3)
    scores = [[100 * judge(result) for result in run.results] for run in runs]
    quality = " / ".join(f"{fmean(values):.1f} ± {stdev(values):.1f}" for values in scores)
    return {**comparison(runs[0], runs[1], name), "Scores": quality}


def _fit(parameters: Any, loss: Callable[[], torch.Tensor], rate: float) -> None:
    optimiser = torch.optim.Adam(parameters, lr=rate)
    for _ in range(200):
        optimiser.zero_grad()
        loss().backward()
        optimiser.step()


def gravity() -> Table:
    """Time the gravity VAE with every pair decoded."""
    return [{"Graph": f"`{name}`", **_against_dense(name)} for name in ("cora", "drosophila")]


def _against_dense(name: str) -> dict[str, str]:
    split = evaluation.split_edges(datasets.load(name).unweighted(), test=0.1)
    graph = split.train.replace(features=None)
    return _race(
        lambda seed: GravityVAE(seed=seed).embed(graph),
        lambda seed: _dense_gravity(graph, seed),
        "Dense",
        lambda found: evaluation.score_split(found, split, sample=1).auc,
    )


def _dense_gravity(graph: Graph, seed: int) -> Embedding:
    torch.manual_seed(seed)
    n, m, P = graph.n_nodes, graph.n_edges, outward_propagation(graph.adjacency).tocoo()
    S = torch.sparse_coo_tensor(
        torch.tensor(np.array(P.coords)), P.data, dtype=torch.float32, check_invariants=True
    ).coalesce()
    targets = torch.tensor(graph.adjacency.toarray(), dtype=torch.float32).fill_diagonal_(1)
    W0, W1 = (
        torch.nn.init.xavier_uniform_(torch.empty(shape)).requires_grad_()
        for shape in [(n, 64), (64, 66)]
    )

    def encode() -> tuple[torch.Tensor, ...]:
        return (S @ (torch.relu(S @ W0) @ W1)).chunk(2, 1)

    def loss() -> torch.Tensor:
        means, logs = encode()
        Z = means + logs.exp() * torch.randn_like(means)
        Y, weight = Z[:, :-1], torch.tensor((n**2 - m) / m)
        lengths = Y.square().sum(1)
        x = Z[:, -1] - ((lengths[:, None] + lengths - 2 * Y @ Y.T).clamp(min=0) + 0.01).log()
        rebuilt = functional.binary_cross_entropy_with_logits(x, targets, pos_weight=weight)
        return rebuilt * n**2 / (2 * (n**2 - m)) + (
            means**2 + (2 * logs).exp() - 1 - 2 * logs
        ).sum() / (2 * n**2)

    _fit([W0, W1], loss, 0.1)
    Z, settings = encode()[0].detach().numpy(), {"distance_weight": 1, "epsilon": 0.01}
    return Embedding(
        graph.nodes, Z[:, :-1], decoder="gravity", extras={"mass": Z[:, -1]}, settings=settings
    ).replace(isolated=graph.isolated)


def geometric() -> Table:
    """Time the sampled VGAE and the GCN, with the papers' settings."""
    return [
        {"Graph": f"`{name}`", "Model": model, **race(datasets.load(name).undirected())}
        for name in ("cora", "citeseer")
        for model, race in {"VGAE": _vgae, "GCN": _gcn}.items()
    ]


def _tensors(graph: Graph) -> tuple[torch.Tensor, torch.Tensor]:
    features: Any = graph.features
    return torch.tensor(features.toarray()), torch.tensor(
        np.array(graph.adjacency.nonzero())
    ).long()


def _vgae(graph: Graph) -> dict[str, str]:
    from torch_geometric import nn

    split = evaluation.split_edges(graph, test=0.1)
    X, arcs = _tensors(split.train)

    def with_geometric(seed: int) -> Embedding:
        torch.manual_seed(seed)
        layers = torch.nn.ModuleList(
            nn.GCNConv(*shape, cached=True) for shape in [(X.shape[1], 32), (32, 32)]
        )
        model = nn.VGAE(torch.nn.Identity())

        def encode() -> tuple[torch.Tensor, ...]:
            return layers[1](layers[0](X, arcs).relu(), arcs).chunk(2, 1)

        def loss() -> torch.Tensor:
            means, logs = encode()
            return model.recon_loss(model.reparametrize(means, logs), arcs) + model.kl_loss(
                means, logs
            ) / len(X)

        _fit(layers.parameters(), loss, 0.01)
        return Embedding(graph.nodes, encode()[0].detach().numpy())

    return _race(
        lambda seed: VGAE(sampled=True, seed=seed).embed(split.train),
        with_geometric,
        "PyG",
        lambda found: evaluation.score_split(found, split, sample=1).auc,
    )


def _gcn(graph: Graph) -> dict[str, str]:
    from torch_geometric import nn

    assert graph.labels is not None
    labels, (X, arcs) = graph.labels.dropna(), _tensors(graph)
    known = labels.groupby(labels).sample(20, random_state=0)
    codes, classes = known.factorize()
    X, shown = X / X.sum(1, keepdim=True).clamp(min=1), graph.replace(labels=known)

    def with_geometric(seed: int) -> Any:
        torch.manual_seed(seed)
        first, second = (
            nn.GCNConv(X.shape[1], 16, cached=True),
            nn.GCNConv(16, len(classes), cached=True),
        )
        rows, places = torch.tensor(graph.rows(known.index)), X.nonzero(as_tuple=True)

        def logits(rate: float) -> torch.Tensor:  # dropping only non-zero inputs is far quicker
            H = first(X.index_put(places, functional.dropout(X[places], rate)), arcs).relu()
            return second(functional.dropout(H, rate), arcs)

        groups = [
            {"params": first.parameters(), "weight_decay": 5e-4},
            {"params": second.parameters()},
        ]
        _fit(groups, lambda: functional.cross_entropy(logits(0.5)[rows], torch.tensor(codes)), 0.01)
        return classes[logits(0).argmax(1).numpy()]

    hidden = labels.drop(known.index)
    return _race(
        lambda seed: GCN(seed=seed).fit(shown).predict(shown),
        with_geometric,
        "PyG",
        lambda guess: (np.asarray(guess)[graph.rows(hidden.index)] == hidden).mean(),
    )


def footprint() -> Table:
    """Train the gravity VAE on a directed graph of 100,000 nodes."""
    setup = (
        "from refimpl import datasets, gravity; "
        "graph = datasets.block_model([1000] * 100, 0.004, 1e-5, directed=True)"
    )
    seconds, peak = in_new_process(setup, "gravity.GravityVAE().embed(graph)")
    return [{"Seconds": f"{seconds:.0f}", "Peak memory, MiB": f"{peak:,.0f}"}]

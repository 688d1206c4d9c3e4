"""Walks against ensmallen, and skip-gram against gensim."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.pages import Table
from benchmarks.scores import micro_macro, paper_f1
from benchmarks.timing import comparison, in_new_process, take_turns
from refimpl import Embedding, Graph, Method, datasets
from refimpl.walk import DeepWalk, Node2Vec, SkipGram, random_walks


def three_graphs() -> dict[str, Graph]:
    names = {"BlogCatalog": "blogcatalog", "Citeseer": "citeseer", "Football": "football"}
    return {title: datasets.load(name).largest_component() for title, name in names.items()}


def skipgram(method: type[SkipGram]) -> Table:
    """Time walks and training against gensim's training alone, and score both results."""
    method().embed(datasets.load("karate"))  # compiles
    return [
        {
            "Graph": title,
            **race_and_score(method(), gensim_on_walks(method(), graph), "gensim", graph),
        }
        for title, graph in three_graphs().items()
    ]


def gensim_on_walks(method: SkipGram, graph: Graph) -> Callable[..., Embedding]:
    """Take the walks, and return a function that trains gensim on them with a given seed."""
    from gensim.models import Word2Vec

    words = np.array([str(row) for row in range(graph.n_nodes)], dtype=object)
    walks = random_walks(
        graph, walks_per_node=method.walks_per_node, walk_length=method.walk_length
    )
    sentences = [words[w[w >= 0]].tolist() for w in np.random.default_rng(0).permutation(walks)]
    loss = {"hs": 1, "negative": 0} if isinstance(method, DeepWalk) else {"hs": 0, "negative": 5}
    job = {"vector_size": 128, "window": 10, "epochs": 1, "sg": 1, "sample": 0, "min_count": 0}

    def with_gensim(seed: int = 0) -> Embedding:
        model = Word2Vec(sentences, workers=os.cpu_count(), seed=seed, **job, **loss)
        return Embedding(graph.nodes, model.wv[words])

    return with_gensim


def race_and_score(
    method: Method, peer: Callable[[int], Embedding], name: str, graph: Graph, repeats: int = 3
) -> dict[str, str]:
    """Time a method against a peer, and classify nodes with the vectors of both."""
    runs = take_turns(lambda seed: method.replace(seed=seed).embed(graph), peer, repeats=repeats)
    f1 = [micro_macro(paper_f1(run.results, graph, train=0.5, repeats=3)) for run in runs]
    return {**comparison(runs[0], runs[1], name), "refimpl, F1": f1[0], f"{name}, F1": f1[1]}


def walks(bias: float) -> Table:
    """Time 10 walks of 80 nodes from each node, at p = q = `bias`."""
    return [{"Graph": title, **_against_ensmallen(g, bias)} for title, g in three_graphs().items()]


def _against_ensmallen(graph: Graph, bias: float) -> dict[str, str]:
    peer_graph = for_ensmallen(graph)

    def with_refimpl(seed: int) -> int:
        return random_walks(graph, p=bias, q=bias, seed=seed).size

    def with_ensmallen(seed: int) -> int:
        weights = {"return_weight": 1 / bias, "explore_weight": 1 / bias, "random_state": seed}
        return peer_graph.complete_walks(walk_length=80, iterations=10, **weights).size

    if with_refimpl(0) != with_ensmallen(0):  # also warms both up
        raise RuntimeError("the two libraries did not take equally many steps")
    ours, peer = take_turns(with_refimpl, with_ensmallen, repeats=5)
    return comparison(ours, peer, "ensmallen")


def for_ensmallen(graph: Graph) -> Any:
    """Convert an undirected graph, without its weights."""
    import ensmallen

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "edges.csv"
        graph.edges().to_csv(path, index=False)
        return ensmallen.Graph.from_csv(
            edge_path=str(path),
            directed=False,
            edge_list_separator=",",
            sources_column="source",
            destinations_column="target",
            edge_list_header=True,
            verbose=False,
        )


def footprint() -> Table:
    """Time the first call with no compiled code and with it, and measure the peak memory."""
    setup = "from refimpl import datasets, walk; graph = datasets.load({!r})"
    table = []
    for method in DeepWalk(), Node2Vec(p=0.25, q=0.25):
        call = f"walk.{method!r}.embed(graph)"
        with tempfile.TemporaryDirectory() as cache:
            cold, warm, large = (
                in_new_process(setup.format(name), call, NUMBA_CACHE_DIR=cache)
                for name in ("karate", "karate", "blogcatalog")
            )
        table.append(
            {
                "Method": type(method).__name__,
                "First call ever, s": f"{cold[0]:.1f}",
                "First call in a later process, s": f"{warm[0]:.2f}",
                "Peak memory on BlogCatalog, MiB": f"{large[1]:.0f}",
            }
        )
    return table

"""Heavy-tailed counts give good answers by default, and moderate weights are left alone."""

import numpy as np
import pytest

from refimpl import Embedding, Graph, GraphWarning, datasets, evaluation
from refimpl.cli import main
from refimpl.core.method import has_heavy_tailed_counts
from refimpl.factorization import HOPE
from refimpl.fastrp import FastRP
from tests.graphs import graph_of


def with_counts(graph, sigma=2):
    edges = graph.edges()
    counts = np.ceil(np.random.default_rng(0).lognormal(0, sigma, len(edges)))
    data = {"labels": graph.labels, "sides": graph.sides}
    return Graph.from_edges(edges.source, edges.target, counts, nodes=graph.nodes, **data)


def test_the_logarithm_by_hand():
    assert graph_of("a-b:2 b-c:6 c-d:14").log_weights().edges().weight.tolist() == pytest.approx(
        [1, 2, 3]
    )


def test_only_heavy_tailed_counts_are_changed(football):
    for name in "les_miserables", "movielens", "drosophila", "karate":
        assert not has_heavy_tailed_counts(datasets.load(name))
    group = np.arange(200) % 50
    assert not has_heavy_tailed_counts(Graph(np.where(group[:, None] == group, 1000, 1)))
    counts = with_counts(football)
    assert has_heavy_tailed_counts(counts)
    assert not has_heavy_tailed_counts(Graph(counts.adjacency / counts.adjacency.sum()))


def test_groups_are_found_through_counts():
    graph = with_counts(datasets.block_model([60] * 8, 0.2, 0.01))
    with pytest.warns(GraphWarning, match="log2.*raw_weights=True"):
        usual = evaluation.classification(HOPE(), graph, repeats=1).micro_f1.item()
    raw = evaluation.classification(HOPE(raw_weights=True), graph, repeats=1).micro_f1.item()
    assert usual > 0.95 and raw < 0.7


def test_recommendations_from_counts_beat_popularity():
    with pytest.warns(GraphWarning, match="heavy-tailed"):
        scores = evaluation.recommendation(
            FastRP(), with_counts(datasets.load("movielens")), repeats=1
        )
    assert scores.recall.item() > scores.baseline_recall.item()


@pytest.mark.filterwarnings("default::refimpl.GraphWarning")
@pytest.mark.parametrize("command", ["embed --output v.npz", "predict", "compare --repeats 1"])
def test_the_commands_say_what_they_did_to_the_weights(
    command, football, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    with_counts(football).edges().to_csv("plays.csv", index=False)
    for raw in False, True:
        line = f"{command} plays.csv --method hope" + " --raw-weights yes" * raw
        assert main(line.split()) == 0
        said = capsys.readouterr().err
        assert ("log2" in said) == ("--raw-weights yes" in said) == (not raw)
        if command.startswith("embed"):
            assert Embedding.load("v.npz").settings["raw_weights"] == raw

"""Every method with its default settings, against random vectors."""

import warnings
from itertools import product

import pandas as pd
from joblib import Parallel, delayed

from benchmarks.pages import Table
from refimpl import Method, datasets, evaluation, methods, threads
from refimpl.core.labels import label_matrix
from refimpl.evaluation.classify import score_labels, split_nodes
from refimpl.evaluation.hidden_labels import embed_showing

GRAPHS = {"Football": "football", "Cora": "cora", "BlogCatalog": "blogcatalog"}
RANDOM_SEEDS = 10


def table() -> Table:
    """Embed each graph once, with a tenth of its edges and half of its labels hidden."""
    control = {"Method": f"random vectors, {RANDOM_SEEDS} seeds"}
    for title, name in GRAPHS.items():
        chance = (evaluation.RandomVectors(seed=seed) for seed in range(RANDOM_SEEDS))
        scores = pd.DataFrame(_scores(method, name) for method in chance)
        control[title] = " / ".join(f"{x.mean():.1f} ± {x.std():.1f}" for _, x in scores.items())
    rows = {name: {"Method": f"`{name}`"} for name in methods.METHODS}
    cells = list(product(reversed(GRAPHS), reversed(rows)))  # the slowest first
    found = Parallel(-1, batch_size=1)(
        delayed(_scores)(methods.get(m)(), GRAPHS[g]) for g, m in cells
    )
    for (title, name), (auc, f1) in zip(cells, found, strict=True):
        rows[name][title] = f"{auc:.1f} / {f1:.1f}"
    return [control, *rows.values()]


def _scores(method: Method, name: str) -> tuple[float, float]:
    split = evaluation.split_edges(
        datasets.load(name).undirected().replace(features=None), test=0.1
    )
    nodes, _, truth = label_matrix(split.train)
    known, hidden = split_nodes(len(nodes), 0.5, 0)
    with threads(1), warnings.catch_warnings(action="ignore"):
        embedding = embed_showing(method, split.train, nodes[known])
        f1 = score_labels(embedding[nodes], truth, known, hidden, oracle=True)["micro_f1"]
    return 100 * evaluation.score_split(embedding, split, sample=1).auc, 100 * f1

"""The full comparison that chapter 19 plots."""

from typing import Any

import pandas as pd
import torch
from threadpoolctl import threadpool_limits

from benchmarks.pages import DOCS, Table
from refimpl import Graph, Method, datasets, evaluation, methods, threads
from refimpl.core.storage import replacing
from refimpl.evaluation.report import TITLES

RESULTS = DOCS.parent / "data" / "comparison" / "runs.csv.gz"
SWEPT = ["lle", "eigenmaps", "gf", "hope", "sdne", "node2vec", "netmf", "fastrp"]
USUAL_DIM, OTHER_DIMS = 32, (8, 128)


def everything() -> Table:
    """Run all methods on all graphs, store each run, and return the winners."""
    torch.set_num_threads(1)
    everyone = list(methods.METHODS)
    graphs = {
        "block model": (datasets.block_model([342, 341, 341], 0.1, 0.01), everyone),
        "cora": (datasets.load("cora"), everyone),
        "blogs": (datasets.load("polblogs").largest_component(), everyone),
        "proteins": (datasets.load("ppi"), SWEPT),
    }
    with threads(1), threadpool_limits(1):
        evaluation.compare(everyone, datasets.load("karate"), repeats=1)  # compiles
        runs = pd.concat(
            _compare(graph, names, dim).assign(graph=title, dim=dim)
            for title, (graph, all_names) in graphs.items()
            for dim, names in {USUAL_DIM: all_names, **dict.fromkeys(OTHER_DIMS, SWEPT)}.items()
        )
    RESULTS.parent.mkdir(exist_ok=True)
    with replacing(RESULTS) as file:
        packed = {"method": "gzip", "mtime": 0}
        runs.to_csv(file, index=False, float_format="%.4g", compression=packed)
    return [_winners(str(title), rows) for title, rows in runs.groupby("graph", sort=False)]


def _compare(graph: Graph, names: list[str], dim: int) -> pd.DataFrame:
    entrants = {name: _method(name, dim) for name in names}
    plain = graph.undirected().replace(features=None)
    return evaluation.compare(entrants, plain, baselines=dim == USUAL_DIM).runs


def _method(name: str, dim: int) -> Method:
    method = methods.get(name)
    settings: dict[str, Any] = {} if methods.METHODS[name].fixed_width else {"dim": dim}
    return method(**settings, **({"sampled": True} if hasattr(method, "sampled") else {}))


def _winners(title: str, runs: pd.DataFrame) -> dict[str, str]:
    row = {"Graph": title}
    for measure in "reconstruction_map", "link_map", "micro_f1":
        means = runs[runs.dim == USUAL_DIM].groupby(["baseline", "method"])[measure].mean()
        best = (means[kind].dropna() for kind in (False, True))
        row[TITLES[measure]] = "; ".join(f"{part.idxmax()} {part.max():.3f}" for part in best)
    return row

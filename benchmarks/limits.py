"""Where skip-gram's time goes, and how much of it no code could save."""

import time
from collections import defaultdict
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.pages import Table
from benchmarks.timing import take_turns
from refimpl import Graph, datasets
from refimpl.numerics.parallel import run_chunks
from refimpl.walk import DeepWalk, Node2Vec, SkipGram
from refimpl.walk.updates import apply_updates


def table() -> Table:
    """Time the stages of training on BlogCatalog, and count the operations in its products."""
    X = np.ones((2048, 2048), np.float32)
    (runs,) = take_turns(lambda _: (X @ X).size, repeats=7)
    rate, graph = 2 * len(X) ** 3 / min(runs.seconds), datasets.load("blogcatalog")
    return [_stages(method, graph, rate) for method in (Node2Vec(), DeepWalk())]


def _stages(method: SkipGram, graph: Graph, rate: float) -> dict[str, str]:
    spent: dict[str, float] = defaultdict(float)

    def timed(work: Any, total: int, chunk: int, *arguments: Any) -> None:
        began = time.perf_counter()
        run_chunks(work, total, chunk, *arguments)
        spent["updates" if work is apply_updates else "tiles"] += time.perf_counter() - began
        if work is not apply_updates:
            _, text, _, table, updates, _ = arguments
            centres = text.stretch + 2 * method.window
            scores = centres * (updates.sizes[:total] - centres).sum()
            spent["operations"] += 3 * 2 * scores * table.shape[1]

    method.embed(datasets.load("karate"))  # compiles
    with patch("refimpl.walk.trainer.run_chunks", timed):
        (whole,) = take_turns(lambda _: method.embed(graph), repeats=1)
    return {
        "Method": f"`{type(method).__name__}()`",
        "All, s": f"{whole.seconds[0]:.1f}",
        "Tiles, s": f"{spent['tiles']:.1f}",
        "Updates, s": f"{spent['updates']:.1f}",
        "Billions of operations": f"{spent['operations'] / 1e9:,.0f}",
        "Those at BLAS's best rate, s": f"{spent['operations'] / rate:.1f}",
    }

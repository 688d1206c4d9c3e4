"""The traditional pipeline's features, as an embedding."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from refimpl.core import Embedding, Graph, GraphLike, Method, as_graph
from refimpl.core.checks import check_integer, check_number
from refimpl.features.betweenness import betweenness_centrality
from refimpl.features.centrality import degree, eigenvector_centrality, pagerank
from refimpl.features.closeness import closeness_centrality
from refimpl.features.graphlets import graphlet_degree_vectors
from refimpl.features.triangles import clustering_coefficient

USUAL = ("degree", "pagerank", "betweenness", "closeness", "clustering", "graphlets")
CHOICES = (*USUAL, "eigenvector")


@dataclass(frozen=True, kw_only=True)
class HandMadeFeatures(Method):
    """Centralities and graphlet counts, one to a column.

    Most of them span several powers of ten, so each is put on a logarithmic scale, and then divided
    by its standard deviation. The decoder is the distance. The features decide the width, so leave
    `dim` out. `table(graph)` returns them as they were before that scaling, with their names.

    Args:
        use: The features, from "degree", "pagerank", "betweenness", "closeness", "clustering",
            "graphlets" and "eigenvector". The last needs a connected graph, so it is not a default.
            Only it, degree and PageRank read weights. A directed graph gets two degrees.
        graphlet_size: 3, 4 or 5.
        sample: Betweenness and closeness are estimated from at most this many sources; `None`
            takes all.
        most_hours: A feature that is estimated to take longer is refused before its work begins.
    """

    use: tuple[str, ...] = USUAL
    graphlet_size: int = 4
    sample: int | None = 4096
    most_hours: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        listed = isinstance(self.use, tuple | list) and len(self.use) > 0
        if not listed or any(name not in CHOICES for name in self.use):
            raise ValueError(f"use must be a list of some of {CHOICES}, not {self.use!r}")
        object.__setattr__(self, "use", tuple(dict.fromkeys(self.use)))
        check_integer("graphlet_size", self.graphlet_size, low=3, high=5)
        check_number("most_hours", self.most_hours)
        if self.sample is not None:
            check_integer("sample", self.sample, low=1)

    def table(self, graph: GraphLike) -> pd.DataFrame:
        """Return the features by name, unscaled."""
        graph = as_graph(graph)
        return pd.concat([self._compute(name, graph) for name in self.use], axis=1)

    def _compute(self, name: str, graph: Graph) -> pd.Series | pd.DataFrame:
        searches: dict[str, Any] = {
            "sample": self.sample,
            "seed": self.seed,
            "most_hours": self.most_hours,
        }
        match name:
            case "degree" if graph.directed:
                return pd.DataFrame(
                    {f"{way}_degree": degree(graph, direction=way) for way in ("in", "out")}
                )
            case "degree":
                return degree(graph)
            case "pagerank":
                return pagerank(graph)
            case "eigenvector":
                return eigenvector_centrality(graph)
            case "betweenness":
                return betweenness_centrality(graph, **searches)
            case "closeness":
                return closeness_centrality(graph, **searches)
            case "clustering":
                return clustering_coefficient(graph.undirected())
        return graphlet_degree_vectors(
            graph.undirected(), self.graphlet_size, most_hours=self.most_hours
        ).add_prefix("orbit_")

    def _embed(self, graph: Graph) -> Embedding:
        if self.dim is not None:  # a triangle has as many features, and takes no time
            width = self.table(Graph(1 - np.eye(3), directed=graph.directed)).shape[1]
            if self.dim != width:
                raise ValueError(f"dim must be {width}, the number of features, or None")
        table = self.table(graph).astype(float)
        unit = table.where(table > 0).median().fillna(1)
        unit[unit.index.str.startswith("orbit_")] = 1
        logarithms = np.log1p(table / unit).to_numpy()
        spread = logarithms.std(axis=0)
        spread[spread < 1e-9] = 1  # such a column differs by rounding alone
        return self._result(graph, logarithms / spread, decoder="distance")

"""The traditional pipeline's features, as an embedding. Chapters 2 and 3 derive them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from refimpl.core import Embedding, Graph, GraphLike, Method, as_graph
from refimpl.core.arrays import Array, Matrix, dense
from refimpl.core.checks import check_choice, check_integer, check_number, check_sequence
from refimpl.core.reference import scored_by
from refimpl.features.betweenness import betweenness_centrality, brandes_betweenness
from refimpl.features.centrality import (
    degree,
    eigenvector_centrality,
    pagerank,
    pagerank_by_power_iteration,
)
from refimpl.features.closeness import closeness_by_search, closeness_centrality
from refimpl.features.clustering import clustering_coefficient, local_clustering
from refimpl.features.graphlets import graphlet_degree_vectors, orbits_by_equations


def log_scaled(feature: Array, *, is_count: bool = False) -> Array:
    """Take log(1 + feature / its typical size), and scale that to a standard deviation of 1."""
    typical = 1 if is_count or not feature.any() else np.median(feature[feature > 0])
    logarithms = np.log1p(feature / typical)
    spread = logarithms.std()
    return logarithms / spread if spread > 1e-9 else logarithms  # a smaller spread is rounding


@scored_by("distance")
def hand_made_features(A: Matrix, dim: int = 20) -> Array:
    """Return the first `dim` of 20 features, or of 21 if in-degree and out-degree can differ."""
    A = dense(A)
    loopless = A - np.diag(np.diag(A))
    in_degree = loopless.sum(axis=0)
    out_degree = loopless.sum(axis=1)
    degrees = [out_degree] if np.array_equal(A, A.T) else [in_degree, out_degree]
    measures = [
        *degrees,
        pagerank_by_power_iteration(A),
        brandes_betweenness(A),
        closeness_by_search(A),
        local_clustering(A + A.T),
    ]  # each (n,)
    orbits = orbits_by_equations(A + A.T)  # (n, 15)
    scaled = [log_scaled(measure) for measure in measures]
    scaled += [log_scaled(count, is_count=True) for count in orbits.T]
    return np.column_stack(scaled)[:, :dim]


USUAL = ("degree", "pagerank", "betweenness", "closeness", "clustering", "graphlets")
CHOICES = (*USUAL, "eigenvector")


@dataclass(frozen=True, kw_only=True)
class HandMadeFeatures(Method):
    """Centralities and graphlet counts, one to a dimension.

    Most of them span several powers of ten, so each is put on a logarithmic scale, and then divided
    by its standard deviation. The decoder is the distance. The features decide `dim`, so leave
    it out. `table(graph)` returns them by name, unscaled and from the weights as given.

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
        use = check_sequence("use", self.use, "['degree', 'pagerank']")
        for name in use:
            check_choice("each of use", name, CHOICES)
        object.__setattr__(self, "use", tuple(dict.fromkeys(use)))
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
            n_features = self.table(Graph(1 - np.eye(3), directed=graph.directed)).shape[1]
            if self.dim != n_features:
                raise ValueError(f"dim must be {n_features}, the number of features, or None")
        scaled = [
            log_scaled(feature.to_numpy(float), is_count=str(name).startswith("orbit_"))
            for name, feature in self.table(graph).items()
        ]
        return self._result(graph, np.column_stack(scaled), decoder="distance")

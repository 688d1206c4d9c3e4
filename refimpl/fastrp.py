"""FastRP (Chen, Sultan, Tian, Chen and Skiena, 2019), and the variant in Neo4j."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse as sp

from refimpl.core import Embedding, Graph, GraphLike, Method
from refimpl.core.arrays import Array
from refimpl.core.checks import check_choice, check_number, check_sequence
from refimpl.core.progress import progress_bar
from refimpl.core.sparse import with_ways_back
from refimpl.fast.fastrp import add_rows, average_neighbours, standardise_columns
from refimpl.fast.runtime.memory import aligned_zeros

FEWEST_ENTRIES = 8  # in a row of the default projection
_FAINTEST = 1e-12  # of a degree's factor, as a share of the largest: its square fits a float32


def sparse_projection(n: int, dim: int, entries: int, rng: np.random.Generator) -> sp.csr_array:
    """Return a random n x dim matrix whose rows have length 1 and `entries` non-zeros each.

    The columns are cut into `entries` runs. A row gets one entry in each, of a random sign.
    """
    edges = (np.arange(entries + 1) * dim // entries).astype(np.int32)
    draws = rng.random((n, entries), np.float32) * np.diff(edges).astype(np.float32)
    columns = edges[:-1] + draws.astype(np.int32)
    values = (2 * rng.integers(2, size=n * entries, dtype=np.int8) - 1) * np.float32(entries**-0.5)
    starts = np.arange(n + 1, dtype=sp.get_index_dtype(maxval=n * entries)) * entries
    return sp.csr_array((values, columns.ravel(), starts), shape=(n, dim))


def degree_factors(A: sp.csr_array, power: float) -> Array:
    """Return each degree to this power, scaled so that the largest is 1. No edge counts as 1."""
    degrees = A @ np.ones(A.shape[0])
    logs = power * np.log(np.where(degrees > 0, degrees, 1))
    return np.exp(np.clip(logs - logs[degrees > 0].max(), np.log(_FAINTEST), 0)).astype(np.float32)


def projected_powers(A: sp.csr_array, R: Array | sp.csr_array, steps: int) -> Iterator[Array]:
    """Yield P R, P^2 R, ..., each from the one before. Two tables take turns to hold them."""
    tables = [aligned_zeros(*R.shape) for _ in range(min(steps, 2))]
    for step in range(steps):
        yield (R := average_neighbours(A, R, out=tables[step % 2]))


def usual_weights(graph: Graph) -> tuple[float, ...]:
    """Return 1/4, 1, 2, 2, and more twos the sparser the graph, where a step reaches few nodes."""
    mean_degree = graph.adjacency.nnz / (graph.n_nodes - len(graph.isolated))
    return (0.25, 1.0) + (2.0,) * (int(np.clip(round(48 / mean_degree), 4, 12)) - 2)


class Tuned(NamedTuple):
    """The method with the best weights, and the score of all weights tried, best first."""

    method: "FastRP"
    scores: pd.Series


@dataclass(frozen=True, kw_only=True)
class FastRP(Method):
    """Random vectors, averaged over neighbours a few times. Nothing is trained.

    The result is a weighted sum of P R, P^2 R, ..., where R is random. The usual width is 256, and
    `score` is the cosine. On a directed graph a node averages the nodes that it points to, and a
    dead end those that point to it. `FastRP.paper()` and `FastRP.neo4j()` have other defaults.

    Args:
        weights: The weight of one step, of two steps, and so on. The default is (1/4, 1, 2, 2).
            Below a mean degree of 11 it goes on with twos, to at most 12 steps, unless
            `feature_share` is 1.
        self_weight: The weight of a node's own row of R.
        degree_power: Each row of R is scaled by the node's degree to this power. Below 0, hubs
            count for less.
        sparsity: One entry of R in this many is not zero, and at least one in each row. The
            default is the root of the number of nodes, but with at least eight in each row.
        normalise: Scale the rows of each power to length 1 before adding them up.
        standardise: At the end, give each column mean 0 and variance 1. That depends on the whole
            graph, so vectors from different graphs are then no longer comparable.
        feature_share: This share of R's columns, the last, is a projection of the nodes' features.
            At 1, the vectors of different graphs with the same features and seed are comparable,
            so new nodes can be embedded. With `self_weight`, an isolated node gets a vector too.

    >>> from refimpl import datasets
    >>> FastRP(dim=8).embed(datasets.load("karate"))
    Embedding(34 nodes, dim 8, cosine decoder, by FastRP)
    """

    weights: Sequence[float] | None = None
    self_weight: float = 0.0
    degree_power: float = 0.0
    sparsity: float | None = None
    normalise: bool = True
    standardise: bool = False
    feature_share: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("self_weight", self.self_weight, low=-1e6, high=1e6, closed=True)
        if self.weights is not None:
            object.__setattr__(
                self, "weights", check_sequence("weights", self.weights, "[0, 1, 1]")
            )
            for weight in self.weights:
                check_number("each of weights", weight, low=-1e6, high=1e6, closed=True)
            if not any(self.weights) and not self.self_weight:
                raise ValueError("weights must be not all zero, unless there is a self_weight")
        check_number("degree_power", self.degree_power, low=-2, high=2, closed=True)
        if self.sparsity is not None:
            check_number("sparsity", self.sparsity, low=1, closed=True)
        check_choice("normalise", self.normalise, (True, False))
        check_choice("standardise", self.standardise, (True, False))
        check_number("feature_share", self.feature_share, high=1, closed=True)

    @classmethod
    def paper(cls, **changes: Any) -> "FastRP":
        """Return the settings that the authors tuned on BlogCatalog."""
        settings = cls(dim=512, weights=(0, 0, 1, 6.67), degree_power=-0.64, standardise=True)
        return settings.replace(**changes)

    @classmethod
    def neo4j(cls, **changes: Any) -> "FastRP":
        """Return the defaults of Neo4j's Graph Data Science library."""
        return cls(weights=(0, 1, 1), sparsity=3).replace(**changes)

    def projection(self, graph: GraphLike) -> Array | sp.csr_array:
        """Return R: the random rows, and any projected features, scaled by degree."""
        graph = self._accept(graph)
        n, dim, rng = graph.n_nodes, self._width(usual=256), np.random.default_rng(self.seed)
        factors = np.ones(n, np.float32)
        if self.degree_power != 0:
            factors = degree_factors(self._adjacency(graph), self.degree_power)
        from_features = max(round(self.feature_share * dim), self.feature_share > 0)
        if from_features == 0:
            R = self._random(n, dim, rng)
            R.data *= np.repeat(factors, R.nnz // n)
            return R
        if graph.features is None:
            raise ValueError("feature_share needs a graph with features; see graph.replace")
        mixer = self._random(graph.features.shape[1], from_features, rng)
        parts = [graph.features @ mixer.toarray()]
        if from_features < dim:
            parts.insert(0, self._random(n, dim - from_features, rng).toarray())
        return np.hstack(parts) * factors[:, None]

    def tune(
        self,
        graph: GraphLike,
        judge: Callable[[Embedding], float],
        candidates: Iterable[Sequence[float]] | None = None,
    ) -> Tuned:
        """Find the `weights` that `judge` scores highest. The powers are computed once, and kept.

        Args:
            graph: The training graph.
            judge: Scores an embedding on validation data, and never on the test data.
            candidates: The weights to try. The default is the present ones and 15 others, which
                begin at one of the first three steps and then fall, stay level or rise.
        """
        graph = self._accept(graph)
        if candidates is None:
            candidates = [self._weights(graph)] + [
                [ratio ** (step - first) * (step >= first) for step in range(4)]
                for first, ratio in product(range(3), (0.1, 0.5, 1.0, 2.0, 7.0))
            ]
        methods = list(dict.fromkeys(self.replace(weights=weights) for weights in candidates))
        if not methods:
            raise ValueError("candidates must hold at least one list of weights")
        tried = [method._weights(graph) for method in methods]
        kept = [None if N is None else N.copy() for N in self._terms(graph, max(map(len, tried)))]
        scores = np.array([float(judge(method._combine(graph, kept))) for method in methods])
        if np.isnan(scores).any():
            raise ValueError(f"judge gave NaN for the weights {tried[scores.argmax()]}")
        ranking = pd.Series(
            scores, pd.Index(tried, tupleize_cols=False, name="weights"), name="score"
        )
        return Tuned(methods[scores.argmax()], ranking.sort_values(ascending=False, kind="stable"))

    def _embed(self, graph: Graph) -> Embedding:
        weights = self._weights(graph)
        return self.replace(weights=weights)._combine(graph, self._terms(graph, len(weights)))

    def _weights(self, graph: Graph) -> Sequence[float]:
        return self.weights or usual_weights(graph)[: 4 if self.feature_share == 1 else None]

    def _adjacency(self, graph: Graph) -> sp.csr_array:
        return with_ways_back(graph.adjacency) if graph.directed else graph.adjacency

    def _random(self, n: int, dim: int, rng: np.random.Generator) -> sp.csr_array:
        entries = (
            max(FEWEST_ENTRIES, dim / n**0.5) if self.sparsity is None else dim / self.sparsity
        )
        return sparse_projection(n, dim, int(np.clip(round(entries), 1, dim)), rng)

    def _terms(self, graph: Graph, steps: int) -> Iterator[Array | None]:
        """Yield R, if it has a weight, and then its powers."""
        R = self.projection(graph)
        yield (R.toarray() if isinstance(R, sp.csr_array) else R) if self.self_weight else None
        powers = projected_powers(self._adjacency(graph), R, steps)
        del R  # the powers let go of it after their first step
        yield from powers

    def _combine(self, graph: Graph, terms: Iterable[Array | None]) -> Embedding:
        Y = self._weighted_sum(graph, terms)
        suspects = np.flatnonzero(Y[:, 0] == 0)
        cancelled = suspects[~Y[suspects].any(axis=1) & graph.linked[suspects]]
        if len(cancelled):  # with very few columns, random signs can add up to nothing
            Y[cancelled] = sp.csr_array(self.projection(graph))[cancelled].toarray()
        if self.standardise:
            standardise_columns(Y, graph.linked)
        from_features = self.feature_share > 0 and self.self_weight != 0
        return self._result(graph, Y, decoder="cosine", from_features=from_features)

    def _weighted_sum(self, graph: Graph, terms: Iterable[Array | None]) -> Array:
        Y = aligned_zeros(graph.n_nodes, self._width(usual=256))
        weights = self.self_weight, *self._weights(graph)
        with progress_bar(len(weights), "averaging") as bar:
            for N, weight in zip(terms, weights, strict=False):
                if N is not None and weight != 0:
                    add_rows(Y, N, weight, unit=self.normalise)
                bar.update()
        return Y

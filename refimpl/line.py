"""LINE (Tang, Qu, Wang, Zhang, Yan and Mei, 2015)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp

from refimpl.core import Embedding, Graph
from refimpl.core.arrays import Array
from refimpl.core.blocks import column_blocks
from refimpl.core.checks import check_choice, check_integer
from refimpl.core.decoders import unit_rows
from refimpl.core.method import undirected
from refimpl.core.progress import one_bar
from refimpl.core.sparse import with_ways_back
from refimpl.fast.runtime.compile import kernel
from refimpl.fast.runtime.parallel import run_chunks
from refimpl.fast.runtime.random import draw_uniform, new_key, open_stream
from refimpl.fast.walks.alias import alias_draw, alias_table
from refimpl.walk.fans import FanTiling
from refimpl.walk.learner import MOST_NEGATIVES, PairLearner
from refimpl.walk.objectives import negative_sampling
from refimpl.walk.steps import PADDING, Roads, lay_roads, plain_step
from refimpl.walk.trainer import summed_curves, train_skipgram

EDGES_PER_SOURCE = 4  # drawn together, so that the source's vector is fetched once for all
FEWEST_DRAWS = 100  # that a node can expect, however light its edges
_FANS_PER_BLOCK = 2**18
_FANS_PER_CHUNK = 2**14


def usual_samples(graph: Graph) -> int:
    """Return the number of edges that each order draws by default."""
    return 1000 * (graph.n_nodes - len(graph.isolated)) + 30 * graph.adjacency.nnz


def source_shares(A: sp.csr_array, samples: int) -> Array:
    """Return each node's chance of being a drawn edge's source: its share of all the weight.

    A node that would hardly ever be drawn is lifted to `FEWEST_DRAWS`, or to a tenth of the mean.
    """
    shares = A.sum(axis=1) / A.sum()
    floor = min(FEWEST_DRAWS / samples, 0.1 / np.count_nonzero(shares))
    shares = np.maximum(shares, floor * (shares > 0))
    return shares / shares.sum()


@kernel
def draw_edges(
    start: int, stop: int, fans: Array, keep: Array, alias: Array, roads: Roads, key: int
) -> None:
    """Fill each row of `fans` with a drawn source, and the targets of edges drawn from it."""
    for fan in range(start, stop):
        state, uniform = draw_uniform(open_stream(key, fan))
        fans[fan, 0] = source = alias_draw(keep, alias, 0, len(keep), uniform)
        for column in range(1, fans.shape[1]):
            state, edge = plain_step(roads, source, state)  # by the source's own alias table
            fans[fan, column] = roads.indices[edge]


def sample_edges(A: sp.csr_array, samples: int, rng: np.random.Generator) -> Iterator[Array]:
    """Draw edges in proportion to their weights. Yield blocks of rows (source, target, ...)."""
    arguments = *alias_table(source_shares(A, samples)), lay_roads(A, directed=True)
    for done in range(0, samples, _FANS_PER_BLOCK * EDGES_PER_SOURCE):
        wanted = min(samples - done, _FANS_PER_BLOCK * EDGES_PER_SOURCE)
        fans = np.empty((-(-wanted // EDGES_PER_SOURCE), 1 + EDGES_PER_SOURCE), np.int32)
        run_chunks(draw_edges, len(fans), _FANS_PER_CHUNK, fans, *arguments, new_key(rng))
        fans[-1, 2 + (wanted - 1) % EDGES_PER_SOURCE :] = PADDING
        yield fans


@dataclass(frozen=True, kw_only=True)
class LINE(PairLearner):
    """Vectors trained on edges drawn by weight, to keep first- and second-order proximity.

    The usual width is 128. With both orders, each gets half of the columns, scaled to length 1,
    and `embedding.block(1)` is the first order alone. `score` then adds the first order's
    cosine to the product of the second order's vector and context.

    Args:
        order: 1 scores an edge as y_i . y_j and ignores direction. 2 scores it as y_i . c_j, with
            a table of context vectors. "both" trains the two apart and joins them.
        samples: The number of edges that each order draws. The default is 1,000 for each node
            and 30 for each arc; an undirected edge is two arcs.
        negatives: The number of noise nodes that each edge is contrasted with.

    >>> from refimpl import datasets
    >>> LINE(dim=8, order=2).embed(datasets.load("karate"))
    Embedding(34 nodes, dim 8, context decoder, by LINE)
    """

    order: int | str = "both"
    samples: int | None = None
    negatives: int = 5

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("order", self.order, (1, 2, "both"))
        check_integer("negatives", self.negatives, low=1, high=MOST_NEGATIVES)
        if self.samples is not None:
            check_integer("samples", self.samples, low=1)

    def _blocks(self) -> Sequence[int]:
        return (1, 2) if self.order == "both" else (int(self.order),)

    def _for_summary(self, graph: Graph, share: float) -> Self:
        return self.replace(samples=max(1, round(share * (self.samples or usual_samples(graph)))))

    def _embed(self, graph: Graph, start: Embedding | None = None) -> Embedding:
        if self.order == 1:
            graph = undirected(graph, "first-order LINE")
        rng, orders, curves = np.random.default_rng(self.seed), self._blocks(), []
        vectors, context = self._first_tables(graph, start, rng)
        samples = int(self.samples or usual_samples(graph))
        with one_bar("training", [samples] * len(orders)):
            for order, columns in zip(
                orders, column_blocks(vectors.shape[1], len(orders)), strict=True
            ):
                A = graph.undirected().adjacency if order == 1 else graph.adjacency
                objective = negative_sampling(A.sum(axis=0) + A.sum(axis=1), self.negatives)
                vectors[:, columns], context[:, columns], losses = train_skipgram(
                    sample_edges(with_ways_back(A) if graph.directed else A, samples, rng),
                    FanTiling(objective, EDGES_PER_SOURCE, one_table=order == 1),
                    vectors[:, columns],
                    context[:, columns],
                    n_positions=-(-samples // EDGES_PER_SOURCE),
                    epochs=1,
                    learning_rate=self.learning_rate,
                    rng=rng,
                )
                curves.append(losses)
                if self.order == "both":
                    vectors[:, columns] = unit_rows(vectors[:, columns])
                if order == 1:
                    context[:, columns] = vectors[:, columns]
        decoder, losses = "dot" if self.order == 1 else "context", summed_curves(curves)
        return self._result(graph, vectors, context=context, losses=losses, decoder=decoder)

"""Learn from the past, and be judged on the future."""

import numpy as np
import pandas as pd

from refimpl.core import as_graph
from refimpl.core.arrays import Array
from refimpl.core.checks import check_integer, check_number, check_seed
from refimpl.core.convert import edge_columns
from refimpl.evaluation.pairs import NonEdges, edge_pairs
from refimpl.evaluation.splits import EdgeSplit, pair_table
from refimpl.files import EdgeList


def split_by_time(
    edges: EdgeList | pd.DataFrame,
    *,
    time: str = "time",
    directed: bool | None = None,
    test: float = 0.2,
    validation: float = 0.0,
    negatives: int = 1,
    seed: int = 0,
) -> EdgeSplit:
    """Train on the earliest rows, and hide the pairs that first appear later.

    The training graph has the nodes and the weights of its own rows only. So a later edge with a
    new node is left out, and counted in `unseen`. Rows of equal time stay together, which makes the
    shares approximate. Non-edges are pairs that never appear.

    Args:
        edges: The result of `read_edges(path, time=...)`, or a DataFrame of edges.
        time: The DataFrame's column of numbers or dates.
        directed: Whether the DataFrame's rows are arcs.
        test: The share of the rows, counted from the latest, to test on.
        validation: The share before those, for choosing settings.
        negatives: The number of non-edges for each hidden edge.
        seed: Decides the non-edges.
    """
    check_number("test", test, high=1)
    check_number("validation", validation, high=1 - test, closed=True)
    check_integer("negatives", negatives, low=1)
    check_seed(seed)
    if isinstance(edges, pd.DataFrame):
        edges = _from_frame(edges, time, bool(directed))
    if not isinstance(edges, EdgeList) or edges.times is None:
        raise ValueError("a split by time needs a DataFrame, or read_edges(path, time=...)")
    if directed not in (None, edges.directed):
        raise ValueError("give directed to read_edges, when the rows are read")
    moments = pd.factorize(edges.times, sort=True)[0]
    past, before_test = (moments < _cut(moments, share) for share in (test + validation, test))
    if not past.any():
        raise ValueError("no row is earlier than the hidden ones; the times must differ")
    known = np.zeros(len(edges.nodes), bool)
    known[edges.sources[past]] = known[edges.targets[past]] = True
    whole, names = edges.graph(), edges.nodes[known]
    train, middle, last = (
        graph.subgraph(names) for graph in (edges.graph(past), edges.graph(before_test), whole)
    )
    hidden = [_added(edge_pairs(b), edge_pairs(a)) for a, b in ((middle, last), (train, middle))]
    for part, pairs, share in zip(("test", "validation"), hidden, (test, validation), strict=True):
        if share and len(pairs) == 0:
            raise ValueError(f"the {part} rows join no new pair of earlier nodes; raise {part}")
    rng = np.random.default_rng(seed)
    non_edges = NonEdges(last).draw(negatives * sum(map(len, hidden)), rng)
    rivals = np.split(non_edges, [negatives * len(hidden[0])])
    tables = [pair_table(train, *pairs, rng) for pairs in zip(hidden, rivals, strict=True)]
    return EdgeSplit(train, tables[0], tables[1], unseen=whole.n_edges - last.n_edges)


def _cut(moments: Array, share: float) -> int:
    """Return the first hidden moment: the one that comes nearest to hiding this share of rows."""
    from_there_on = np.cumsum(np.bincount(moments)[::-1])[::-1]
    return int(np.argmin(abs(from_there_on - share * len(moments))))


def _added(later: Array, earlier: Array) -> Array:
    return later[~np.isin(later @ [2**31, 1], earlier @ [2**31, 1])]


def _from_frame(frame: pd.DataFrame, time: str, directed: bool) -> EdgeList:
    if time not in frame:
        raise ValueError(f"there is no column {time!r}; the columns are {frame.columns.tolist()}")
    times, rest = pd.Index(frame[time]), frame.drop(columns=time)
    if times.dtype.kind not in "iufM" or times.hasnans:
        raise ValueError(
            f"column {time!r} must be full of numbers or dates; see pandas.to_datetime"
        )
    graph, (*ends, weight) = as_graph(rest, directed=directed), edge_columns(rest)
    sources, targets = (graph.rows(rest.iloc[:, end]) for end in ends)
    weights = None if weight is None else rest.iloc[:, weight].astype(float).fillna(1).to_numpy()
    return EdgeList(graph.nodes, sources, targets, weights, times, directed=directed)

"""Draw a graph as dots and lines."""

from collections.abc import Hashable, Mapping
from typing import Any

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import FancyArrowPatch

from refimpl.core import GraphLike, Names, as_graph
from refimpl.display.marks import dot_area, draw_nodes, write_names
from refimpl.display.style import GREY, axes_or_new

MOST_NODES_LAID_OUT = 3000
_MOST_ARROWS = 500
_MOST_FOR_DISTANCES = 300


def layout(graph: GraphLike, *, seed: int = 0) -> dict[Hashable, Any]:
    """Place the nodes on the page so that linked nodes lie close. Takes at most 3,000 nodes."""
    graph = as_graph(graph)
    if graph.n_nodes > MOST_NODES_LAID_OUT:
        raise ValueError(
            f"a layout takes at most {MOST_NODES_LAID_OUT:,} nodes, not {graph.n_nodes:,}; "
            "draw a subgraph, or embed the graph and call scatter"
        )
    plain = graph.undirected().unweighted().to_networkx()
    if graph.n_nodes <= _MOST_FOR_DISTANCES and nx.is_connected(plain):
        places = nx.spring_layout(plain, pos=nx.kamada_kawai_layout(plain), iterations=8, seed=seed)
    else:
        places = nx.spring_layout(plain, seed=seed)
    xy = np.array(list(places.values()))
    _, directions = np.linalg.eigh(xy.T @ xy)
    return dict(zip(places, xy @ directions[:, ::-1], strict=True))  # the long way runs across


def draw_graph(
    graph: GraphLike,
    *,
    positions: Mapping[Any, Any] | None = None,
    colour: Any = None,
    names: bool | Names = False,
    size: float | None = None,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Draw the nodes and edges. Heavier edges are thicker, and self-loops are not shown.

    Args:
        graph: The graph. A directed one gets arrows if it has at most 500 arcs.
        positions: Each name's (x, y). The default is `layout(graph)`.
        colour: A value for each node, by name or in row order, such as `graph.labels`.
        names: `True` to write every name, or the names to write.
        size: A dot's area in square points.
        legend: Whether to explain the colours.
        ax: Where to draw. The default is a new figure.
    """
    graph = as_graph(graph)
    positions = layout(graph) if positions is None else positions
    xy = np.array([positions[name] for name in graph.nodes], dtype=float)
    ax = axes_or_new(ax)
    size = size or dot_area(graph.n_nodes)
    edges = graph.edges()
    edges = edges[edges.source != edges.target]
    ends = xy[np.column_stack([graph.rows(edges.source), graph.rows(edges.target)])]
    widths = np.full(len(edges), np.clip(12 / (1 + len(edges)) ** 0.5, 0.3, 1.3))
    if graph.weighted:
        widths = 0.4 + 3 * (edges.weight / edges.weight.max()).to_numpy()
    if graph.directed and len(edges) <= _MOST_ARROWS:
        gap = size**0.5 / 2 + 1
        look: dict[str, Any] = {"arrowstyle": "-|>", "mutation_scale": 11, "color": "#888888"}
        for (tail, head), width in zip(ends, widths, strict=True):
            ax.add_patch(FancyArrowPatch(tail, head, shrinkA=gap, shrinkB=gap, lw=width, **look))
    else:
        ax.add_collection(LineCollection(list(ends), colors=GREY, linewidths=widths, zorder=1))
    draw_nodes(ax, graph.nodes, xy, colour, size, legend)
    write_names(ax, graph.nodes, xy, names, size)
    ax.margins(0.1)
    ax.set_aspect("equal", adjustable="datalim")
    ax.set_axis_off()
    return ax

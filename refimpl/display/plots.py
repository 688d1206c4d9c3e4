"""Pictures of embeddings, matrices and results."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE

from refimpl.core import Embedding, Names
from refimpl.core.checks import check_choice
from refimpl.core.node_data import join_values
from refimpl.display import style
from refimpl.display.marks import dot_area, draw_nodes, write_names
from refimpl.fast.runtime.blas import safe_openmp

_MOST_NUMBERS_WRITTEN = 15  # rows or columns
_FEWEST_FOR_THREADS = 2000  # nodes: on a busy machine, threads that wait for each other crawl


def project(embedding: Embedding, method: str = "pca", *, seed: int = 0) -> pd.DataFrame:
    """Return two coordinates, x and y, for each node that is not isolated.

    "pca" keeps the two directions of greatest spread, and leaves one or two dimensions as they are.
    "tsne" keeps each node's nearest neighbours near, and little else.
    """
    check_choice("method", method, ("pca", "tsne"))
    shown = embedding.linked
    if shown.sum() < 2:
        raise ValueError("a picture needs at least two nodes that are not isolated")
    if method == "tsne":
        perplexity = min(30, (shown.sum() - 1) / 3)
        first = "pca" if embedding.dim > 1 else "random"
        model = TSNE(perplexity=perplexity, init=first, random_state=seed)
        with safe_openmp(alone=shown.sum() < _FEWEST_FOR_THREADS):
            xy = model.fit_transform(embedding.points()[shown])
    elif embedding.dim <= 2:
        xy = np.pad(embedding.vectors[shown], [(0, 0), (0, 2 - embedding.dim)])
    else:
        xy = PCA(2, random_state=seed).fit_transform(embedding.points()[shown])
    return pd.DataFrame(xy, index=embedding.nodes[shown], columns=["x", "y"])


def scatter(
    embedding: Embedding,
    *,
    method: str = "pca",
    colour: Any = None,
    names: bool | Names = False,
    legend: bool = True,
    seed: int = 0,
    ax: Axes | None = None,
) -> Axes:
    """Draw `project(embedding, method)`. The other settings are those of `draw_graph`."""
    points = project(embedding, method, seed=seed)
    ax = style.axes_or_new(ax)
    if colour is not None:
        colour = join_values(embedding.nodes, colour, "colours").iloc[embedding.rows(points.index)]
    size = dot_area(len(points))
    draw_nodes(ax, points.index, points.to_numpy(), colour, size, legend)
    write_names(ax, points.index, points.to_numpy(), names, size)
    ax.margins(0.08)
    ax.set_aspect("equal", adjustable="datalim")
    if embedding.dim > 2 or method == "tsne":  # the coordinates mean nothing
        ax.set(xticks=[], yticks=[])
    return ax


def loss_curves(embeddings: Embedding | Mapping[str, Embedding], *, ax: Axes | None = None) -> Axes:
    """Plot the loss of one embedding, or of several by name, as training went on."""
    named = {"": embeddings} if isinstance(embeddings, Embedding) else embeddings
    for embedding in named.values():
        if len(embedding.losses) == 0:
            raise ValueError(f"{embedding} has no losses, because nothing was trained")
    ax = style.axes_or_new(ax)
    lines = []
    for embedding in named.values():
        middles = (np.arange(len(embedding.losses)) + 0.5) / len(embedding.losses)
        lines += ax.plot(middles, embedding.losses)
    ax.set(xlabel="share of the training done", ylabel="loss", xlim=(0, 1))
    if not isinstance(embeddings, Embedding):
        style.legend(ax, lines, list(named))
    return ax


def matrix(values: Any, *, digits: int = 2, ax: Axes | None = None, **shading: Any) -> Axes:
    """Shade a dense matrix or a DataFrame. A small one gets its numbers and names written out.

    `shading` goes to Matplotlib's `imshow`: `vmin`, `vmax` and `cmap`, for example.
    """
    table = pd.DataFrame(values)
    ax = style.axes_or_new(ax)
    numbers = table.to_numpy(dtype=float)
    if numbers.min() < 0 and not shading:
        shading = {"cmap": "RdBu", "vmin": -abs(numbers).max(), "vmax": abs(numbers).max()}
    image = ax.imshow(numbers, interpolation="nearest", **shading)
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set(visible=True, color=style.GREY)
    if max(table.shape) <= _MOST_NUMBERS_WRITTEN:
        ax.set_xticks(range(table.shape[1]), list(map(str, table.columns)), parse_math=False)
        ax.set_yticks(range(table.shape[0]), list(map(str, table.index)), parse_math=False)
        ax.tick_params(length=0)
        dark = image.to_rgba(numbers)[..., :3].mean(axis=-1) < 0.5
        for (row, column), number in np.ndenumerate(numbers):
            ink = "white" if dark[row, column] else style.INK
            text = f"{round(number, digits) + 0:g}"
            ax.text(column, row, text, ha="center", va="center", color=ink, fontsize=8)
    return ax


def spread(results: Mapping[str, pd.DataFrame], column: str, *, ax: Axes | None = None) -> Axes:
    """Compare results on one measure: a dot for each split or seed, and a bar at the mean."""
    ax = style.axes_or_new(ax)
    for row, table in enumerate(results.values()):
        ax.plot(table[column], [row] * len(table), "o", color=style.COLOURS[0], alpha=0.45, mew=0)
        ax.plot(table[column].mean(), row, "|", color=style.INK, markersize=15, mew=1.8)
    ax.set_yticks(range(len(results)), list(map(str, results)), parse_math=False)
    ax.set_ylim(len(results) - 0.5, -0.5)
    ax.set_xlabel(column, parse_math=False)
    ax.grid(axis="y", color="#EEEEEE")
    return ax

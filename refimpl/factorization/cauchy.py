"""Cauchy graph embedding (Luo, Ding, Nie and Huang, 2011)."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from refimpl.core.arrays import Array
from refimpl.core.checks import check_choice, check_integer, check_number
from refimpl.core.sparse import with_entries
from refimpl.factorization.descent import descend
from refimpl.factorization.eigenmaps import smoothest_vectors
from refimpl.factorization.laplacian import Laplacian
from refimpl.factorization.spectral import LaplacianMethod
from refimpl.fast.linalg.edgewise import edge_gaps
from refimpl.fast.linalg.operators import sparse_product
from refimpl.fast.linalg.tall import combine, inner


def cauchy_loss(A: sp.csr_array, Y: Array, sigma: float) -> tuple[float, Array]:
    """Return the sum over edges of A_ij sigma^2 r^2 / (sigma^2 + r^2), and its gradient.

    Here r is the edge's length. A short edge costs about r^2, and none costs over sigma^2.
    """
    squares = edge_gaps(A, Y)
    slack = 1 / (1 + squares / sigma**2)
    springs = with_entries(A, A.data * slack**2)  # a stretched edge hardly pulls
    gradient = 2 * (springs.sum(axis=1)[:, None] * Y - sparse_product(springs)(Y))
    return float((A.data * squares) @ slack / 2), gradient


def nearest_allowed(Y: Array, masses: Array) -> Array:
    """Centre and straighten Y, as little as it takes to make Y^T M 1 = 0 and Y^T M Y = I."""
    Y = Y - masses @ Y / masses.sum()
    squares, axes = np.linalg.eigh(inner(Y, masses[:, None] * Y))
    return combine(Y, axes / np.sqrt(squares) @ axes.T, Y)


def cauchy_descent(
    L: Laplacian, masses: Array, Y: Array, sigma: float, epochs: int
) -> tuple[Array, Array]:
    """Lower the loss from Y, within the constraints. Return the vectors and the losses."""
    step_sizes = 1 / (4 * (L.degrees / masses).max() * masses[:, None])

    def evaluate(Y: Array) -> tuple[float, Array]:
        loss, gradient = cauchy_loss(L.A, Y, sigma)
        if L.tau:  # the faint edges keep a squared penalty, whose sum over all pairs is simple
            centred = Y - Y.mean(axis=0)
            loss += L.tau * np.vdot(centred, centred)
            gradient += 2 * L.tau * centred
        return loss, gradient * step_sizes

    start = nearest_allowed(Y, masses)
    return descend(evaluate, lambda Y, step: nearest_allowed(Y + step, masses), start, epochs)


@dataclass(frozen=True, kw_only=True)
class Cauchy(LaplacianMethod):
    """Laplacian eigenmaps with a bounded penalty, which lets a few edges go to keep the rest short.

    It starts from the eigenmap and descends. The paper's objective, the sum over edges of
    A_ij / (r^2 + sigma^2), rises as `losses` falls. It has the settings of `LaplacianMethod` too.

    Args:
        sigma: The length beyond which an edge stops pulling, as a multiple of the root mean square
            length of the edges at the start. As it grows, the result tends to the eigenmap.
        epochs: The most steps to take. The default is few, because the loss is least when the graph
            snaps into a few pieces and each collapses to a point.
        normalised: Keep Y^T D Y = I, as eigenmaps do. With `False` it is Y^T Y = I, under which the
            columns tend to settle on a graph's fringes and small components.
    """

    sigma: float = 1.0
    epochs: int = 5
    normalised: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("sigma", self.sigma, low=1e-6, high=1e12, closed=True)
        check_integer("epochs", self.epochs, low=1)
        check_choice("normalised", self.normalised, (True, False))

    def _place(self, L: Laplacian, dim: int) -> tuple[Array, Array]:
        masses = L.degrees if self.normalised else np.ones(L.n)
        start = smoothest_vectors(L, masses, dim, self.seed)
        typical = np.average(edge_gaps(L.A, start), weights=L.A.data) + 1e-12 / masses.sum()
        return cauchy_descent(L, masses, start, self.sigma * np.sqrt(typical), self.epochs)

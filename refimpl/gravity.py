"""Gravity-inspired graph autoencoders (Salha, Limnios, Hennequin, Tran and Vazirgiannis, 2019)."""

from dataclasses import dataclass
from typing import Any

# refimpl.deep comes first, because it explains how to install PyTorch.
from refimpl.deep import GAE, PairDecoder  # isort: skip

import scipy.sparse as sp
import torch
from torch import Tensor
from torch.nn.functional import normalize, pad

from refimpl.core import Graph
from refimpl.core.arrays import Array
from refimpl.core.checks import check_choice, check_number
from refimpl.core.decoders import unit_rows
from refimpl.deep.decoders import softplus_and_slope
from refimpl.deep.layers import outward_propagation


class Gravity(PairDecoder):
    """The log-odds of i to j are `m_j - lambda log(|z_i - z_j|^2 + epsilon)`.

    A row of Z is a position z and then m, the logarithm of a mass. Only the target's mass counts.
    With `normalise`, positions are first scaled to length 1.
    """

    def __init__(
        self, distance_weight: float = 1.0, epsilon: float = 0.01, *, normalise: bool = False
    ) -> None:
        super().__init__()
        self.distance_weight, self.epsilon, self.normalise = distance_weight, epsilon, normalise

    def positions(self, Z: Tensor) -> Tensor:
        """Return all columns but the mass."""
        return normalize(Z[..., :-1], dim=-1) if self.normalise else Z[..., :-1]

    def forward(self, sources: Tensor, targets: Tensor) -> Tensor:
        squares = (self.positions(sources) - self.positions(targets)).square().sum(-1)
        return targets[..., -1] - self.distance_weight * torch.log(squares + self.epsilon)

    def tile_loss(self, sources: Tensor, targets: Tensor) -> tuple[Tensor, ...]:
        return self._by_hand(sources, targets, mirrored=False)

    def mirrored_loss(self, sources: Tensor, targets: Tensor) -> tuple[Tensor, ...]:
        return self._by_hand(sources, targets, mirrored=True)

    @torch.no_grad()
    def _by_hand(self, sources: Tensor, targets: Tensor, *, mirrored: bool) -> tuple[Tensor, ...]:
        """Work out the gradients without autograd. A pair and its reverse share one distance."""
        a, b = self.positions(sources), self.positions(targets)
        left = torch.column_stack([a, a.new_ones(len(a)), a.square().sum(1) + self.epsilon])
        right = torch.column_stack([-2 * b, b.square().sum(1), b.new_ones(len(b))])
        squares = (left @ right.T).clamp_(min=self.epsilon)  # the clamp is against rounding
        logs = squares.log()

        def drawn_by(masses: Tensor) -> tuple[Tensor, Tensor]:
            return softplus_and_slope(masses.contiguous().sub(logs, alpha=self.distance_weight))

        loss, chances = drawn_by(targets[:, -1])  # the chances are also d loss / d log-odds
        by_source_mass, by_target_mass = a.new_zeros(len(a)), chances.sum(0)
        if mirrored:
            more, back = drawn_by(sources[:, -1:])
            loss, by_source_mass, chances = loss + more, back.sum(1), chances.add_(back)
        springs = chances.div_(squares)
        by_sources = self._pull(sources, a, springs @ pad(b, (0, 1), value=1)), by_source_mass
        by_targets = self._pull(targets, b, (left[:, :-1].T @ springs).T), by_target_mass
        return loss, torch.column_stack(by_sources), torch.column_stack(by_targets)

    def _pull(self, rows: Tensor, places: Tensor, sums: Tensor) -> Tensor:
        """Return the gradient by positions, given the springs' sums of the other ends, and of 1."""
        pull = 2 * self.distance_weight * (sums[:, :-1] - sums[:, -1:] * places)
        if self.normalise:  # only the part along the sphere counts, and less for a long row
            along = pull - (pull * places).sum(1, keepdim=True) * places
            pull = along / rows[:, :-1].norm(dim=1, keepdim=True).clamp(min=1e-12)
        return pull


@dataclass(frozen=True, kw_only=True)
class GravityAE(GAE):
    """A GAE for directed graphs, in which a node draws arcs by its mass and its nearness.

    It has the settings of `GAE` as well. The vectors are the positions, usually 32 wide, and
    `extras["mass"]` holds the logarithms of the masses. `score` is the decoder of training.

    Args:
        learning_rate: Ten times that of `GAE`, as in the paper.
        distance_weight: The paper's lambda: how much nearness counts beside mass.
        epsilon: Is added to each squared distance, so that its logarithm is finite.
        normalise: Scale the positions to length 1.
    """

    learning_rate: float = 0.1
    distance_weight: float = 1.0
    epsilon: float = 0.01
    normalise: bool = False

    _usual_dim = 32
    _spare_columns = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("distance_weight", self.distance_weight, high=1e6)
        check_number("epsilon", self.epsilon, low=1e-6, high=1e6, closed=True)
        check_choice("normalise", self.normalise, (True, False))

    def _decoder(self) -> PairDecoder:
        return Gravity(self.distance_weight, self.epsilon, normalise=self.normalise)

    def _propagation(self, graph: Graph) -> sp.csr_array:
        return outward_propagation(graph.adjacency)

    def _parts(self, Z: Array) -> dict[str, Any]:
        positions = unit_rows(Z[:, :-1]) if self.normalise else Z[:, :-1]
        return {"vectors": positions, "extras": {"mass": Z[:, -1]}, "decoder": "gravity"}


@dataclass(frozen=True, kw_only=True)
class GravityVAE(GravityAE):
    """The variational form of `GravityAE`. Positions and masses are the means."""

    _variational = True

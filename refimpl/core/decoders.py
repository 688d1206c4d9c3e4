"""Decoders: the rules that turn two vectors into a score. Higher means a likelier edge."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from refimpl.core.arrays import Array
from refimpl.core.checks import check_number

if TYPE_CHECKING:
    from refimpl.core.embedding import Embedding


def unit_rows(vectors: Array) -> Array:
    """Scale each row to length 1. A zero row stays zero."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=np.float64))[:, None]
    return np.divide(vectors, lengths, out=np.zeros_like(vectors), where=lengths > 0)


class Decoder(ABC):
    """A score written as a dot product, `left[i] @ right[j]`.

    In that form one matrix product scores a whole block of pairs.
    """

    is_distance: ClassVar[bool] = False
    is_symmetric: ClassVar[bool] = True
    is_product: ClassVar[bool] = True  # otherwise `finish` makes scores of the products
    needs_context: ClassVar[bool] = False

    @abstractmethod
    def factors(self, vectors: Array, context: Array | None) -> tuple[Array, Array]:
        """Return `left` and `right`, each with one row for each node."""

    def check(self, embedding: "Embedding") -> None:
        """Refuse an embedding that lacks something that this decoder needs."""
        if self.needs_context and embedding.context is None:
            raise ValueError(f"the decoder {embedding.decoder!r} needs a context table")

    def finish(self, products: Array, targets: Array | slice, embedding: "Embedding") -> Array:
        """Turn products into scores. The last axis runs over the rows `targets`."""
        return products


class Dot(Decoder):
    """The score is y_i . y_j."""

    def factors(self, vectors: Array, context: Array | None) -> tuple[Array, Array]:
        return vectors, vectors


class Cosine(Decoder):
    """The score is the cosine of the angle between y_i and y_j."""

    def factors(self, vectors: Array, context: Array | None) -> tuple[Array, Array]:
        unit = unit_rows(vectors)
        return unit, unit


class Distance(Decoder):
    """The score is minus the squared distance, 2 y_i . y_j - |y_i|^2 - |y_j|^2."""

    is_distance = True

    def factors(self, vectors: Array, context: Array | None) -> tuple[Array, Array]:
        y = vectors - vectors.mean(axis=0, dtype=np.float64)  # float64: the terms nearly cancel
        square, one = (y * y).sum(axis=1), np.ones(len(y))
        # The large terms come first, so that a search can rule a pair out early.
        return np.column_stack([-square, one, 2 * y]), np.column_stack([one, -square, y])


class Context(Decoder):
    """The score is y_i . c_j, where c is a second table. It need not be symmetric."""

    is_symmetric = False
    needs_context = True

    def factors(self, vectors: Array, context: Array | None) -> tuple[Array, Array]:
        assert context is not None
        return vectors, context


class Mutual(Decoder):
    """The score is the mean of y_i . c_j and y_j . c_i."""

    needs_context = True

    def factors(self, vectors: Array, context: Array | None) -> tuple[Array, Array]:
        assert context is not None
        return np.hstack([vectors, context]) / 2, np.hstack([context, vectors])


class SourceTarget(Decoder):
    """The score is the first half of y_i times the second half of y_j. It need not be symmetric."""

    is_symmetric = False

    def factors(self, vectors: Array, context: Array | None) -> tuple[Array, Array]:
        sources, targets = np.hsplit(vectors, 2)
        return sources, targets

    def check(self, embedding: "Embedding") -> None:
        if embedding.dim % 2:
            raise ValueError(f"the decoder 'source_target' needs an even dim, not {embedding.dim}")


class Gravity(Distance):
    """The score is j's mass, minus lambda times the logarithm of the squared distance + epsilon."""

    is_symmetric = is_product = False

    def check(self, embedding: "Embedding") -> None:
        if "mass" not in embedding.extras:
            raise ValueError("the decoder 'gravity' needs extras['mass']")
        for name in "distance_weight", "epsilon":
            check_number(f"settings[{name!r}]", embedding.settings.get(name))

    def finish(self, products: Array, targets: Array | slice, embedding: "Embedding") -> Array:
        logs = np.log(np.maximum(-products, 0) + embedding.settings["epsilon"])
        return embedding.extras["mass"][targets] - embedding.settings["distance_weight"] * logs


# The keys are written into saved files, so they never change.
DECODERS: dict[str, Decoder] = {
    "dot": Dot(),
    "cosine": Cosine(),
    "distance": Distance(),
    "context": Context(),
    "mutual": Mutual(),
    "source_target": SourceTarget(),
    "gravity": Gravity(),
}

"""Turn a plain function of an adjacency matrix into a `Method`."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from refimpl.core.arrays import Array, dense, to_numpy
from refimpl.core.checks import check_choice
from refimpl.core.embedding import Embedding
from refimpl.core.graph import Graph
from refimpl.core.labels import label_numbers
from refimpl.core.method import Method, call_text

MOST_DENSE_NODES = 10_000  # a matrix of 800 MB
USUAL_DIM = 16
_OUR_SETTINGS = ("dim", "seed", "raw_weights", "decoder", "sparse")  # the rest are the function's


def as_method(function: Callable[..., Any], /, **settings: Any) -> "FunctionMethod":
    """Turn a function `f(A, dim, ...)` into a method that all of `evaluation` accepts.

    The function gets its own copy of the adjacency matrix, as a dense NumPy array of floats, and
    returns an (n, dim) array. If it has parameters of these names, it also gets `dim`, `seed`,
    the features as `X`, and the training labels as `y`: integers from 0, and -1 where unknown.

    Args:
        function: Such as `methods.reference("hope")`, or your own variation of it.
        **settings: Any of the function's parameters. `dim` defaults to the function's own
            default, or else to 16. `decoder` says how to score a pair, as for `scored_by`.
            `sparse=True` passes `A` as a SciPy CSR array, which a graph of over 10,000 nodes needs.
            `raw_weights` is as for every `Method`.

    >>> def neighbours_of_neighbours(A, dim, seed, steps=2):
    ...     R = np.random.default_rng(seed).normal(size=(len(A), dim))
    ...     return np.linalg.matrix_power(A, steps) @ R
    >>> as_method(neighbours_of_neighbours, dim=8).replace(steps=3)
    neighbours_of_neighbours(dim=8, steps=3)
    """
    if not callable(function) or isinstance(function, type):
        raise TypeError(f"expected a function such as f(A, dim, seed), not {function!r}")
    own_seed = _defaults(function).get("seed")
    seed = own_seed if isinstance(own_seed, int) else 0
    return FunctionMethod(function=function, seed=seed).replace(**settings)


@dataclass(frozen=True, kw_only=True, repr=False)
class FunctionMethod(Method):
    """What `as_method` returns. `settings` holds the values of the function's own parameters."""

    function: Callable[..., Any]
    settings: Mapping[str, Any] = field(default_factory=dict, hash=False)
    decoder: str | Callable[..., Any] | None = None
    sparse: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        known = _parameters(self.function)
        for name in "decoder", "sparse":
            if getattr(self, name) and name in known:
                raise ValueError(f"{name} is as_method's own setting; rename {self._name}'s {name}")
        if callable(self._decoder):
            known += _parameters(self._decoder)
        else:
            check_choice("decoder", self._decoder, ["cosine", "dot", "distance", "source_target"])
        for name in [*self.settings, *([] if self.dim is None else ["dim"])]:
            if name in ("X", "y"):
                raise ValueError(f"{name} comes from the graph's features or labels; put it there")
            if name not in known and not _takes_any_keyword(self.function):
                raise ValueError(f"{self._name} has no setting {name!r}; it has {known}")

    def replace(self, **changes: Any) -> Any:
        """Return the same method with some settings changed."""
        ours = {key: changes.pop(key) for key in _OUR_SETTINGS if key in changes}
        return replace(self, settings={**self.settings, **changes}, **ours)

    def title(self) -> str:
        """Name the function, and the settings that were given."""
        given = {key: getattr(self, key) for key in _OUR_SETTINGS if getattr(self, key)}
        return call_text(self._name, {**given, **self.settings})

    def __repr__(self) -> str:
        return self.title()

    @property
    def reads_labels(self) -> bool:
        """Whether the function has a parameter `y`."""
        return "y" in _parameters(self.function)

    @property
    def _name(self) -> str:
        return getattr(_unwrapped(self.function), "__name__", "function")

    @property
    def _decoder(self) -> str | Callable[..., Any]:
        marked = getattr(_unwrapped(self.function), "decoder", "cosine")
        return self.decoder or getattr(self.function, "decoder", marked)

    def _embed(self, graph: Graph) -> Embedding:
        if graph.n_nodes > MOST_DENSE_NODES and not self.sparse:
            raise ValueError(
                f"a dense matrix may have {MOST_DENSE_NODES:,} nodes, not {graph.n_nodes:,}; "
                "write the function for a SciPy sparse array, and pass sparse=True to as_method"
            )
        A = graph.adjacency.copy() if self.sparse else dense(graph.adjacency)
        arguments = self._arguments(graph)
        try:
            result = self.function(A, **arguments)
        except Exception as error:
            error.add_note(f"as_method gave {self._name} a {type(A).__name__} as A; see sparse=")
            raise
        vectors = self._checked(result, graph, arguments.get("dim"))
        decoder = self._decoder
        if callable(decoder):
            values = {**_defaults(self.function), **self.settings, **arguments}
            wanted = {name: values[name] for name in _parameters(decoder) if name in values}
            decoder = partial(decoder, **wanted)
        return self._result(graph, vectors, decoder=decoder, from_features="X" in arguments)

    def _arguments(self, graph: Graph) -> dict[str, Any]:
        """Return the keyword arguments for the function."""
        wanted = _parameters(self.function)
        required = [name for name in wanted if name not in _defaults(self.function)]
        for_decoder = _parameters(self._decoder) if callable(self._decoder) else []
        arguments = {k: v for k, v in self.settings.items() if k in wanted or k not in for_decoder}
        if self.dim is not None or "dim" in required:
            arguments["dim"] = self.dim or min(USUAL_DIM, graph.n_nodes - 1)
        if "seed" in wanted:
            arguments["seed"] = self.seed
        if "X" in wanted and graph.features is not None:
            arguments["X"] = dense(graph.features)
        if "y" in wanted and graph.labels is not None:
            arguments["y"] = label_numbers(graph)
        missing = [name for name in required if name not in arguments]
        if missing:
            sources = {"X": "a graph with features", "y": "a graph with labels"}
            needed = sources.get(missing[0], f"the setting {missing[0]}")
            raise ValueError(f"{self._name} needs {needed}")
        return arguments

    def _checked(self, result: Any, graph: Graph, dim: int | None) -> Array:
        """Return the function's result as a new array, or say what is wrong with it."""
        shape = tuple(getattr(result, "shape", ()))
        if len(shape) != 2 or shape != (graph.n_nodes, dim or shape[1]):
            raise ValueError(
                f"{self._name} must return an array of shape ({graph.n_nodes}, {dim or 'dim'}), "
                f"not {shape or type(result).__name__}"
            )
        vectors = np.real_if_close(to_numpy(result))
        if np.iscomplexobj(vectors):
            raise ValueError(f"{self._name} returned complex numbers")
        if not np.isfinite(vectors[graph.linked]).all():
            raise ValueError(
                f"{self._name} returned NaN or infinity; if it divides by degrees, note that "
                f"{np.sum(graph.adjacency.sum(axis=1) == 0):,} of the rows of A are zero"
            )
        return dense(vectors)

    def _described(self) -> dict[str, Any]:
        return {"method": self.title(), "seed": self.seed}


def _unwrapped(function: Callable[..., Any]) -> Callable[..., Any]:
    return _unwrapped(function.func) if isinstance(function, partial) else function


def _parameters(function: Callable[..., Any]) -> list[str]:
    """Name the parameters after the first, without *args and **kwargs."""
    rest = list(inspect.signature(function).parameters.values())[1:]
    return [p.name for p in rest if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]


def _defaults(function: Callable[..., Any]) -> dict[str, Any]:
    parameters = inspect.signature(function).parameters.values()
    return {p.name: p.default for p in parameters if p.default is not p.empty}


def _takes_any_keyword(function: Callable[..., Any]) -> bool:
    return any(p.kind is p.VAR_KEYWORD for p in inspect.signature(function).parameters.values())

"""Mark a plain embedding function with the decoder that scores its vectors."""

from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


def scored_by(decoder: str | Callable[..., Any]) -> Callable[[Function], Function]:
    """Tell `as_method` how to score a pair of the function's vectors. The default is the cosine.

    Args:
        decoder: "cosine", "dot", "distance" or "source_target", or a function from the (n, dim)
            vectors (a NumPy array) to the (n, n) scores (an array or a tensor). It also gets any
            setting that it has a parameter for.
    """

    def mark(function: Function) -> Function:
        function.decoder = decoder  # type: ignore[attr-defined]
        return function

    return mark

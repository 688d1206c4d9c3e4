"""Gradient descent on a whole loss, with a step size that finds itself."""

from collections.abc import Callable

import numpy as np

from refimpl.core.arrays import Array
from refimpl.core.progress import progress_bar
from refimpl.fast.runtime.blas import single_threaded_blas

_MOST_HALVINGS = 30


def descend(
    evaluate: Callable[[Array], tuple[float, Array]],
    move: Callable[[Array, Array], Array],
    Y: Array,
    epochs: int,
) -> tuple[Array, Array]:
    """Return the point reached, and the loss at the start and after each step. It never rises.

    `evaluate(Y)` gives the loss and its gradient, and `move(Y, step)` the point after a step.
    A step that would raise the loss is halved, and after a good one the next is a little longer.
    """
    with single_threaded_blas(), progress_bar(epochs, "descending") as bar:
        (loss, gradient), rate = evaluate(Y), 1.0
        losses = [loss]
        for _ in range(epochs):
            for _ in range(_MOST_HALVINGS):
                trial = move(Y, -rate * gradient)
                loss, trial_gradient = evaluate(trial)
                if loss < losses[-1]:
                    break
                rate /= 2
            else:
                break  # no step helps, so this is a minimum
            Y, gradient, rate = trial, trial_gradient, 1.1 * rate
            losses.append(loss)
            bar.update()
    return Y, np.array(losses)

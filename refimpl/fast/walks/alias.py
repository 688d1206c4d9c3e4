"""The alias method: draw from a fixed discrete distribution in constant time.

A table has one slot for each outcome. Pick a slot uniformly; keep its own outcome with
probability `keep[slot]`, and otherwise take `alias[slot]`.
"""

import numpy as np

from refimpl.core.arrays import Array
from refimpl.fast.runtime.compile import kernel, subroutine


def alias_table(weights: Array, bounds: Array | None = None) -> tuple[Array, Array]:
    """Return `keep` and `alias` for drawing positions in proportion to `weights`.

    With `bounds`, each run `weights[bounds[i]:bounds[i + 1]]` is a distribution of its own.

    >>> keep, alias = alias_table(np.array([1.0, 3.0]))
    >>> keep.tolist(), alias.tolist()
    ([0.5, 1.0], [1, 1])
    """
    keep = np.array(weights, dtype=np.float64)
    alias = np.arange(len(keep), dtype=np.int32)
    runs = np.array([0, len(keep)] if bounds is None else bounds, dtype=np.int64)
    _level_runs(runs, keep, alias, np.empty_like(alias), np.empty_like(alias))
    return keep, alias


@kernel
def _level_runs(bounds: Array, keep: Array, alias: Array, short: Array, tall: Array) -> None:
    """Scale each run to mean 1, then top up every short slot from a tall one."""
    for run in range(len(bounds) - 1):
        start, stop = bounds[run], bounds[run + 1]
        total, shorts, talls = 0.0, 0, 0
        for slot in range(start, stop):
            total += keep[slot]
        for slot in range(start, stop):
            keep[slot] = keep[slot] / total * (stop - start)
            if keep[slot] < 1:
                short[shorts], shorts = slot, shorts + 1
            else:
                tall[talls], talls = slot, talls + 1
        while shorts > 0 and talls > 0:
            taker, giver = short[shorts - 1], tall[talls - 1]
            alias[taker] = giver
            keep[giver] -= 1 - keep[taker]
            if keep[giver] < 1:
                short[shorts - 1], talls = giver, talls - 1
            else:
                shorts -= 1


@subroutine
def alias_draw(keep: Array, alias: Array, start: int, stop: int, uniform: float) -> int:
    """Turn one uniform number into a position from `start` to `stop - 1`.

    Its whole part picks the slot and its fraction is the coin. An empty table means equal weights.
    """
    scaled = uniform * (stop - start)
    slot = start + int(scaled)
    if len(keep) == 0 or scaled - int(scaled) < keep[slot]:
        return slot
    return alias[slot]

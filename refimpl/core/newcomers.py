"""Place nodes that arrive after training."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from refimpl.core.arrays import Array
from refimpl.core.checks import check_number
from refimpl.core.names import is_one_name, rows_of


def neighbour_shares(nodes: pd.Index, usable: Array, new: Mapping[Hashable, Any]) -> sp.csr_array:
    """Return a row for each new node: what each of the `usable` nodes counts for in its mean."""
    shares = sp.lil_array((len(new), len(nodes)))
    for row, (name, given) in enumerate(new.items()):
        if name in nodes:
            raise ValueError(f"{name!r} has a vector already")
        if not isinstance(given, Mapping | pd.Series):
            given = dict.fromkeys([given] if is_one_name(nodes, given) else given, 1)
        for neighbour, weight in given.items():
            check_number(f"the weight from {name!r} to {neighbour!r}", weight, closed=True)
        columns = rows_of(nodes, list(given.keys()))
        weights = np.array([weight for _, weight in given.items()], float) * usable[columns]
        if not weights.any():
            raise ValueError(f"{name!r} needs at least one neighbour that has a vector")
        shares[row, columns] = weights / weights.sum()
    return shares.tocsr()

"""Vectors that are several embeddings side by side, such as one for each length of walk."""

from itertools import pairwise


def column_blocks(dim: int, n_blocks: int) -> list[slice]:
    """Share `dim` dimensions as evenly as possible. The first blocks get any that are left over.

    >>> [block.stop - block.start for block in column_blocks(8, 3)]
    [3, 3, 2]
    """
    if dim < n_blocks:
        raise ValueError(f"dim must be at least {n_blocks}, one for each block, not {dim}")
    size, spare = divmod(dim, n_blocks)
    edges = [block * size + min(block, spare) for block in range(n_blocks + 1)]
    return [slice(left, right) for left, right in pairwise(edges)]

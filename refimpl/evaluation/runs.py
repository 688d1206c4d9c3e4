"""Compare two embeddings of the same nodes, whose coordinates are otherwise unrelated."""

import numpy as np
import pandas as pd
from scipy.linalg import orthogonal_procrustes

from refimpl.core import Embedding
from refimpl.core.blocks import column_blocks
from refimpl.core.decoders import DECODERS
from refimpl.search import nearest


def align(embedding: Embedding, reference: Embedding) -> Embedding:
    """Turn and mirror an embedding to lie as close as it can to another. No score changes.

    The fit is by least squares, over the nodes that have edges in both. Where the decoder is a
    distance, the vectors are also shifted. Each block of columns is turned on its own, and the
    two halves of a source/target vector alike.

    >>> first = Embedding("ab", [[1, 0], [0, 2]])
    >>> align(Embedding("ab", [[0, -1], [2, 0]]), first).vectors.round(6) + 0
    array([[1., 0.],
           [0., 2.]], dtype=float32)
    """
    if embedding.dim != reference.dim:
        raise ValueError(f"both must have one width, not {embedding.dim} and {reference.dim}")
    if embedding.decoder == "function":
        raise ValueError("a rotation could change the scores of a decoder that is a function")
    shared = _shared(embedding, reference)
    ours, theirs = (e[shared].astype(float) for e in (embedding, reference))
    shifts = DECODERS[embedding.decoder].is_distance
    centre, goal = (shifts * table.mean(axis=0) for table in (ours, theirs))
    ours, theirs, turn = ours - centre, theirs - goal, np.zeros((embedding.dim,) * 2)
    if embedding.decoder == "source_target":
        halves = (np.vstack(np.hsplit(table, 2)) for table in (ours, theirs))
        turn = np.kron(np.eye(2), orthogonal_procrustes(*halves)[0])
    else:
        for block in column_blocks(embedding.dim, len(embedding.settings.get("blocks", [0]))):
            turn[block, block] = orthogonal_procrustes(ours[:, block], theirs[:, block])[0]
    vectors = (embedding.vectors - centre) @ turn + goal
    vectors[embedding.blank] = 0
    context = None if embedding.context is None else embedding.context @ turn
    return embedding.replace(vectors=vectors, context=context)


def neighbour_overlap(first: Embedding, second: Embedding, *, k: int = 10) -> pd.Series:
    """Return, for each node with edges in both, the share of its k most similar that they agree on.

    This needs no alignment, and the widths may differ.
    """
    shared = _shared(first, second)
    lists = [nearest(e, shared, k=k, among=shared) for e in (first, second)]
    keys = [
        shared.get_indexer(t.source) * len(shared) + shared.get_indexer(t.target) for t in lists
    ]
    agreed = np.bincount(np.intersect1d(*keys) // len(shared), minlength=len(shared))
    return pd.Series(agreed / min(k, len(shared) - 1), shared, name="overlap")


def _shared(first: Embedding, second: Embedding) -> pd.Index:
    ours = first.nodes[first.linked]
    shared = ours[ours.isin(second.nodes[second.linked])]
    if len(shared) < 2:
        raise ValueError(
            f"the two must share at least two nodes that have edges, not {len(shared)}"
        )
    return shared

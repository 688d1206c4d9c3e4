"""Compare two embeddings of the same nodes, whose coordinates are otherwise unrelated."""

import numpy as np
import pandas as pd
from scipy.linalg import block_diag, orthogonal_procrustes

from refimpl.core import Embedding
from refimpl.core.blocks import column_blocks
from refimpl.core.decoders import DECODERS
from refimpl.search import nearest


def align(embedding: Embedding, reference: Embedding) -> Embedding:
    """Rotate and reflect an embedding to lie as close as it can to another. No score changes.

    The fit is by least squares, over the nodes that have edges in both. Where the decoder is a
    distance, the vectors are also shifted. Each block of dimensions is rotated on its own, and the
    two halves of a source/target vector alike.

    >>> first = Embedding("ab", [[1, 0], [0, 2]])
    >>> align(Embedding("ab", [[0, -1], [2, 0]]), first).vectors.round(6) + 0
    array([[1., 0.],
           [0., 2.]], dtype=float32)
    """
    if embedding.dim != reference.dim:
        raise ValueError(f"both must have the same dim, not {embedding.dim} and {reference.dim}")
    if embedding.decoder == "function":
        raise ValueError("a rotation could change the scores of a decoder that is a function")
    shared = _shared(embedding, reference)
    ours = embedding[shared].astype(float)
    theirs = reference[shared].astype(float)
    may_shift = DECODERS[embedding.decoder].is_distance
    our_centre = ours.mean(axis=0) if may_shift else 0
    their_centre = theirs.mean(axis=0) if may_shift else 0
    ours -= our_centre
    theirs -= their_centre
    if embedding.decoder == "source_target":
        stacked_halves = [np.vstack(np.hsplit(table, 2)) for table in (ours, theirs)]
        rotations = [orthogonal_procrustes(*stacked_halves)[0]] * 2
    else:
        blocks = column_blocks(embedding.dim, len(embedding.settings.get("blocks", [0])))
        rotations = [orthogonal_procrustes(ours[:, b], theirs[:, b])[0] for b in blocks]
    rotation = block_diag(*rotations)
    vectors = (embedding.vectors - our_centre) @ rotation + their_centre
    vectors[embedding.blank] = 0
    context = None if embedding.context is None else embedding.context @ rotation
    return embedding.replace(vectors=vectors, context=context)


def neighbour_overlap(first: Embedding, second: Embedding, *, k: int = 10) -> pd.Series:
    """Return, for each node with edges in both, the share of its k most similar that they agree on.

    This needs no alignment, and the two may differ in `dim`.
    """
    shared = _shared(first, second)
    by_name = shared[np.argsort([repr(name) for name in shared.tolist()])]  # decides ties
    agreed = _nearest_rows(first, by_name, k).merge(_nearest_rows(second, by_name, k))
    counts = np.bincount(agreed.source, minlength=len(shared))[by_name.get_indexer(shared)]
    return pd.Series(counts / min(k, len(shared) - 1), shared, name="overlap")


def _nearest_rows(embedding: Embedding, names: pd.Index, k: int) -> pd.DataFrame:
    """Return each name's k most similar among `names`, as positions in that list."""
    decoder = "distance" if DECODERS[embedding.decoder].is_distance else "cosine"
    numbered = Embedding(range(len(names)), embedding[names], decoder=decoder)
    return nearest(numbered, range(len(names)), k=k)[["source", "target"]]


def _shared(first: Embedding, second: Embedding) -> pd.Index:
    ours = first.nodes[first.linked]
    shared = ours[ours.isin(second.nodes[second.linked])]
    if len(shared) < 2:
        raise ValueError(
            f"the two must share at least two nodes that have edges, not {len(shared)}"
        )
    return shared

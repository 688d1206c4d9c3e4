"""Plausible mistakes in the neural models."""

MUTANTS = [
    (
        "gravity uses the source's mass",
        "gravity.py",
        "return targets[..., -1] -",
        "return sources[..., -1] -",
        "deep/test_autoencoders.py",
    ),
    (
        "the divergence is n times too strong",
        "deep/autoencoder.py",
        "len(means) ** 2",
        "len(means)",
        "deep/test_autoencoders.py",
    ),
    (
        "the GCN normalises by rows",
        "deep/layers.py",
        "return normalised_adjacency(",
        "return row_shares(",
        "deep",
    ),
    (
        "SDNE's edge weight is outside the square",
        "deep/sdne.py",
        "torch.where(rows > 0, edge_weight, 1.0)",
        "torch.where(rows > 0, edge_weight**0.5, 1.0)",
        "deep/test_rows.py",
    ),
]

"""Plausible mistakes in centralities, graphlets, whole-graph methods and search."""

MUTANTS = [
    (
        "known links are recommended",
        "search/recommendation.py",
        "(graph.adjacency + sp.eye_array(",
        "(0 * graph.adjacency + sp.eye_array(",
        "search",
    )
]

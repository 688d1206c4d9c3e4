"""Plausible mistakes in centralities, graphlets, whole-graph methods and search."""

MUTANTS = [
    (
        "known links are recommended",
        "search/recommendation.py",
        "(graph.adjacency[rows] + marks(",
        "(marks(",
        "search",
    )
]

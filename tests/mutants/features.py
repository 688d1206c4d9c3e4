"""Plausible mistakes in centralities, graphlets, whole-graph methods and search."""

MUTANTS = [
    (
        "known links are recommended",
        "search/recommendation.py",
        "(graph.adjacency[sources] + itself)",
        "itself",
        "search/test_exact.py::test_the_shop_by_hand",
    )
]

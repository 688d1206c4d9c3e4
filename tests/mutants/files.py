"""Plausible mistakes in the readers."""

MUTANTS = [
    (
        "a timestamp is a weight",
        "core/tables/weights.py",
        "not could_be_times(first.values)",
        "True",
        "files/test_edge_list.py",
    )
]

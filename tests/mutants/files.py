"""Plausible mistakes in the readers."""

MUTANTS = [
    (
        "a timestamp is a weight",
        "files/columns.py",
        "if not could_be_times(weights):",
        "if True:",
        "files/test_edge_list.py",
    )
]

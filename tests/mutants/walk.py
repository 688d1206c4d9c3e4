"""Plausible mistakes in the walk methods, LINE and their trainer."""

MUTANTS = [
    (
        "p is used for q",
        "walk/steps.py",
        "        return 1.0\n    return 1 / q",
        "        return 1.0\n    return 1 / p",
        "walk/test_walks.py",
    ),
    (
        "noise is not flattened",
        "walk/objectives.py",
        "** 0.75",
        "** 1.0",
        "walk/test_objectives.py",
    ),
]

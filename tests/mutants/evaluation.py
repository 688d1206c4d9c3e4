"""Plausible mistakes in splits and scores."""

MUTANTS = [
    (
        "a test edge's mirror stays in training",
        "evaluation/pairs.py",
        "mirrored=not graph.directed",
        "mirrored=False",
        "evaluation/test_splits.py",
    ),
    (
        "a method sees the test labels",
        "evaluation/labels.py",
        "(graph.replace(labels=labels))",
        "(graph)",
        "evaluation/test_labels.py",
    ),
    (
        "tuning sees the test edges",
        "evaluation/tuning.py",
        "link_prediction(method, split.train,",
        "link_prediction(method, graph,",
        "evaluation/test_compare.py",
    ),
    (
        "a split by time keeps later weights",
        "evaluation/timeline.py",
        "edges.graph(past).",
        "edges.graph(before_test).",
        "evaluation/test_runs_and_time.py",
    ),
]

"""Plausible mistakes in the readers."""

MUTANTS = [
    (
        "a timestamp is a weight",
        "core/tables/weights.py",
        "not could_be_times(first.values)",
        "True",
        "files/test_edge_list.py",
    ),
    (
        "users are fused with items",
        "core/tables/sides.py",
        "headings.is_user_and_item(*titles) or ",
        "False and ",
        "files/test_tables.py::test_a_question_offers_every_reading_and_each_answer_works",
    ),
    (
        "one unmirrored edge doubles the rest",
        "core/adjacency.py",
        "is_symmetric(matrix.multiply(pattern(mirror)).tocsr())",
        "is_symmetric(matrix)",
        "core/test_graph.py",
    ),
    (
        "features are joined by position",
        "core/graph.py",
        "join_headings(self._feature_names, as_index(names))",
        ":width",
        "files/test_node_tables.py",
    ),
]

"""Understand a table of edges, or a matrix in a table, whether it is a file or a DataFrame.

A table is a list of `Column`s. `table_edges` turns it into an `EdgeList`. It decides by itself
where only one reading is possible, and otherwise raises an `AmbiguousInputError`.
"""

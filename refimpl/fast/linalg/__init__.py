"""Eigen-solvers and matrix products for large sparse matrices."""

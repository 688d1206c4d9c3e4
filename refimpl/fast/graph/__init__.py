"""Kernels for centralities, link scores and graphlet counts."""

"""Kernels for exact search and for the HNSW index."""

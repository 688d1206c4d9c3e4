"""Kernels that draw random walks."""

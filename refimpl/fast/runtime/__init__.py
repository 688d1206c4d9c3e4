"""Compiling, threads and SIMD: what all the kernels are built from."""

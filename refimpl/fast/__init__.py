"""Accelerators: faster forms of the reference algorithms. Not part of the public interface.

To learn a method, read its own file, which opens with the whole algorithm. A module is here only
if it is at least twice as fast as that reference, or as the library call, on a job of a second or
more, or if only it fits in memory. `tests/test_references.py` holds the two together.
"""

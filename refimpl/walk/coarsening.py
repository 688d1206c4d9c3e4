"""Make ever smaller summaries of a graph, by merging nodes in pairs as HARP does."""

from refimpl.walk.harp import Level, coarsen, hierarchy

__all__ = ["Level", "coarsen", "hierarchy"]

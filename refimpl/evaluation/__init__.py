"""Measure how good an embedding is, without letting it see the answers."""

from refimpl.evaluation.baselines import Popularity, RandomVectors
from refimpl.evaluation.classify import classification
from refimpl.evaluation.cluster import clustering, clusters
from refimpl.evaluation.links import link_prediction, score_split
from refimpl.evaluation.operators import EDGE_OPERATORS, EdgeClassifier
from refimpl.evaluation.ranking import reconstruction
from refimpl.evaluation.recommending import HoldOut, hold_out, recommendation, score_hold_out
from refimpl.evaluation.splits import EdgeSplit, split_edges
from refimpl.evaluation.tables import summarise

__all__ = [
    "EDGE_OPERATORS",
    "EdgeClassifier",
    "EdgeSplit",
    "HoldOut",
    "Popularity",
    "RandomVectors",
    "classification",
    "clustering",
    "clusters",
    "hold_out",
    "link_prediction",
    "recommendation",
    "reconstruction",
    "score_hold_out",
    "score_split",
    "split_edges",
    "summarise",
]

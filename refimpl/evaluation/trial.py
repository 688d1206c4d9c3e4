"""One graph's splits, and the scoring of a method on them."""

import time
from collections.abc import Iterable
from typing import Any

import numpy as np

from refimpl import features
from refimpl.core import Embedding, Graph, Method
from refimpl.core.labels import label_matrix
from refimpl.evaluation.baselines import FeaturesAlone, NeighbourLabels, Popularity, RandomVectors
from refimpl.evaluation.classify import score_labels, split_nodes
from refimpl.evaluation.labels import embed_showing, may_read_labels
from refimpl.evaluation.links import learn, score_split
from refimpl.evaluation.ranking import reconstruction
from refimpl.evaluation.splits import split_edges

_COMMONEST = object()  # stands for the baseline that always guesses the commonest label


class Trial:
    """The splits that all methods share, and the scoring of one run on them."""

    def __init__(self, graph: Graph, seeds: range, sample: int | None) -> None:
        self.graph, self.seeds, self.sample = graph, seeds, sample
        self.splits: dict[str, list[Any]] = {}

    def prepare(
        self, tasks: Iterable[str], test: float, train: float, insist: bool
    ) -> tuple[str, ...]:
        """Draw the splits. Return why any task had to be left out."""
        remarks = []
        for task in tasks:
            try:
                if task == "link_prediction":
                    self.splits[task] = [
                        split_edges(self.graph, test=test, seed=s) for s in self.seeds
                    ]
                elif task == "reconstruction":
                    self.splits[task] = []
                elif insist or self.graph.labels is not None:
                    self.labelled, _, self.truth = label_matrix(self.graph)
                    self.splits[task] = [
                        split_nodes(len(self.labelled), train, s) for s in self.seeds
                    ]
            except ValueError as error:
                if insist:
                    raise
                remarks.append(f"{task.replace('_', ' ')} is left out: {error}")
        if not self.splits:
            raise ValueError("there must be at least one task")
        return tuple(remarks)

    def baselines(self) -> dict[str, Any]:
        """Return the baselines that bear on the tasks."""
        found: dict[str, Any] = {"random vectors": RandomVectors()}
        if self.splits.keys() - {"classification"}:
            found["popularity"] = Popularity
            if self.graph.sides is None:  # or no pair has a neighbour in common
                found["Adamic-Adar"] = features.AdamicAdar
        if self.graph.features is not None:
            found["features alone"] = FeaturesAlone()
        if "classification" in self.splits:
            found |= {"neighbours' labels": NeighbourLabels(), "commonest label": _COMMONEST}
        return found

    def run(self, method: Any, run: int) -> dict[str, float]:
        """Return a method's scores in one run."""
        if method is _COMMONEST or isinstance(method, NeighbourLabels):
            return self._classify(method, None, run)
        if isinstance(method, Method):
            method = method.replace(seed=(method.seed + run) % 2**32)
        seed, scores = self.seeds[run], {}
        if "link_prediction" in self.splits:
            split, began = self.splits["link_prediction"][run], time.perf_counter()
            scorer = learn(method, split.train)
            scores["seconds"] = time.perf_counter() - began
            found = score_split(scorer, split, sample=self.sample, seed=seed)
            scores |= {"link_auc": found.auc, "link_map": found["map"]}
        if self.splits.keys() - {"link_prediction"}:
            began = time.perf_counter()
            scorer = learn(method, self.graph)
            scores["seconds"] = time.perf_counter() - began
        if "reconstruction" in self.splits:
            found = reconstruction(scorer, self.graph, ks=(), sample=self.sample, seed=seed)
            scores["reconstruction_map"] = found["map"]
        if "classification" in self.splits and isinstance(scorer, Embedding):
            scores |= self._classify(method, scorer, run)
        return scores

    def _classify(self, method: Any, whole: Embedding | None, run: int) -> dict[str, float]:
        """`whole` saw every label, so whatever might have read them is fitted again."""
        known, hidden = self.splits["classification"][run]
        if method is _COMMONEST:
            vectors = np.zeros((len(self.labelled), 1))
        elif whole is None or may_read_labels(method):
            vectors = embed_showing(method, self.graph, self.labelled[known])[self.labelled]
        else:
            vectors = whole[self.labelled]
        scores = score_labels(vectors, self.truth, known, hidden)
        prefix = "baseline_" if method is _COMMONEST else ""
        return {measure: scores[prefix + measure] for measure in ("micro_f1", "macro_f1")}

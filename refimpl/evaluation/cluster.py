"""Clustering: group the vectors without labels, and compare the groups with the labels."""

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score
from sklearn.metrics import normalized_mutual_info_score as mutual_information

from refimpl.core import Embedding, GraphLike, Method, as_graph
from refimpl.core.checks import check_integer, check_seed
from refimpl.core.labels import label_numbers
from refimpl.core.progress import progress_bar
from refimpl.evaluation.hidden_labels import embed_showing
from refimpl.fast.runtime.blas import safe_openmp


def clusters(embedding: Embedding, k: int, *, seed: int = 0) -> pd.Series:
    """Return each node's group, from 0 to k - 1, by k-means with ten starts.

    Nodes are compared as `most_similar` compares them. An isolated node is in group -1.
    """
    grouped = embedding.linked
    check_integer("k", k, low=1, high=int(grouped.sum()))
    check_seed(seed)
    groups = np.full(len(embedding), -1)
    points = embedding.points()[grouped]
    with safe_openmp():
        groups[grouped] = KMeans(k, n_init=10, random_state=seed).fit_predict(points)
    return pd.Series(groups, index=embedding.nodes, name="cluster")


def clustering(
    method: Method | Embedding, graph: GraphLike, *, repeats: int = 5, seed: int = 0
) -> pd.DataFrame:
    """Find as many clusters as there are labels, and measure how well the two agree.

    Returns a row for each run of k-means: the adjusted Rand index `ari` and the adjusted mutual
    information `ami`, which are 0 at chance and 1 at best, and the normalised mutual information
    `nmi`, which most papers report but which stays above 0 at chance. The method sees no label.
    """
    check_integer("repeats", repeats, low=1)
    graph = as_graph(graph)
    numbers = label_numbers(graph)
    nodes = graph.nodes[numbers >= 0]
    truth = numbers[numbers >= 0]
    embedding = embed_showing(method, graph, None)
    measures = {
        "ari": adjusted_rand_score,
        "ami": adjusted_mutual_info_score,
        "nmi": mutual_information,
    }
    results = []
    with progress_bar(repeats, "clustering") as bar:
        for run_seed in range(seed, seed + repeats):
            found = clusters(embedding, truth.max() + 1, seed=run_seed).iloc[embedding.rows(nodes)]
            results.append({name: measure(truth, found) for name, measure in measures.items()})
            bar.update()
    return pd.DataFrame(results).rename_axis("run")

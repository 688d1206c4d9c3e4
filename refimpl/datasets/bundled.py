"""The data sets that are installed with the package, or that NetworkX builds."""

from importlib.resources import files

import pandas as pd
import scipy.sparse as sp

from refimpl.core import Graph, as_graph
from refimpl.core.checks import check_choice
from refimpl.datasets.collection import GraphCollection, label_tuples, split_union


def table(name: str, part: str) -> pd.DataFrame:
    """Return one of a bundled set's own tables, for what the graph leaves out.

    Citeseer's public split is in "nodes"; MovieLens has titles in "movies" and times in "ratings".

    >>> table("movielens", "movies").title[0]
    'Toy Story'
    """
    folders = {path.name: path for path in files("refimpl.data").iterdir() if path.is_dir()}
    check_choice("name", name, sorted(folders.keys() - {"__pycache__"}))
    stored = sorted(path.name for path in folders[name].iterdir() if path.name.endswith(".csv.gz"))
    check_choice("part", part, [file.removesuffix(".csv.gz") for file in stored])
    with (folders[name] / f"{part}.csv.gz").open("rb") as file:
        return pd.read_csv(file, compression="gzip", keep_default_na=False, na_values=[""])


def labelled(name: str, *, directed: bool = False) -> Graph:
    """Load a set that has a table of edges, a table of nodes, and perhaps features."""
    edges = table(name, "edges")
    nodes = table(name, "nodes").set_index("node")
    features = None
    if (stored := files("refimpl.data") / name / "features.npz").is_file():
        with stored.open("rb") as file:
            features = sp.load_npz(file)
    return Graph.from_edges(
        edges.source,
        edges.target,
        edges.get("weight"),
        nodes=nodes.index,
        directed=directed,
        features=features,
        labels=nodes.label.convert_dtypes() if nodes.label.dtype.kind == "f" else nodes.label,
    )


def blogcatalog() -> Graph:
    """Load bloggers' friendships. Each blogger has a tuple of interest groups."""
    edges = table("blogcatalog", "edges")
    groups = table("blogcatalog", "labels")
    labels = label_tuples(groups.node, groups.label)
    return Graph.from_edges(edges.source, edges.target, nodes=labels.index, labels=labels)


def movielens() -> Graph:
    """Load users ("user:1") and films ("movie:31"), with ratings as weights."""
    ratings = table("movielens", "ratings")
    users = "user:" + ratings.userId.astype(str)
    films = "movie:" + ratings.movieId.astype(str)
    sides = dict.fromkeys(users, "user") | dict.fromkeys(films, "movie")
    return Graph.from_edges(users, films, ratings.rating, nodes=list(sides), sides=sides)


def mutag() -> GraphCollection:
    """Load 188 molecules. Their atoms are labelled by element."""
    classes = table("mutag", "graphs").set_index("graph").label
    return split_union(labelled("mutag"), table("mutag", "nodes").graph.to_numpy(), classes)


def karate() -> Graph:
    """Load Zachary's karate club without weights, labelled by the club each member joined."""
    import networkx as nx

    club = nx.karate_club_graph()
    return as_graph(club).unweighted().replace(labels=dict(club.nodes(data="club")))


def les_miserables() -> Graph:
    """Load the novel's characters, weighted by how often two appear together."""
    import networkx as nx

    return as_graph(nx.les_miserables_graph())


def southern_women() -> Graph:
    """Load which of 18 women attended which of 14 events."""
    import networkx as nx

    graph = nx.davis_southern_women_graph()
    sides = {node: ("woman", "event")[side] for node, side in graph.nodes(data="bipartite")}
    return as_graph(graph).replace(sides=sides)

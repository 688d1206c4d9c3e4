"""How the features, the whole-graph methods and HNSW are held to their references."""

AGREEMENTS = {}

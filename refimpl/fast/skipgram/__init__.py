"""The batched, multi-threaded trainer behind DeepWalk, node2vec, Walklets and LINE."""

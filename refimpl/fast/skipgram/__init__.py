"""The mini-batch, multi-threaded trainer behind DeepWalk, node2vec, Walklets and LINE.

One table holds the n node vectors, and below them the n output vectors: those of the contexts, or
of a Huffman tree's internal nodes. A *tile* is a small block of the loss, with a column for each of
some centres and a row for each output vector that they meet. `windows` cuts walks into tiles, and
`edge_batches` lists of pairs. `gradient` differentiates a tile, `updates` applies a batch of tiles
to the table, and `trainer` runs the loop.
"""

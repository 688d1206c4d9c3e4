"""HNSW on flat arrays, with points inserted in parallel batches. See `search.hnsw` first.

Points are numbered from the highest level down, so each layer holds the first few points, and
point 0 is in all of them. Closeness is minus the squared distance: higher is better, as for scores.
"""

from typing import NamedTuple

import numpy as np

from refimpl.core.arrays import Array
from refimpl.core.progress import progress_bar
from refimpl.fast.runtime.compile import allocating_kernel, kernel
from refimpl.fast.runtime.memory import aligned_zeros
from refimpl.fast.runtime.parallel import run_chunks, thread_count
from refimpl.fast.runtime.prefetch import prefetch_row
from refimpl.fast.search.top_k import NOBODY, Matches, insert_sorted, no_matches

_SHARDS = 64  # the points are dealt into this many shards, and a thread links back to some of them
_BATCH_SHARE, _LARGEST_BATCH = 1 / 50, 2048  # the points of a batch cannot find each other
_POINTS_PER_CHUNK = 16


class Layers(NamedTuple):
    """The points, and each one's links in each of its layers."""

    points: Array
    sizes: Array  # the number of points in each layer, from the bottom up
    starts: Array  # point p's list in layer l is row `starts[l] + p` of `links`
    links: Array  # padded with NOBODY


class Groups(NamedTuple):
    """The nodes that share each point: those of point p are `rows[bounds[p] : bounds[p + 1]]`."""

    rows: Array
    bounds: Array


class Beam(NamedTuple):
    """Room for one search. `points` and `closeness` list the best so far, closest first."""

    points: Array
    closeness: Array
    seen: Array  # a bit for each point
    opened: Array  # a bit for each point whose links have been followed
    fresh: Array  # the unseen neighbours of one point
    path: Array  # the points opened, in order, as far as there is room


def build_layers(vectors: Array, levels: Array, links: int, width: int) -> Layers:
    """Insert the points in order, with the highest `levels` going to the first points.

    Each small batch searches an index that stands still, so the threads do not affect the result.
    """
    points, done = aligned_zeros(*vectors.shape), 1
    points[:] = vectors
    sizes = np.bincount(levels)[::-1].cumsum()[::-1].copy()
    lists = np.full((sizes.sum(), 2 * links), NOBODY, np.int32)
    layers = Layers(points, sizes, sizes.cumsum() - sizes, lists)
    with progress_bar(len(points), "indexing") as bar:
        while done < len(points):
            batch = min(1 + int(done * _BATCH_SHARE), _LARGEST_BATCH, len(points) - done)
            run_chunks(_link_out, batch, _POINTS_PER_CHUNK, done, layers, width)
            shards = -(-_SHARDS // min(thread_count(), -(-batch // _POINTS_PER_CHUNK)))
            run_chunks(_link_back, _SHARDS, shards, done, done + batch, layers)
            done += batch
            bar.update(batch)
    return layers


def search_layers(
    layers: Layers, groups: Groups, queries: Array, own: Array, k: int, width: int, by_product: bool
) -> Matches:
    """Find each query's k best nodes but its `own`, and score them by product or closeness."""
    found = no_matches(len(queries), min(k, len(groups.rows)))
    width = min(max(width, k + 1), len(layers.points))  # one point may be the query's own
    arguments = layers, groups, _padded(layers, queries), own, int(width), by_product, found
    with progress_bar(len(queries), "searching") as bar:
        run_chunks(_answer, len(queries), 4 * _POINTS_PER_CHUNK, *arguments, advance=bar.update)
    return found


def opened_points(layers: Layers, query: Array, width: int) -> list[tuple[int, int]]:
    """List the layer and the number of each point whose links one query follows, in order."""
    query, entry, opened = _padded(layers, query[None])[0], 0, []
    for layer, size in reversed(list(enumerate(layers.sizes.tolist()))):
        beam = _new_beam(layers, 1 if layer else int(min(width, size)), size)
        _search_layer(layers, layer, query, entry, len(beam.points), beam)
        opened += [(layer, point) for point in beam.path[beam.path != NOBODY]]
        entry = int(beam.points[0])
    return opened


def _padded(layers: Layers, queries: Array) -> Array:
    """Return float32 queries, with a 0 for any dimension that only the points have."""
    padded = np.zeros((len(queries), layers.points.shape[1]), np.float32)
    padded[:, : queries.shape[1]] = queries
    return padded


@allocating_kernel
def _new_beam(layers: Layers, width: int, path_length: int) -> Beam:
    """Make room for a search that keeps `width` points."""
    bits, fresh = np.empty((2, len(layers.points) // 8 + 1), np.uint8), layers.links[0].copy()
    points, path = np.empty(width, np.int32), np.full(path_length, NOBODY, np.int32)
    return Beam(points, np.empty(width, np.float32), bits[0], bits[1], fresh, path)


@kernel
def _closeness(points: Array, point: int, query: Array) -> np.float32:
    """Return minus the squared distance between a point and the query."""
    total = np.float32(0)
    for k in range(len(query)):
        total += (points[point, k] - query[k]) ** 2
    return -total


@kernel
def _is_new(bits: Array, point: int) -> bool:
    """Set a point's bit, and say whether it was clear."""
    byte, bit = np.uint32(point) >> np.uint32(3), 1 << (point & 7)
    new = (bits[byte] & bit) == 0
    bits[byte] |= bit
    return new


@kernel
def _unseen_neighbours(layers: Layers, layer: int, point: int, beam: Beam) -> int:
    """List a point's unseen neighbours in `beam.fresh`, start fetching them, and count them."""
    count = 0
    for neighbour in layers.links[layers.starts[layer] + point]:
        if neighbour == NOBODY:
            break
        beam.fresh[count] = neighbour
        count += _is_new(beam.seen, neighbour)
    for neighbour in beam.fresh[:count]:
        prefetch_row(layers.points, neighbour)
    return count


@kernel
def _search_layer(
    layers: Layers, layer: int, query: Array, entry: int, width: int, beam: Beam
) -> int:
    """Keep opening the closest unopened point of the best `width`. Return how many were kept."""
    best, near = beam.points[:width], beam.closeness[:width]
    beam.seen[: layers.sizes[layer] // 8 + 1] = beam.opened[: layers.sizes[layer] // 8 + 1] = 0
    best[0], near[0], size = entry, _closeness(layers.points, entry, query), 1
    _is_new(beam.seen, entry)
    place = steps = 0
    while place < size:
        point, place = best[place], place + 1
        if not _is_new(beam.opened, point):
            continue
        beam.path[steps : steps + 1], steps = point, steps + 1
        for neighbour in beam.fresh[: _unseen_neighbours(layers, layer, point, beam)]:
            value = _closeness(layers.points, neighbour, query)
            if size < width or value > near[-1]:
                place = min(place, insert_sorted(best, near, size, neighbour, value))
                size = min(size + 1, width)
    return size


@kernel
def _choose_links(points: Array, candidates: Array, near: Array, links: Array) -> None:
    """Fill `links` from candidates, closest first. Skip one that is closer to a link than to us."""
    count = 0
    for place, candidate in enumerate(candidates):
        for link in links[:count]:
            if _closeness(points, link, points[candidate]) > near[place]:
                break
        else:
            links[count], count = candidate, count + 1
            if count == len(links):
                break
    links[count:] = NOBODY


@allocating_kernel
def _link_out(start: int, stop: int, first: int, layers: Layers, width: int) -> None:
    """Give points `first + start` onwards their links. None of the batch is linked *to* yet."""
    beam, most = _new_beam(layers, width, 0), layers.links.shape[1] // 2
    for point in range(first + start, first + stop):
        entry, query = np.int64(0), layers.points[point]
        for layer in range(len(layers.sizes) - 1, -1, -1):
            inside = point < layers.sizes[layer]
            size = _search_layer(layers, layer, query, entry, width if inside else 1, beam)
            entry = np.int64(beam.points[0])
            if inside:
                links = layers.links[layers.starts[layer] + point, :most]
                _choose_links(layers.points, beam.points[:size], beam.closeness, links)


@allocating_kernel
def _link_back(start: int, stop: int, first: int, last: int, layers: Layers) -> None:
    """Mirror the links from points `first` to `last - 1` into shards `start` to `stop - 1`."""
    beam, most = _new_beam(layers, layers.links.shape[1] + 1, 0), layers.links.shape[1] // 2
    for layer in range(len(layers.sizes)):
        lists, room = layers.links[layers.starts[layer] :], most if layer else 2 * most
        for point in range(first, min(last, layers.sizes[layer])):
            for other in lists[point]:
                if other != NOBODY and start <= other % _SHARDS < stop:
                    _add_link(layers.points, other, lists[other, :room], point, beam)


@kernel
def _add_link(points: Array, owner: int, links: Array, new: int, beam: Beam) -> None:
    """Append a link. If the list is full, choose again from the old links and the new one."""
    for place in range(len(links) * (links[-1] == NOBODY)):
        if links[place] == NOBODY:
            links[place] = new
            return
    for link in links:
        prefetch_row(points, link)
    for size in range(len(links) + 1):
        point = links[size] if size < len(links) else np.int32(new)
        insert_sorted(
            beam.points, beam.closeness, size, point, _closeness(points, point, points[owner])
        )
    _choose_links(points, beam.points[: len(links) + 1], beam.closeness, links)


@allocating_kernel
def _answer(
    start: int,
    stop: int,
    layers: Layers,
    groups: Groups,
    queries: Array,
    own: Array,
    width: int,
    by_product: bool,
    found: Matches,
) -> None:
    """Go greedily down to the bottom layer, search it with a beam, and list the best nodes."""
    beam, k = _new_beam(layers, width, 0), found.rows.shape[1]
    for q in range(start, stop):
        entry, size, rows, scores = np.int64(0), 0, found.rows[q], found.scores[q]
        for layer in range(len(layers.sizes) - 1, -1, -1):
            size = _search_layer(layers, layer, queries[q], entry, 1 if layer else width, beam)
            entry = np.int64(beam.points[0])
        for point in beam.points[: min(size, k + 1)]:
            score = np.float32(0)
            for i in range(queries.shape[1]):
                x, y = queries[q, i], layers.points[point, i]
                score += x * y if by_product else -((x - y) ** 2)
            for row in groups.rows[groups.bounds[point] : groups.bounds[point + 1]][: k + 1]:
                if row != own[q] and score > scores[-1]:
                    insert_sorted(rows, scores, k, row, score)

"""The kernels of HNSW: search one layer, choose a point's links, and link back.

Points are numbered from the highest level down, so each layer holds the first few points, and
point 0 is in all of them. Closeness is minus the squared distance: higher is better, as for scores.
"""

from typing import NamedTuple

import numpy as np

from refimpl.core.arrays import Array
from refimpl.fast.runtime.compile import allocating_kernel, kernel
from refimpl.fast.runtime.prefetch import prefetch_row
from refimpl.search.exact import NOBODY, insert

SHARES = 64  # the points are dealt into this many shares, and a thread links back to some of them


class Layers(NamedTuple):
    """The points, and each one's links in each of its layers."""

    points: Array
    sizes: Array  # the number of points in each layer, from the bottom up
    starts: Array  # point p's list in layer l is row `starts[l] + p` of `links`
    links: Array  # padded with NOBODY


class Beam(NamedTuple):
    """Room for one search. `points` and `closeness` list the best so far, closest first."""

    points: Array
    closeness: Array
    seen: Array  # a bit for each point
    opened: Array  # a bit for each point whose links have been followed
    fresh: Array  # the unseen neighbours of one point
    path: Array  # the points opened, in order, as far as there is room


@allocating_kernel
def new_beam(layers: Layers, width: int, path_length: int) -> Beam:
    """Make room for a search that keeps `width` points."""
    bits, fresh = np.empty((2, len(layers.points) // 8 + 1), np.uint8), layers.links[0].copy()
    points, path = np.empty(width, np.int32), np.full(path_length, NOBODY, np.int32)
    return Beam(points, np.empty(width, np.float32), bits[0], bits[1], fresh, path)


@kernel
def closeness(points: Array, point: int, query: Array) -> np.float32:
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
def search_layer(
    layers: Layers, layer: int, query: Array, entry: int, width: int, beam: Beam
) -> int:
    """Keep opening the closest unopened point of the best `width`. Return how many were kept."""
    best, near = beam.points[:width], beam.closeness[:width]
    beam.seen[: layers.sizes[layer] // 8 + 1] = beam.opened[: layers.sizes[layer] // 8 + 1] = 0
    best[0], near[0], size = entry, closeness(layers.points, entry, query), 1
    _is_new(beam.seen, entry)
    place = steps = 0
    while place < size:
        point, place = best[place], place + 1
        if not _is_new(beam.opened, point):
            continue
        beam.path[steps : steps + 1], steps = point, steps + 1
        for neighbour in beam.fresh[: _unseen_neighbours(layers, layer, point, beam)]:
            value = closeness(layers.points, neighbour, query)
            if size < width or value > near[-1]:
                place = min(place, insert(best, near, size, neighbour, value))
                size = min(size + 1, width)
    return size


@kernel
def choose_links(points: Array, candidates: Array, near: Array, links: Array) -> None:
    """Fill `links` from candidates, closest first. Skip one that is closer to a link than to us."""
    count = 0
    for place, candidate in enumerate(candidates):
        for link in links[:count]:
            if closeness(points, link, points[candidate]) > near[place]:
                break
        else:
            links[count], count = candidate, count + 1
            if count == len(links):
                break
    links[count:] = NOBODY


@allocating_kernel
def link_out(start: int, stop: int, first: int, layers: Layers, width: int) -> None:
    """Give points `first + start` onwards their links. None of the batch is linked *to* yet."""
    beam, most = new_beam(layers, width, 0), layers.links.shape[1] // 2
    for point in range(first + start, first + stop):
        entry, query = np.int64(0), layers.points[point]
        for layer in range(len(layers.sizes) - 1, -1, -1):
            inside = point < layers.sizes[layer]
            size = search_layer(layers, layer, query, entry, width if inside else 1, beam)
            entry = np.int64(beam.points[0])
            if inside:
                links = layers.links[layers.starts[layer] + point, :most]
                choose_links(layers.points, beam.points[:size], beam.closeness, links)


@allocating_kernel
def link_back(start: int, stop: int, first: int, last: int, layers: Layers) -> None:
    """Mirror the links from points `first` to `last - 1` into shares `start` to `stop - 1`."""
    beam, most = new_beam(layers, layers.links.shape[1] + 1, 0), layers.links.shape[1] // 2
    for layer in range(len(layers.sizes)):
        lists, room = layers.links[layers.starts[layer] :], most if layer else 2 * most
        for point in range(first, min(last, layers.sizes[layer])):
            for other in lists[point]:
                if other != NOBODY and start <= other % SHARES < stop:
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
        insert(beam.points, beam.closeness, size, point, closeness(points, point, points[owner]))
    choose_links(points, beam.points[: len(links) + 1], beam.closeness, links)


@allocating_kernel
def descend(start: int, stop: int, layers: Layers, queries: Array, width: int, out: Array) -> None:
    """Walk greedily down to the bottom layer, search it with a beam, and list the best points."""
    beam = new_beam(layers, width, 0)
    for query in range(start, stop):
        entry, size = np.int64(0), 0
        for layer in range(len(layers.sizes) - 1, -1, -1):
            size = search_layer(layers, layer, queries[query], entry, 1 if layer else width, beam)
            entry = np.int64(beam.points[0])
        for place in range(min(size, out.shape[1])):
            out[query, place] = beam.points[place]

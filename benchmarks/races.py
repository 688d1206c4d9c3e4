"""Every job that another library does too, timed against the fastest of them on every graph."""

import os
import signal
import sys
import time
import warnings
from collections.abc import Callable
from multiprocessing import get_context
from statistics import median
from typing import Any, NamedTuple

import torch

from benchmarks import jobs
from benchmarks.pages import Table
from benchmarks.timing import two_digits
from refimpl import Graph, datasets

PATIENCE = 3  # a peer is stopped once it has taken this many times as long as we did, or a second
_STOPPED = -signal.SIGALRM


class Race(NamedTuple):
    """Our job and the peers', and what all of them get of a graph: `None` if it does not suit."""

    ours: jobs.Job
    peers: dict[str, jobs.Job]
    course: Callable[[Graph], Graph | None] = lambda graph: graph


def table(make_races: Callable[[], dict[str, Race]]) -> Table:
    """Return a row for each job and a column for each graph."""
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)  # threads that start here would be missing after a fork
    graphs, rows = jobs.graphs(), []
    for name, race in make_races().items():
        for graph in jobs.warm_ups():
            if (course := race.course(graph)) is not None:
                race.ours(course)()  # compiles
        rows.append({"Job": f"`{name}`", **{t: _cell(race, graph) for t, graph in graphs.items()}})
        print(*rows[-1].values(), sep=" | ", file=sys.stderr, flush=True)
    return rows


def _cell(race: Race, graph: Graph) -> str:
    if (course := race.course(graph)) is None:
        return ""
    own = _seconds(race.ours, course, 600)
    assert own is not None
    best, winner, ran = max(PATIENCE * own, 1), None, False
    for name, peer in race.peers.items():
        seconds = _seconds(peer, course, best)
        ran |= seconds is not None
        if seconds is not None and seconds < best:
            best, winner = seconds, name
    ratio = f"{'' if winner else '>'}{two_digits(best / own)}x" if ran else "peers fail"
    return f"{two_digits(own)} s, {ratio}" + (
        f" {winner}" if winner and race.peers.keys() - {winner} else ""
    )


def _seconds(job: jobs.Job, graph: Graph, limit: float) -> float | None:
    """Time a job in a process of its own. Return `limit` if it is stopped, `None` if it fails."""
    context = get_context("fork")
    inbox, outbox = context.Pipe(duplex=False)
    process = context.Process(target=_report, args=(job, graph, limit, outbox))
    process.start()
    process.join()
    return inbox.recv() if inbox.poll() else limit if process.exitcode == _STOPPED else None


def _report(job: jobs.Job, graph: Graph, limit: float, outbox: Any) -> None:
    torch.set_num_threads(os.cpu_count() or 1)
    job(jobs.with_labels(datasets.load("karate")))()  # loads the library
    call = job(graph)
    times: list[float] = []
    signal.signal(signal.SIGALRM, signal.SIG_DFL)  # which also ends compiled code
    while len(times) < 9 and sum(times) < 0.5:
        signal.setitimer(signal.ITIMER_REAL, limit)
        began = time.perf_counter()
        call()
        times.append(time.perf_counter() - began)
    outbox.send(median(times))

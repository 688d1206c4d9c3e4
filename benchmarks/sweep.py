"""Time every job on every graph. A long one is interrupted as by Ctrl-C. This needs Linux."""

import ctypes
import os
import signal
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from tqdm import tqdm

from benchmarks import jobs
from benchmarks.pages import Table
from benchmarks.timing import two_digits
from refimpl import datasets, methods
from refimpl.walk import DeepWalk, WalkLearner

PATIENCE = 3.0  # seconds, before a job is interrupted
_IN_STAGES = {"features", "walklets", "harp", "grarep", "netmf", "dngr", "HNSW"}
_IN_STAGES |= {"compare", "link_prediction", "recommendation"}


@dataclass
class Outcome:
    """How a call ended: "done", "stopped" or "refused". `seconds` runs to that end."""

    ending: str
    seconds: float
    mebibytes: float
    estimate: float | None = None

    def __str__(self) -> str:
        if self.ending == "refused":
            return f"refused, {self.seconds:.1f}"
        if self.ending == "done":
            return f"{two_digits(self.seconds)} / {self.mebibytes:.0f}"
        total = f"~{two_digits(self.estimate)}" if self.estimate else f">{PATIENCE:g}"
        late = self.seconds - PATIENCE
        return f"{total} / {self.mebibytes:.0f}" + (f", {late:.0f} s to stop" if late > 2 else "")


def table(make_jobs: Callable[[], dict[str, jobs.Job]]) -> Table:
    """Return a row for each job and a column for each graph."""
    warnings.simplefilter("ignore")
    graphs, rows = jobs.graphs(), []
    small = jobs.with_labels(datasets.block_model([300, 300], 0.02, 0.002))
    for name, job in make_jobs().items():
        for graph in small, jobs.with_labels(datasets.load("drosophila")):
            with suppress(ValueError):
                job(graph)()  # compiles
        rows.append(
            {"Job": f"`{name}`", **{t: str(measure(job(graph))) for t, graph in graphs.items()}}
        )
        if name in _IN_STAGES:  # a bar shows only the present stage
            rows[-1] = {title: cell.replace("~", ">") for title, cell in rows[-1].items()}
        print(*rows[-1].values(), sep=" | ", file=sys.stderr, flush=True)
    return rows


def growth() -> Table:
    """Run each method briefly on two block models, one with ten times the nodes and edges."""
    warnings.simplefilter("ignore")
    brief = {"walks_per_node": 1, "epochs": 3, "sampled": True, "base": DeepWalk(walks_per_node=1)}
    rows = []
    for name, entry in methods.METHODS.items():
        method, small = entry.load()(), 600 if entry.quadratic else 5000
        method = method.replace(**{k: v for k, v in brief.items() if hasattr(method, k)})
        method = method.replace(epochs=1) if isinstance(method, WalkLearner) else method
        sizes = 600, small, 10 * small  # the first compiles
        graphs = (datasets.block_model([n // 4] * 4, 32 / n, 2 / n) for n in sizes)
        _, few, many = (measure(partial(method.embed, graph), patience=600) for graph in graphs)
        cells = {"Nodes": f"{small:,}", "Small": str(few), "Tenfold": str(many)}
        rows.append(
            {"Method": f"`{name}`", **cells, "Time grows": f"{many.seconds / few.seconds:.0f}x"}
        )
    return rows


def starting() -> Table:
    """Time whole commands on the karate club: with nothing compiled yet, and again."""
    embeds = [f"embed edges.csv --output vectors.npz --method {name}" for name in _ONE_OF_EACH_KIND]
    commands = [
        "--help",
        *embeds,
        "similar vectors.npz 0",
        "predict edges.csv",
        "compare edges.csv",
    ]
    karate, rows = datasets.load("karate"), []
    with TemporaryDirectory() as folder:
        karate.edges().to_csv(Path(folder, "edges.csv"), index=False)
        for number, command in enumerate(commands):
            shown = command.replace(" edges.csv", "").replace(" --output vectors.npz", "")
            rows.append({"Command": f"`{shown}`"})
            for column in "First, s", "Again, s":
                began, cache = time.perf_counter(), {"NUMBA_CACHE_DIR": f"{folder}/{number}"}
                words = [sys.executable, "-m", "refimpl.cli", *command.split()]
                subprocess.run(
                    words, cwd=folder, env=os.environ | cache, check=True, capture_output=True
                )
                rows[-1][column] = two_digits(time.perf_counter() - began)
    return rows


_ONE_OF_EACH_KIND = ["features", "eigenmaps", "hope", "node2vec", "netmf", "fastrp", "gravity_vae"]


def measure(call: Callable[[], Any], patience: float = PATIENCE) -> Outcome:
    """Run a call. If it is interrupted, estimate its whole time from its progress bars."""
    bars: list[_Bar] = []
    estimates: list[float] = []

    def bar(**settings: Any) -> "_Bar":
        made = _Bar(total=settings["total"], disable=True)
        if settings["desc"] != "counting visits":  # which says nothing of the training to come
            bars.append(made)
        return made

    def interrupt(*_: Any) -> None:
        now = time.perf_counter()
        moving = [b for b in bars if 0 < b.done < b.total and not b.finished]
        estimates.extend(b.began - began + (now - b.began) * b.total / b.done for b in moving)
        raise KeyboardInterrupt

    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before, ending, began = _mebibytes("VmRSS"), "done", time.perf_counter()
    signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, patience)
    try:
        with patch("refimpl.numerics.progress.tqdm", bar):
            call()
    except KeyboardInterrupt:
        ending = "stopped"
    except ValueError:
        ending = "refused"
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    seconds = time.perf_counter() - began
    return Outcome(
        ending, seconds, max(_mebibytes("VmHWM") - before, 0), max(estimates, default=None)
    )


class _Bar(tqdm):
    """A hidden bar that still counts."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.began, self.done, self.finished = time.perf_counter(), 0.0, False

    def update(self, n: float | None = 1) -> None:
        self.done += n or 0

    def close(self) -> None:
        self.finished = True


def _mebibytes(field: str) -> float:
    return int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0]) / 1024

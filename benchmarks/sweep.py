"""Time every job on every graph. A long one is interrupted as by Ctrl-C. This needs Linux."""

import ctypes
import os
import signal
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from tqdm import tqdm

from benchmarks import jobs
from benchmarks.pages import Table
from refimpl import datasets, methods

PATIENCE = 5.0  # seconds, before a job is interrupted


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
            return f"{_short(self.seconds)} / {self.mebibytes:.0f}"
        total = f"~{_short(self.estimate)}" if self.estimate else f">{PATIENCE:g}"
        late = self.seconds - PATIENCE
        return f"{total} / {self.mebibytes:.0f}" + (f", {late:.0f} s to stop" if late > 2 else "")


def table(make_jobs: Callable[[], dict[str, jobs.Job]]) -> Table:
    """Return a row for each job and a column for each graph."""
    warnings.simplefilter("ignore")
    graphs, rows = jobs.graphs(), []
    small = jobs.with_labels(datasets.block_model([300, 300], 0.02, 0.002))
    for name, job in make_jobs().items():
        for graph in small, jobs.with_labels(datasets.load("drosophila")):
            job(graph)()  # compiles
        rows.append(
            {"": f"`{name}`", **{t: str(measure(job(graph))) for t, graph in graphs.items()}}
        )
        print(*rows[-1].values(), sep=" | ", file=sys.stderr, flush=True)
    return rows


def growth() -> Table:
    """Run each method on two block models of the same mean degree, one with ten times the nodes."""
    warnings.simplefilter("ignore")
    rows = []
    for name, job in jobs.method_jobs().items():
        small = 1000 if methods.METHODS[name].quadratic else 6000
        sizes = [datasets.block_model([n // 4] * 4, 32 / n, 2 / n) for n in (small, 10 * small)]
        job(datasets.block_model([300, 300], 0.02, 0.002))()
        outcomes = [measure(job(graph)) for graph in sizes]
        few, many = (outcome.estimate or outcome.seconds for outcome in outcomes)
        known = all(outcome.ending == "done" or outcome.estimate for outcome in outcomes)
        cells = {"Small": str(outcomes[0]), "Tenfold": str(outcomes[1])}
        rows.append(
            {
                "": f"`{name}`",
                "Nodes": f"{small:,}",
                **cells,
                "Time": f"{many / few:.0f}x" * bool(known),
            }
        )
    return rows


def starting() -> Table:
    """Time whole commands on the karate club: with nothing compiled yet, and again."""
    embeds = [f"embed edges.csv --labels labels.csv --method {name}" for name in _ONE_OF_EACH_KIND]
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
        assert karate.labels is not None
        karate.labels.to_csv(Path(folder, "labels.csv"), header=False)
        for number, command in enumerate(commands):
            shown = command.replace(" edges.csv", "").replace(" --labels labels.csv", "")
            rows.append({"Command": f"`{shown}`"})
            for column in "First, s", "Again, s":
                began, cache = time.perf_counter(), {"NUMBA_CACHE_DIR": f"{folder}/{number}"}
                words = [sys.executable, "-m", "refimpl.cli", *command.split()]
                subprocess.run(
                    words, cwd=folder, env=os.environ | cache, check=True, capture_output=True
                )
                rows[-1][column] = _short(time.perf_counter() - began)
    return rows


_ONE_OF_EACH_KIND = ["features", "graphwave", "eigenmaps", "gf", "hope", "deepwalk", "node2vec"]
_ONE_OF_EACH_KIND += ["line", "walklets", "harp", "netmf", "fastrp", "sdne", "gcn", "gravity_vae"]


def measure(call: Callable[[], Any]) -> Outcome:
    """Run a call. If it is interrupted, estimate its whole time from its progress bars."""
    bars: list[_Bar] = []
    estimates: list[float] = []

    def bar(**settings: Any) -> "_Bar":
        bars.append(_Bar(total=settings["total"], disable=True))
        return bars[-1]

    def interrupt(*_: Any) -> None:
        now = time.perf_counter()
        moving = [b for b in bars if 0 < b.done < b.total and not b.finished]
        estimates.extend(b.began - began + (now - b.began) * b.total / b.done for b in moving)
        raise KeyboardInterrupt

    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before, ending, began = _mebibytes("VmRSS"), "done", time.perf_counter()
    signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, PATIENCE)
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


def _short(seconds: float) -> str:
    return f"{float(f'{seconds:.2g}'):g}"

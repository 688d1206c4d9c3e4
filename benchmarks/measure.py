"""Measure one call's time and memory. A long one is interrupted as by Ctrl-C. This needs Linux."""

import ctypes
import signal
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest.mock import patch

from tqdm import tqdm

from benchmarks.timing import two_digits

WATCHED = 3.0  # seconds for which a bar must have been moving, for an estimate


@dataclass
class Outcome:
    """How a call ended: "done", "estimated", "stopped" or "refused"."""

    ending: str
    seconds: float
    mebibytes: float
    late: float = 0  # the seconds from the interrupt to the end

    def __str__(self) -> str:
        if self.ending == "refused":
            return f"refused, {self.seconds:.1f}"
        mark = {"done": "", "estimated": "~", "stopped": ">"}[self.ending]
        slow = f", {self.late:.0f} s to stop" if self.late > 2 else ""
        return f"{mark}{two_digits(self.seconds)} / {self.mebibytes:.0f}{slow}"


def measure(call: Callable[[], Any], steady: str | None = None, patience: float = 600) -> Outcome:
    """Run a call, but only until the progress bar that is described as `steady` tells its end."""
    bars: list[_Bar] = []
    interrupted: list[float] = []
    outcome = Outcome("done", 0, 0)

    def new_bar(**settings: Any) -> "_Bar":
        bars.append(_Bar(settings["total"], settings["desc"]))
        return bars[-1]

    def look(*_: Any) -> None:
        now = time.perf_counter()
        for bar in bars:
            if bar.name == steady and 0 < bar.done < 0.6 * bar.total and bar.age() > WATCHED:
                outcome.ending, outcome.seconds = "estimated", bar.end() - began
        if outcome.ending == "done" and now - began > patience:
            outcome.ending, outcome.seconds = "stopped", patience
        if outcome.ending != "done" and not interrupted:
            interrupted.append(now)
            raise KeyboardInterrupt

    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before, began = _mebibytes("VmRSS"), time.perf_counter()
    signal.signal(signal.SIGALRM, look)
    signal.setitimer(signal.ITIMER_REAL, 0.5, 0.5)
    try:
        with patch("refimpl.core.progress.tqdm", new_bar):
            call()
    except KeyboardInterrupt:
        if not interrupted:
            raise
        outcome.late = time.perf_counter() - interrupted[0]
    except ValueError:
        outcome.ending = "refused"
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    outcome.seconds = outcome.seconds or time.perf_counter() - began
    outcome.mebibytes = max(_mebibytes("VmHWM") - before, 0)
    return outcome


class _Bar(tqdm):
    """A hidden bar that still counts."""

    def __init__(self, total: float, name: str) -> None:
        super().__init__(total=total, disable=True)
        self.name, self.done = name, 0.0
        self.began = self.moved = time.perf_counter()

    def update(self, n: float | None = 1) -> None:
        self.done, self.moved = self.done + (n or 0), time.perf_counter()

    def close(self) -> None:
        self.name = ""

    def age(self) -> float:
        return self.moved - self.began

    def end(self) -> float:
        return self.began + self.age() * self.total / self.done


def _mebibytes(field: str) -> float:
    return int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0]) / 1024

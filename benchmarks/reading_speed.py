"""Reading an edge list, against pandas."""

from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.pages import Table
from benchmarks.timing import take_turns
from refimpl import read_graph


def reading() -> Table:
    """Time files with and without weights."""
    rng = np.random.default_rng(0)
    with TemporaryDirectory() as folder:
        path = Path(folder) / "edges.csv"
        ends = rng.integers(0, 10**6, (10**7, 2)).tolist()
        path.write_text("source,target\n" + "".join(f"n{u},n{v}\n" for u, v in ends))
        table = [{"File": "names", **_race(path)}]
        rows = zip(ends, rng.random(len(ends)).tolist(), strict=True)
        path.write_text(
            "source,target,weight\n" + "".join(f"n{u},n{v},{w:.4f}\n" for (u, v), w in rows)
        )
        del ends, rows
        return [*table, {"File": "names and weights", **_race(path)}]


def _race(path: Path) -> dict[str, str]:
    def by_pandas(_: int) -> int:
        frame = pd.read_csv(path, dtype=str)
        return len(pd.factorize(pd.concat([frame.source, frame.target]))[1])

    ours, theirs = take_turns(lambda _: read_graph(path).n_nodes, by_pandas, repeats=3)
    assert ours.results == theirs.results
    times = median(ours.seconds) / median(theirs.seconds)
    return {"refimpl, s": str(ours), "pandas, s": str(theirs), "Times as long": f"{times:.2f}"}

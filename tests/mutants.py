"""`make mutants`: plant plausible mistakes in a copy of the package, one at a time.

Each must make the named tests fail.
"""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.graphs import ROOT

# The mistake, the file, the right code, the wrong code, and the tests.
MUTANTS = [
    (
        "p is used for q",
        "walk/steps.py",
        "        return 1.0\n    return 1 / q",
        "        return 1.0\n    return 1 / p",
        "walk/test_walks.py",
    ),
    (
        "noise is not flattened",
        "walk/objectives.py",
        "** 0.75",
        "** 1.0",
        "walk/test_objectives.py",
    ),
    (
        "NetMF drops its logarithm",
        "numerics/square.py",
        "np.log(np.maximum(rows, 1, out=rows), out=rows)",
        "np.maximum(rows - 1, 0, out=rows)",
        "factorization/test_pointwise.py",
    ),
    (
        "Katz omits the first step",
        "factorization/hope.py",
        "geometric_series(decay * A) @ threaded(decay * A)",
        "geometric_series(decay * A)",
        "factorization/test_hope.py",
    ),
    ("FastRP turns hubs up", "fastrp.py", "logs = power *", "logs = -power *", "test_fastrp.py"),
    (
        "gravity uses the source's mass",
        "gravity.py",
        "return targets[..., -1] -",
        "return sources[..., -1] -",
        "deep/test_autoencoders.py",
    ),
    (
        "the divergence is n times too strong",
        "deep/autoencoder.py",
        "len(means) ** 2",
        "len(means)",
        "deep/test_autoencoders.py",
    ),
    (
        "the GCN normalises by rows",
        "deep/layers.py",
        "return normalised_adjacency(",
        "return row_shares(",
        "deep",
    ),
    (
        "SDNE's edge weight is outside the square",
        "deep/sdne.py",
        "torch.where(rows > 0, edge_weight, 1.0)",
        "torch.where(rows > 0, edge_weight**0.5, 1.0)",
        "deep/test_rows.py",
    ),
    (
        "a test edge's mirror stays in training",
        "evaluation/pairs.py",
        "mirrored=not graph.directed",
        "mirrored=False",
        "evaluation/test_splits.py",
    ),
    (
        "a method sees the test labels",
        "evaluation/labels.py",
        "(graph.replace(labels=labels))",
        "(graph)",
        "evaluation/test_labels.py",
    ),
    (
        "tuning sees the test edges",
        "evaluation/tuning.py",
        "link_prediction(method, split.train,",
        "link_prediction(method, graph,",
        "evaluation/test_compare.py",
    ),
    (
        "a split by time keeps later weights",
        "evaluation/timeline.py",
        "(edges.graph(past),",
        "(edges.graph(before_test),",
        "evaluation/test_runs_and_time.py",
    ),
    (
        "known links are recommended",
        "search/recommendation.py",
        "(graph.adjacency[rows] + marks(",
        "(marks(",
        "search",
    ),
    (
        "a timestamp is a weight",
        "files/columns.py",
        "if not could_be_times(weights):",
        "if True:",
        "files/test_edge_list.py",
    ),
]


def survives(copy, file, right, wrong, tests):
    path = copy / "refimpl" / file
    source = path.read_text(encoding="utf-8")
    path.write_text(source.replace(right, wrong), encoding="utf-8")
    command = [sys.executable, "-m", "pytest", "--exitfirst", f"tests/{tests}"]
    run = subprocess.run(command, cwd=copy, capture_output=True, text=True, check=False)
    path.write_text(source, encoding="utf-8")
    assert run.returncode in (0, 1), run.stdout
    return run.returncode == 0


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        for name in "refimpl", "tests":
            shutil.copytree(ROOT / name, Path(folder, name))
        shutil.copytree(ROOT / "data", Path(folder, "refimpl", "data"))
        shutil.copy(ROOT / "pyproject.toml", folder)
        named = {f"tests/{tests}" for *_, tests in MUTANTS}  # which must pass with no mistake
        subprocess.run([sys.executable, "-m", "pytest", "--quiet", *named], cwd=folder, check=True)
        survivors = 0
        for mistake, *change in MUTANTS:
            missed = survives(Path(folder), *change)
            survivors += missed
            print(f"{'MISSED' if missed else 'caught'}: {mistake}", flush=True)
    raise SystemExit(bool(survivors))

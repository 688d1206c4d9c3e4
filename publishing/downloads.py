"""The files that go beside the built pages."""

import base64
import csv
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import nbformat

from publishing.workbooks import workbook

WORKBOOKS = "workbooks"  # a folder of the site


def wheel_name(root: Path) -> str:
    """Return the name that the package's wheel will have."""
    project = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    return f"{project['name'].replace('-', '_')}-{project['version']}-py3-none-any.whl"


def write_wheel(root: Path, folder: Path) -> None:
    """Build the wheel from a copy, because setuptools would keep stale files in `build`."""
    with tempfile.TemporaryDirectory() as copy:
        for name in "refimpl", "data":
            shutil.copytree(
                root / name, Path(copy, name), ignore=shutil.ignore_patterns("__pycache__")
            )
        for name in "pyproject.toml", "README.md", "LICENSE":
            shutil.copy(root / name, copy)
        alone = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"]
        command = [sys.executable, "-m", "pip", "wheel", *alone, "--wheel-dir", str(folder), copy]
        subprocess.run(command, check=True)


def write_workbooks(root: Path, site: Path, address: str, site_address: str) -> None:
    """Write each chapter's workbook."""
    folder = _emptied(site / WORKBOOKS / "chapters")
    for path in sorted(root.glob("chapters/*.ipynb")):
        nbformat.write(workbook(nbformat.read(path, 4), address, site_address), folder / path.name)


def write_figures(root: Path, folder: Path) -> None:
    """Write each stored figure as a PNG file, and a table that says what each shows."""
    rows, folder = [("file", "shows")], _emptied(folder)
    for path in sorted(root.glob("chapters/*.ipynb")):
        figures = [
            (
                output.data["image/png"],
                cell.metadata.get("mystnb", {}).get("image", {}).get("alt", ""),
            )
            for cell in nbformat.read(path, 4).cells
            for output in cell.get("outputs", [])
            if "image/png" in output.get("data", {})
        ]
        for number, (image, description) in enumerate(figures, 1):
            rows.append((f"{path.stem}_{number}.png", description))
            (folder / rows[-1][0]).write_bytes(base64.b64decode(image))
    with (folder / "figures.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(rows)


def _emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder

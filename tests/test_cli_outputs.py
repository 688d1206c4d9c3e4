"""A command replaces each output whole, or not at all."""

import errno
from pathlib import Path

import pytest
from matplotlib.figure import Figure

from refimpl.cli import main


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_graph(tmp_path, monkeypatch, karate):
    monkeypatch.chdir(tmp_path)
    karate.edges()[["source", "target"]].to_csv("club.csv", index=False)


def test_a_full_disk_leaves_the_earlier_picture_whole(monkeypatch, capsys):
    def fill_the_disk(figure, file, **settings):
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    Path("p.png").write_bytes(b"earlier")
    monkeypatch.setattr(Figure, "savefig", fill_the_disk)
    assert main(["compare", "club.csv", "--methods", "hope", "--plot", "p.png"]) == 1
    assert "p.png: No space left" in capsys.readouterr().err
    assert Path("p.png").read_bytes() == b"earlier" and len(list(Path().iterdir())) == 2


@pytest.mark.parametrize("command", ["embed", "predict", "compare"])
def test_a_file_that_excel_holds_is_refused_before_the_work(command, monkeypatch, capsys):
    def open_unless_locked(path, mode="r", *rest, **settings):
        if path.name == "out.csv" and mode not in ("r", "rb"):
            raise PermissionError(errno.EACCES, "Permission denied", str(path))
        return usual_open(path, mode, *rest, **settings)

    Path("out.csv").write_text("earlier")
    usual_open = Path.open
    monkeypatch.setattr(Path, "open", open_unless_locked)
    assert main([command, "club.csv", "--output", "out.csv"]) == 1
    (line,) = capsys.readouterr().err.splitlines()  # not even the graph was read
    assert line.startswith("error: out.csv: ") and "open in another program" in line

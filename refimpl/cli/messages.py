"""Say things in the command line's own words."""

import re
import sys
from typing import Any

_SWITCHES = {
    "header=True": "--header",
    "header=False": "--no-header",
    "directed=True or directed=False": "--directed or --undirected",
    "weight=False": "--no-weight",
    "sides=True": "--sides USER,ITEM",
    "sides=False": "--sides none",
    "sides=('user', 'item')": "--sides user,item",
    "; pass graph.undirected() to avoid this warning": "",
    "raw_weights=True": "--raw-weights yes",
    "add them with graph.replace(labels=...)": "give a file of them with --labels",
    "; use save or to_csv": "; write .npz or .csv",
    "; use save": "; write .npz",
    "Embedding.save": "refimpl embed",
}
_VALUED = "weight|source|target|separator|decimal|comment|encoding|sheet|skip|column|side"
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def explain(problem: Any) -> str:
    """Return an error or a warning as one line, with Python's settings turned into options."""
    if isinstance(problem, OSError) and problem.filename:
        return f"{problem.filename}: {problem.strerror}"
    text = " ".join(str(problem).splitlines()) or "there is not enough memory"
    for setting, option in _SWITCHES.items():
        text = text.replace(setting, option)
    text = re.sub(rf"(?<= )(?<!table )({_VALUED})=(?=['\d])", r"--\1 ", text)
    text = re.sub(r"(?<=set )(separator)\b|(?<=out of )(columns)\b", r"--\1\2", text)
    return text.replace("raise most_", "raise --most-")


def say(text: str) -> None:
    """Tell the user what is going on, and keep it out of the results."""
    print(_CONTROL.sub("?", text), file=sys.stderr)


def show(text: str) -> None:
    """Print a result. A name cannot send commands to the terminal."""
    print(_CONTROL.sub("?", text))

"""The options that say how to read a graph, which three commands share."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from refimpl.cli.messages import say

if TYPE_CHECKING:
    from refimpl import Graph


def _option(text: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=text, metavar=metavar, show_default=False)


def load(
    path: Path,
    *,
    directed: Annotated[
        bool | None, _option("Whether each row is an arc.", "--directed/--undirected")
    ] = None,
    source: Annotated[str | None, _option("First nodes: a heading, or a position from 0.")] = None,
    target: Annotated[str | None, _option("Second nodes, likewise.")] = None,
    weight: Annotated[str | None, _option("Weights, likewise. Larger means closer.")] = None,
    no_weight: Annotated[bool, _option("Ignore any weights.", "--no-weight")] = False,
    count_repeats: Annotated[
        bool, _option("Weigh edges by their rows.", "--count-repeats")
    ] = False,
    sides: Annotated[
        str | None, _option("Keep the two columns' nodes apart.", metavar="USER,ITEM")
    ] = None,
    header: Annotated[bool | None, _option("Whether the first row names the columns.")] = None,
    skip: Annotated[int, _option("Lines to pass over at the top.")] = 0,
    separator: Annotated[str | None, _option("One character, or tab, or space.")] = None,
    decimal: Annotated[str | None, _option("The decimal mark: . or ,")] = None,
    comment: Annotated[str | None, _option("Skip lines that start with this.")] = None,
    encoding: Annotated[str | None, _option("For text that is not Unicode: cp1252, say.")] = None,
    sheet: Annotated[str | None, _option("The workbook's sheet.")] = None,
    labels: Annotated[Path | None, _option("A table of nodes and their labels.")] = None,
    features: Annotated[Path | None, _option("A table of nodes and their numbers.")] = None,
    column: Annotated[str | None, _option("The column of labels.")] = None,
    columns: Annotated[str | None, _option("The columns of features.", metavar="A,B")] = None,
    side: Annotated[str | None, _option("The side that those two tables are about.")] = None,
    node_table: Annotated[
        list[str] | None,
        _option(
            "A reading option for those two tables, such as sheet=People.", metavar="KEY=VALUE"
        ),
    ] = None,
) -> "Graph":
    """Read a graph with its labels and features, and say what was read."""
    from refimpl import files
    from refimpl.cli.settings import parse_value
    from refimpl.files.text import reading

    if no_weight and weight is not None:
        raise ValueError("--weight and --no-weight contradict each other")
    shared: dict[str, Any] = {"decimal": decimal, "comment": comment, "encoding": encoding}
    layout: dict[str, Any] = {
        "header": header,
        "skip": skip,
        "sheet": sheet,
        "separator": _character(separator),
    }
    edges = files.read_edges(
        path,
        directed=directed,
        source=_column(source),
        target=_column(target),
        weight=False if no_weight else _column(weight),
        count_repeats=count_repeats,
        sides=None if sides is None else sides != "none" and tuple(sides.split(",")),  # type: ignore[arg-type]
        **layout | shared,
    )
    with reading(path):
        graph = edges.graph()
    say(f"Read {edges.summary(graph)}.")
    for key, _, value in (pair.partition("=") for pair in node_table or []):
        if key not in {*layout, *shared, "node"}:
            raise ValueError(f"--node-table takes node, {', '.join(layout | shared)}, not {key!r}")
        parsers = {
            "header": parse_value,
            "skip": parse_value,
            "node": _column,
            "separator": _character,
        }
        shared[key] = parsers.get(key, str)(value)
    try:
        if labels is not None:
            found = files.read_labels(labels, graph, column=_column(column), side=side, **shared)
            graph = graph.replace(labels=found)
            say(f"Read {found.explode().nunique():,} labels for {len(found):,} of the nodes.")
        if features is not None:
            chosen: Any = columns and [_column(name) for name in columns.split(",")]
            numbers = files.read_features(features, graph, columns=chosen, side=side, **shared)
            graph = graph.replace(features=numbers)
            say(f"Read {numbers.shape[1]:,} features for each node.")
    except ValueError as error:
        raise ValueError(_for_node_tables(str(error))) from None
    return graph


def reads_a_graph(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command that ends in `**reading` the options of `load`."""
    own = list(inspect.signature(command).parameters.values())[:-1]
    shared = list(inspect.signature(load).parameters.values())[1:]
    command.__signature__ = inspect.Signature(own + shared)  # type: ignore[attr-defined]
    command.__annotations__ = {option.name: option.annotation for option in own + shared}
    return command


def _column(text: str | None) -> str | int | None:
    return int(text) if text is not None and text.isdecimal() else text


def _character(text: str | None) -> str | None:
    return {"tab": "\t", r"\t": "\t", "space": " "}.get(text or "", text)


def _for_node_tables(message: str) -> str:
    """The plain options for a header and a sheet are about the edges' file."""
    for setting, value in ("header=True", "header=yes"), ("header=False", "header=no"):
        message = message.replace(setting, f"--node-table {value}")
    return message.replace(" sheet=", " --node-table sheet=").replace(
        " node=", " --node-table node="
    )

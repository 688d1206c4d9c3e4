"""The commands. Each reads its options, calls the package, and prints."""

import time
from pathlib import Path
from typing import Annotated, Any

import typer

from refimpl.cli.inputs import load, reads_a_graph
from refimpl.cli.messages import say, show
from refimpl.cli.settings import describe, make, parse_value, split_words, takes

app = typer.Typer(
    help="Turn a file of edges into vectors, similar nodes, missing links or a comparison.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["--help", "-h"]},
)
_OPEN = {"ignore_unknown_options": True}
_WRITERS = {".csv": "to_csv", ".npz": "save", ".txt": "to_word2vec", ".vec": "to_word2vec"}
Words = Annotated[
    list[str],
    typer.Argument(
        metavar="FILE",
        help="The edges, and then any settings, such as --q 0.5; see `refimpl methods NAME`.",
    ),
]
Table = Annotated[Path | None, typer.Option(help="Also write the table to this .csv file.")]


@app.command(context_settings=_OPEN)
@reads_a_graph
def embed(
    words: Words,
    method: Annotated[str, typer.Option(help="`refimpl methods` lists them.")] = "node2vec",
    dim: Annotated[int | None, typer.Option(help="The number of dimensions.")] = None,
    output: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            help="A .csv, .npz or word2vec .txt file; may be repeated. [default: vectors.npz]",
        ),
    ] = None,
    **reading: Any,
) -> None:
    """Write a vector for each node."""
    from refimpl.core.export import word2vec_names

    path, settings = split_words(words)
    outputs = output or [Path("vectors.npz")]
    if not output and outputs[0].exists():
        raise ValueError(f"{outputs[0]} exists; name it with --output to replace it, or another")
    _check_outputs(outputs, list(_WRITERS), path, reading)
    chosen = make(method, settings | ({} if dim is None else {"dim": str(dim)}))
    graph = load(path, **reading)
    began = time.perf_counter()
    writers = {file: _WRITERS[file.suffix.lower()] for file in outputs}
    if "to_word2vec" in writers.values():
        word2vec_names(graph.nodes)  # refused before the work, and not after
    _mention_unused(chosen, graph)
    embedding = chosen.embed(graph)
    say(f"Made {embedding.dim} dimensions with {method} in {time.perf_counter() - began:.1f} s.")
    for file, writer in writers.items():
        getattr(embedding, writer)(file)
        say(f"Wrote {file}.")


@app.command()
def similar(
    file: Annotated[Path, typer.Argument(help="An .npz file that `refimpl embed` wrote.")],
    name: Annotated[str, typer.Argument(help="A node. Put -- before one that starts with a dash.")],
    top: Annotated[int, typer.Option(min=1, help="How many to list.")] = 10,
) -> None:
    """List the nodes that are most like a given one."""
    from refimpl import Embedding

    if file.suffix.lower() in _WRITERS and file.suffix.lower() != ".npz":
        raise ValueError(f"this needs the .npz file from `embed --output vectors.npz`, not {file}")
    embedding = Embedding.load(file)
    node = name if name in embedding else next((n for n in embedding if str(n) == name), name)
    _show_rows(embedding.most_similar(node, top).rename_axis("node").reset_index())


@app.command(context_settings=_OPEN)
@reads_a_graph
def predict(
    words: Words,
    method: Annotated[str, typer.Option(help="A method, or a link score such as katz.")] = "hope",
    top: Annotated[int, typer.Option(min=1, help="How many to list.")] = 20,
    node: Annotated[str | None, typer.Option(help="List only this node's links.")] = None,
    output: Table = None,
    **reading: Any,
) -> None:
    """List the likeliest missing links."""
    from refimpl import search
    from refimpl.core.export import write_rows

    path, settings = split_words(words)
    _check_outputs([output], [".csv"], path, reading)
    link_score = _link_score(method)
    chosen = link_score or make(method, settings)
    graph = load(path, **reading)
    if link_score and settings:
        raise ValueError(f"{method} has no setting --{next(iter(settings))}")
    graph.rows([] if node is None else [node])  # a mistyped name is refused before the work
    _mention_unused(chosen, graph)
    scorer = chosen(graph) if link_score else chosen.embed(graph)
    if node is None:
        links = search.missing_links(scorer, graph, k=top)
    else:
        links = search.recommend(scorer, graph, node, k=top).drop(columns="rank")
    say(f"Ranked by {method}. Only the order of the scores has meaning.")
    _show_rows(links)
    if output is not None:
        write_rows(output, links)


@app.command(context_settings=_OPEN)
@reads_a_graph
def compare(
    words: Words,
    methods: Annotated[
        str, typer.Option("--methods", "--method", help="Names, with commas between them.")
    ] = "eigenmaps,hope,node2vec,fastrp",
    repeats: Annotated[int, typer.Option(help="The number of runs.")] = 3,
    output: Table = None,
    plot: Annotated[Path | None, typer.Option(help="Draw it in a .png, .svg or .pdf file.")] = None,
    **reading: Any,
) -> None:
    """Measure methods and baselines on the graph. A setting goes to each method that has it."""
    from refimpl import evaluation
    from refimpl.core.method import LOGARITHM_NOTICE, has_heavy_tailed_counts
    from refimpl.core.storage import replacing

    path, settings = split_words(words)
    _check_outputs([output], [".csv"], path, reading)
    _check_outputs([plot], [".png", ".svg", ".pdf"], path, reading)
    entrants = {}
    unused = set(settings)
    for name in map(str.strip, methods.split(",")):
        try:
            own = {} if _link_score(name) else {k: v for k, v in settings.items() if takes(name, k)}
            entrants[name] = _link_score(name) or make(name, own)
            unused -= set(own)
        except ImportError:  # its row will say what to install
            entrants[name] = name
    if unused:
        raise ValueError(f"none of {methods} has the setting --{min(unused).replace('_', '-')}")
    seed: Any = parse_value(settings.get("seed", "0"))
    graph = load(path, **reading)
    if has_heavy_tailed_counts(graph) and not parse_value(settings.get("raw_weights", "no")):
        say(f"warning: {LOGARITHM_NOTICE}")
    result = evaluation.compare(entrants, graph, repeats=repeats, seed=seed)
    show(str(result))
    say(f"Mean ± standard deviation of {repeats} runs. Higher is better, except for the time.")
    if output is not None:
        result.to_csv(output)
    if plot is not None:
        with replacing(plot) as file:
            result.plot().savefig(file, format=plot.suffix[1:], dpi=150, bbox_inches="tight")


@app.command("methods")
def list_methods(name: Annotated[str | None, typer.Argument(help="One method.")] = None) -> None:
    """List the methods, or the settings of one."""
    from refimpl.features import LINK_SCORES
    from refimpl.methods import METHODS

    if name is not None:
        return show(describe(name))
    for entry in METHODS.values():
        traits = {
            "groups by role": entry.roles,
            "ignores direction": not entry.direction,
            "can use features": entry.features,
            "needs labels": entry.supervised,
            "quadratic cost": entry.quadratic,
            "needs PyTorch": entry.path.startswith(("refimpl.deep", "refimpl.gravity")),
        }
        show(f"{entry.name:19}{', '.join(trait for trait, has in traits.items() if has)}".rstrip())
    show(f"\nFor predict and compare, also: {', '.join(LINK_SCORES)}")


def _link_score(name: str) -> Any:
    from refimpl.features import LINK_SCORES

    return LINK_SCORES.get(name.lower().replace("-", "_"))


def _mention_unused(method: Any, graph: Any) -> None:
    from refimpl.methods import entry_of

    entry = entry_of(method)
    ignores = not (entry and entry.features) or getattr(method, "feature_share", 1) == 0
    if graph.features is not None and ignores:
        say("warning: this method ignores features; try gae, or fastrp with --feature-share 0.5")


def _check_outputs(
    outputs: list[Any], kinds: list[str], path: Path, reading: dict[str, Any]
) -> None:
    """Refuse, before the work is done, a file that cannot be written or that is an input."""
    from refimpl.core.storage import check_writable

    inputs = [file for file in (path, reading["labels"], reading["features"]) if file]
    for file in filter(None, outputs):
        if file.suffix.lower() not in kinds:
            raise ValueError(f"{file} must end in {' or '.join(kinds)}")
        if file.exists() and any(given.exists() and file.samefile(given) for given in inputs):
            raise ValueError(f"{file} is an input, and would be lost; choose another output")
        check_writable(file)


def _show_rows(table: Any) -> None:
    if table.empty:
        return say("There is nothing to list.")
    show(table.to_string(index=False, float_format="{:.4g}".format))

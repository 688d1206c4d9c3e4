"""A chapter's workbook: the same notebook, with blanks in place of its solutions.

In a solution's code, a comment `# answer: what is wanted` stands above each assignment or function
that the reader is to write. The rest of the cell stays, as the self-check.
"""

import ast
import copy
import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import PurePosixPath

import nbformat
from nbformat import NotebookNode

MARK = "# answer:"
_INSTALL = """# In a hosted notebook, such as Colab, this installs the package.
import glob
import importlib.util

if not all(map(importlib.util.find_spec, {modules})):
{body}"""
_FROM_ADDRESS = '    %pip install --quiet sympy "graph-embeddings-derived{extra} @ git+{address}"'
_FROM_WHEEL = """    wheels = sorted(glob.glob("graph_embeddings_derived-*.whl"))
    assert wheels, "Upload the package from the book's download menu, and run this again."
    %pip install --quiet sympy "{{wheels[-1]}}{extra}\""""


def workbook(chapter: NotebookNode, address: str, site: str = "") -> NotebookNode:
    """Return the chapter without outputs or solutions, and with an install cell first."""
    cells, solving = [install_cell(chapter, address)], False
    for cell in copy.deepcopy(chapter.cells):
        if cell.source.startswith((":::{solution-start}", ":::{solution-end}")):
            solving = cell.source.startswith(":::{solution-start}")
        elif cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None, metadata={})
            cell.source = blanked(cell.source) if solving else cell.source
            cells.append(cell)
        elif not solving:
            cell.source = plain_markdown(cell.source, site)
            cells.append(cell)
    return nbformat.v4.new_notebook(cells=cells, metadata=chapter.metadata)


def install_cell(notebook: NotebookNode, address: str) -> NotebookNode:
    """Return a cell that installs from the repository, or without an address from a wheel."""
    neural = any(re.search(r"(?m)^(import|from) torch", cell.source) for cell in notebook.cells)
    body = (_FROM_ADDRESS if address else _FROM_WHEEL).format(
        extra="[deep]" * neural, address=address
    )
    source = _INSTALL.format(modules=["refimpl", "sympy", *["torch"] * neural], body=body)
    return nbformat.v4.new_code_cell(
        source.replace("import glob\n", "") if address else source, id="install"
    )


def answers(source: str) -> Iterator[tuple[ast.stmt, list[str]]]:
    """Yield each marked statement, with the names that it defines."""
    lines = source.split("\n")
    for statement in ast.parse(source).body:
        above = lines[: statement.lineno - 1][::-1]
        if not any(line.startswith(MARK) for line in takewhile(lambda s: s.startswith("#"), above)):
            continue
        if isinstance(statement, ast.FunctionDef):
            yield statement, [statement.name]
        elif isinstance(statement, ast.Assign):
            targets = ast.walk(statement.targets[0])
            yield statement, [node.id for node in targets if isinstance(node, ast.Name)]
        else:
            raise ValueError(f"line {statement.lineno} is marked, but is no assignment or function")


def blanked(source: str) -> str:
    """Replace each answer by a blank that says so if it is run."""
    lines = source.split("\n")
    for statement, names in reversed(list(answers(source))):
        if isinstance(statement, ast.FunctionDef):
            first, blank = (
                statement.body[0].lineno,
                "    raise NotImplementedError  # your code here",
            )
        else:
            first = statement.lineno
            blank = f"{', '.join(names)} = {', '.join(['...'] * len(names))}  # your answer here"
            blank += f'\nassert {names[-1]} is not ..., "Replace the dots with your answer."'
        lines[first - 1 : statement.end_lineno] = [blank]
    return "\n".join([*lines, 'print("The checks pass.")']).replace(MARK, "# Wanted:")


def plain_markdown(text: str, site: str) -> str:
    """Rewrite the book's own markup as what any notebook can show."""
    text = re.sub(r":::\{exercise\} (.*)\n:label: .*\n", r"### Exercise: \1\n", text)
    text = re.sub(
        r":::+\{(?:prf:)?(\w+)\} ?(.*)\n(:\w+: .*\n)*",
        lambda m: f"**{m[1].title()}.** {m[2]}\n",
        text,
    )
    text = re.sub(r"(?m)^:::+$", "", text)
    text = re.sub(r"\$\$ \(([\w-]+)\)", r"$$\n\n*(\1)*", text)
    text = re.sub(r"\{(?:eq|prf:ref|ref)\}`([^`]+)`", r"*(\1)*", text)
    text = re.sub(r"\{cite:[pt]\}`([^`]+)`", lambda m: f"[{_citation(m[1])}]", text)

    def link(found: re.Match[str]) -> str:
        page = PurePosixPath(found[2]).with_suffix(".html")
        return f"[{found[1]}]({site}/chapters/{page})" if site else found[1]

    return re.sub(r"\[([^\]]+)\]\(([\w./]+\.(?:ipynb|md))(#[\w-]+)?\)", link, text).strip()


def _citation(keys: str) -> str:
    return "; ".join(re.sub(r"(\d+)", r" \1", key.strip()).title() for key in keys.split(","))

"""The manual's table of methods. Run this module to write it into its page."""

from benchmarks.pages import DOCS, markdown, write_block
from refimpl.methods import METHODS

PAGE = DOCS / "methods.md"


def methods_table():
    rows = []
    for entry in METHODS.values():
        method = entry.load()
        family = method.__module__.split(".")[1]
        rows.append(
            {
                "Name": f"`{entry.name}`",
                "Class": f"`{family}.{method.__name__}`",
                "Weights": "used" if entry.weights else "ignored",
                "Direction": "used" if entry.direction else "dropped",
                "Groups by": "role" if entry.roles else "community",
                "What it is": method.__doc__.partition("\n")[0],
            }
        )
    return markdown(rows)


if __name__ == "__main__":
    write_block(PAGE, "methods", methods_table())

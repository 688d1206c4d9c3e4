"""A file to be read: its bytes, its text, its format, and the limits on its size."""

import csv
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from refimpl.core.checks import check_choice, check_integer
from refimpl.core.questions import AmbiguousInputError, either, shorten
from refimpl.core.storage import PathLike

ALWAYS_UNPACKED = 2**27  # bytes; a packed file may grow to this, whatever its own size
MOST_GROWTH = 100  # beyond that, to this many times its size

# The formats that are read, by the file's ending or by how its text begins.
FORMATS = ["table", "xlsx", "parquet", "adjlist", "gml", "graphml", "gexf", "pajek", "json"]
FORMATS += ["mtx", "mat", "npz"]
_ENDINGS = {name: name for name in FORMATS} | {"xlsm": "xlsx", "pq": "parquet", "adj": "adjlist"}
_BEGINNINGS = {
    "mtx": r"%%?MatrixMarket",
    "graphml": r"(<[?!].*?>\s*)*<graphml",
    "gexf": r"(<[?!].*?>\s*)*<gexf",
    "pajek": r"(%[^\n]*\s*)*\*(vertices\s+\d|network)",
    "gml": r'(\w+\s+("[^"]*"|[\d.]+)\s+)*graph\s*\[',
    "json": r'(\[\s*)?\{\s*"',
    "a Graphviz DOT file": r'(strict\s+)?(di)?graph\s*(\w+|"[^"]*")?\s*\{',
    "a GDF file": r"nodedef>",
    "a UCINET DL file": r"dl[\s,]+n\w?\s*=",
    "XML or HTML, but neither GraphML nor GEXF": r"<(\?xml|!doctype|html)",
}
_OTHER_FORMATS = {
    "a spreadsheet, of which only .xlsx is read": "xls xlsb ods numbers",
    "an archive, of which only .gz is read": "zip tar tgz bz2 xz 7z rar zst",
    "a Python pickle": "pkl pickle gpickle pt pth joblib",
    "a dense NumPy array": "npy",
    "an HDF5 file": "h5 hdf5 h5ad",
    "an Arrow file": "feather arrow",
    "a file of R": "rds rdata rda",
    "a database": "db sqlite sqlite3",
    "a Graphviz DOT file": "dot gv",
    "a project of Gephi, Cytoscape or Pajek": "gephi cys paj",
    "an RDF file": "rdf ttl nt owl",
    "a graph6 or sparse6 file": "g6 s6",
    "an LGL, LEDA, DIMACS, METIS, TGF or Tulip file": "lgl leda gw dimacs metis tgf tlp",
}


@dataclass(frozen=True, kw_only=True)
class Layout:
    """How a file is written. `read_graph` explains each setting."""

    format: str | None = None
    header: bool | None = None
    separator: str | None = None
    decimal: str | None = None
    comment: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    skip: int = 0
    variable: str | None = None
    node_name: str | None = None

    def __post_init__(self) -> None:
        check_choice("format", self.format, (None, *FORMATS))
        check_choice("header", self.header, (None, True, False))
        check_choice("decimal", self.decimal, (None, ".", ","))
        check_integer("skip", self.skip, low=0)
        if self.separator is not None and len(self.separator.encode()) != 1:
            raise ValueError(f"separator must be one ASCII character, not {self.separator!r}")


class Source:
    """A file, and the caller's settings for it."""

    def __init__(self, path: PathLike, layout: dict[str, Any]) -> None:
        unknown = sorted(set(layout) - {field.name for field in fields(Layout)})
        if unknown:
            raise TypeError(f"there is no setting {unknown[0]!r}; help(read_graph) lists them")
        self.path = Path(path).expanduser()
        self.layout = Layout(**layout)

    @cached_property
    def format(self) -> str:
        """One of `FORMATS`. Any other format that is known is refused by name."""
        ending = Path(self.path.name.lower().removesuffix(".gz")).suffix[1:]
        found = self.layout.format or _ENDINGS.get(ending)
        if found is None:
            others = (name for name, ends in _OTHER_FORMATS.items() if ending in ends.split())
            found = next(others, None) or _by_beginning(self.text[:2000].lstrip())
        if found not in FORMATS:
            raise ValueError(f"it is {found}; save it as CSV or GraphML")
        return found

    def data(self) -> bytes:
        """Return the contents, unzipped if the name ends in `.gz`."""
        if self.path.suffix.lower() != ".gz":
            return self.path.read_bytes()
        unpacked = io.BytesIO()
        try:
            with gzip.open(self.path) as file:
                while block := file.read(2**22):
                    unpacked.write(block)
                    self.check_unpacked_size(unpacked.tell())
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise ValueError(f"it is not a whole gzip file ({error})") from None
        return unpacked.getvalue()

    def archive(self) -> io.BytesIO:
        """Return the contents of a format that is a zip file, once its claimed size is checked."""
        data = io.BytesIO(self.data())
        with damaged_if_failing(f"a whole .{self.format} file"), zipfile.ZipFile(data) as archive:
            size = sum(member.file_size for member in archive.infolist())
        self.check_unpacked_size(size)
        return data

    def check_unpacked_size(self, size: float) -> None:
        """Refuse a small file that would take a great deal of memory."""
        limit = max(ALWAYS_UNPACKED, MOST_GROWTH * self.path.stat().st_size)
        if size > limit:
            raise ValueError(
                f"it unpacks to over {limit / 2**20:,.0f} MiB, which is the limit for a file of "
                "its size; if that is right, save it without compression"
            )

    @cached_property
    def text(self) -> str:
        """The text. Without an encoding it is UTF-8, or what its byte order mark says."""
        data = self.data()
        encoding = self.layout.encoding or _unicode_encoding(data)
        try:
            text = io.TextIOWrapper(io.BytesIO(data), encoding).read()
        except LookupError:
            raise ValueError(f"there is no encoding {encoding!r}") from None
        except UnicodeError:
            text = "\0"
        if "\0" in text:
            raise AmbiguousInputError(
                f"it is not text in {self.layout.encoding or 'Unicode'}; save it as CSV in UTF-8, "
                "or name its encoding, which for Excel on Windows is often cp1252",
                *either("encoding", ["cp1252", "utf-16-le"]),
            )
        return text.removeprefix("\ufeff")


def _unicode_encoding(data: bytes) -> str:
    if data.startswith((b"\xff\xfe\0\0", b"\0\0\xfe\xff")):
        return "utf-32"
    return "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8"


def _by_beginning(text: str) -> str:
    matches = (name for name, start in _BEGINNINGS.items() if re.match(f"(?is){start}", text))
    return next(matches, "table")


@contextmanager
def reading(path: PathLike) -> Iterator[None]:
    """Put the file's name into any complaint about its contents."""
    try:
        yield
    except AmbiguousInputError as error:
        raise AmbiguousInputError(f"cannot read {path}: {error.doubt}", *error.answers) from None
    except (ValueError, csv.Error) as error:
        raise ValueError(f"cannot read {path}: {error}") from None


@contextmanager
def damaged_if_failing(what: str) -> Iterator[None]:
    """Guard a call to another library's reader, which may fail in any way on a damaged file."""
    try:
        yield
    except (MemoryError, ImportError):
        raise
    except Exception as error:
        cause = shorten(" ".join(str(error).split()) or type(error).__name__, 200)
        raise ValueError(f"it is not {what} ({cause})") from None

"""The saved form of an embedding: one `.npz` file with a format version and no pickle.

docs/embeddings.md describes the format. Every released version must keep opening.
"""

import json
import math
import os
import shutil
import textwrap
import uuid
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, TypeVar

import numpy as np

from refimpl.core.arrays import Array
from refimpl.core.names import rows_of

FORMAT_VERSION = 1
PathLike = str | os.PathLike[str]
T = TypeVar("T")
# `save` does not compress. A file that was compressed afterwards may unpack to the larger of these.
MOST_UNPACKED_BYTES = 2**26
MOST_COMPRESSION = 20


class NewerFormatError(ValueError):
    """The file comes from a later release."""


def check_writable(path: PathLike) -> Path:
    """Refuse a path that cannot be written, or return the file that it stands for."""
    target = Path(path).expanduser().resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: it must be in a writable folder that exists")
    if not os.access(target.parent, os.W_OK):
        raise PermissionError(f"cannot write {path}: it must be in a writable folder")
    if target.is_file():
        with _naming(path):
            target.open("r+b").close()  # fails on Windows while Excel has the file open
    elif target.exists():
        raise OSError(f"cannot write {path}: it is not an ordinary file")
    return target


@contextmanager
def replacing(path: PathLike) -> Iterator[IO[bytes]]:
    """Open a file for writing that takes the place of `path` only once it is complete."""
    target = check_writable(path)
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with _naming(path):
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _naming(path: PathLike) -> Iterator[None]:
    """Make an `OSError` name the file that the user asked for, and not the temporary one."""
    try:
        yield
    except OSError as error:
        cause = error.strerror or str(error)
        if isinstance(error, PermissionError):
            cause += " (is it read-only, or open in another program?)"
        raise type(error)(error.errno, cause, os.fspath(path)) from None


def save(path: PathLike, parts: Mapping[str, Any]) -> None:
    """Write an embedding, given as its constructor's arguments."""
    header = {
        "format_version": FORMAT_VERSION,
        "nodes": [_plain_name(name) for name in parts["nodes"].tolist()],
        "decoder": parts["decoder"],
        "has_context": parts["context"] is not None,
        "extras": list(parts["extras"]),
        "settings": parts["settings"],
    }
    arrays = {
        "header": np.frombuffer(json.dumps(header, default=_plain_setting).encode(), np.uint8),
        "vectors": parts["vectors"],
        "isolated": rows_of(parts["nodes"], parts["isolated"]).astype(np.int64),
        "losses": parts["losses"],
        **({} if parts["context"] is None else {"context": parts["context"]}),
        **{f"extra_{number}": values for number, values in enumerate(parts["extras"].values())},
    }
    with replacing(path) as file:
        np.savez(file, **arrays)


def load(path: PathLike, construct: Callable[..., T]) -> T:
    """Read an embedding's parts, and pass them to `construct` to be checked."""
    with Path(path).expanduser().open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                _check_unpacked_size(archive, os.fstat(file.fileno()).st_size)
                return construct(**_read_parts(archive))
        except NewerFormatError as error:
            raise NewerFormatError(f"{path} {error}") from None
        except MemoryError:
            raise
        except Exception as error:  # zipfile, NumPy and json each have many ways to say "damaged"
            cause = textwrap.shorten(str(error), 200)
            raise ValueError(
                f"{path} is damaged, or is not a file that Embedding.save wrote ({cause})"
            ) from error


def _check_unpacked_size(archive: zipfile.ZipFile, file_size: int) -> None:
    members = archive.infolist()
    if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
        raise ValueError("it is compressed in a way that NumPy never uses")
    limit = max(MOST_UNPACKED_BYTES, MOST_COMPRESSION * file_size)
    if sum(member.file_size for member in members) > limit:
        raise ValueError(f"it would unpack to more than the limit of {limit:,} bytes")


def _read_array(archive: zipfile.ZipFile, name: str) -> Array:
    """Read a member, once its size is seen to match the shape that it claims."""
    member = archive.getinfo(f"{name}.npy")
    with archive.open(member) as file:
        np.lib.format.read_magic(file)
        shape, _, dtype = np.lib.format.read_array_header_1_0(file)
        claimed = file.tell() + math.prod(shape) * dtype.itemsize
        if dtype.kind not in "iuf" or claimed != member.file_size:
            raise ValueError(f"{name} does not hold the numbers that it claims to")
        file.seek(0)
        return np.lib.format.read_array(file, allow_pickle=False)  # zipfile tests the checksum


def _read_parts(archive: zipfile.ZipFile) -> dict[str, Any]:
    read = partial(_read_array, archive)
    header = json.loads(read("header").tobytes())
    if header["format_version"] > FORMAT_VERSION:
        raise NewerFormatError(
            f"has format version {header['format_version']}, and this release reads up to "
            f"version {FORMAT_VERSION}; upgrade graph-embeddings-derived to open it"
        )
    nodes = [_as_tuples(name) for name in header["nodes"]]
    return {
        "nodes": nodes,
        "vectors": read("vectors"),
        "decoder": header["decoder"],
        "context": read("context") if header["has_context"] else None,
        "extras": {name: read(f"extra_{i}") for i, name in enumerate(header["extras"])},
        "isolated": [nodes[row] for row in read("isolated")],
        "losses": read("losses"),
        "settings": {name: _as_tuples(value) for name, value in header["settings"].items()},
    }


def _plain_name(name: Any) -> Any:
    if isinstance(name, tuple):
        return [_plain_name(part) for part in name]
    if isinstance(name, np.number | np.bool_):
        return name.item()
    if isinstance(name, str | int | float):
        return name
    raise ValueError(
        f"cannot save the node name {name!r}: a saved name is text, a number or a tuple of them; "
        "rename the nodes with embedding.replace(nodes=..., isolated=...)"
    )


def _plain_setting(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise ValueError(f"cannot save the setting {value!r}: it has no form in JSON")


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value

"""Matrix Market, MATLAB and sparse `.npz` files, read by SciPy."""

import io
import re
import zipfile
from math import prod
from typing import Any

import scipy.sparse as sp

from refimpl.core.questions import AmbiguousInputError, either, listed
from refimpl.files.source import Source, damaged_if_failing

MOST_EMPTY_ROWS = 10**6


def read_matrix_market(file: Source) -> sp.coo_array:
    """Return the matrix. SciPy reads a number only as far as it can, so the text is checked."""
    from scipy.io import mminfo, mmread

    data = file.data().removeprefix(b"\xef\xbb\xbf").rstrip() + b"\n"  # or SciPy may crash
    banner, _, body = data.partition(b"\n")
    data = (
        banner.lower().replace(b"integer", b"real").replace(b"matrixm", b"MatrixM") + b"\n" + body
    )
    with damaged_if_failing("a valid Matrix Market file"):
        n_rows, n_columns, count, layout, field, _ = mminfo(io.BytesIO(data))
    if count > 2 * len(data):
        raise ValueError(f"it claims {count:,} entries, but is too short for them")
    _check_claimed_shape((n_rows, n_columns), count)
    if field == "complex":
        raise ValueError("its entries are complex numbers, which no weight can be")

    size_line = re.search(rb"(?m)^[ \t]*\d.*\n\s*", body)
    entries = body[size_line.end() :] if size_line else b""
    if strange := entries.translate(None, b"0123456789+-.eE \t\r\nnaifNAIF"):
        raise ValueError(f"its entries must be plain numbers, but have {chr(strange[0])!r}")
    width = {"array": 1, "coordinate": 2 if field == "pattern" else 3}[layout]
    if entries and len(entries[:200].partition(b"\n")[0].split()) != width:
        raise ValueError(f"its header says {field}, so each entry must have {width} numbers")
    with damaged_if_failing("a valid Matrix Market file"):
        return sp.coo_array(mmread(io.BytesIO(data), spmatrix=False))


def read_matlab(file: Source) -> sp.coo_array:
    """Return the chosen variable, or the only matrix, or the only square one."""
    from scipy.io import loadmat, whosmat

    data = file.data()
    if data.startswith(b"MATLAB 7.3"):
        raise ValueError("it is in MATLAB's format 7.3; save it with the option -v7")
    with damaged_if_failing("a whole MATLAB file"):
        contents = whosmat(io.BytesIO(data))
    file.check_unpacked_size(sum(prod(shape) for _, shape, kind in contents if kind != "sparse"))
    with damaged_if_failing("a whole MATLAB file"):
        variables = loadmat(io.BytesIO(data), simplify_cells=True)
    for name, value in list(variables.items()):
        if isinstance(value, dict):  # a struct, such as SuiteSparse's Problem
            variables |= {f"{name}.{field}": part for field, part in value.items()}

    found = {name: value for name, value in variables.items() if _is_matrix(value)}
    squares = [name for name, matrix in found.items() if matrix.shape[0] == matrix.shape[1]]
    chosen = file.layout.variable
    if chosen is None and len(squares or found) == 1:
        chosen = (squares or list(found))[0]
    if not found:
        raise ValueError("it holds no matrix of real numbers")
    if chosen not in found:
        raise AmbiguousInputError(
            f"its matrices are {listed([*found])}", *either("variable", found)
        )
    return _checked(found[chosen])


def read_sparse_npz(file: Source) -> sp.coo_array:
    """Return the matrix that `scipy.sparse.save_npz` wrote."""
    archive = file.archive()
    if "format.npy" not in zipfile.ZipFile(archive).namelist():
        raise ValueError("it holds NumPy arrays, and not a matrix from scipy.sparse.save_npz")
    archive.seek(0)
    with damaged_if_failing("a valid sparse matrix"):
        matrix = sp.load_npz(archive)
    if not _is_matrix(matrix):
        raise ValueError("it holds no matrix of real numbers")
    return _checked(matrix)


def _is_matrix(value: Any) -> bool:
    return getattr(value, "ndim", 0) == 2 and value.dtype.kind in "biuf"


def _checked(matrix: Any) -> sp.coo_array:
    with damaged_if_failing("a valid sparse matrix"):
        if hasattr(matrix, "check_format"):  # SciPy trusts the indices, and may crash on them
            matrix.check_format(full_check=True)
        entries = sp.coo_array(matrix)
    _check_claimed_shape(entries.shape, entries.nnz)
    return entries


def _check_claimed_shape(shape: tuple[int, ...], count: int) -> None:
    if max(shape) > 2 * count + MOST_EMPTY_ROWS:
        raise ValueError(
            f"it claims {shape[0]:,} x {shape[1]:,} with {count:,} entries, "
            f"and at most {MOST_EMPTY_ROWS:,} rows or columns may be empty"
        )


READERS = {"mtx": read_matrix_market, "mat": read_matlab, "npz": read_sparse_npz}

"""The decorators that turn a Python loop into machine code."""

import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.extending import is_jitted

Function = Callable[..., Any]

# Sums may be reordered so that they vectorise. NaN and infinity keep their meaning.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}}


def kernel(function: Function) -> Function:
    """Compile a function that works on the arrays it is given and makes none of its own.

    Numba then need not count references to arrays. Threads that share an array would fight over
    its count, which can cost several times more than the work itself.
    """
    return _compile(function, _nrt=False, forceinline=True)


def allocating_kernel(function: Function) -> Function:
    """Compile a function that makes arrays, such as scratch space for the kernels it calls."""
    return _compile(function, _nrt=True)


def _compile(function: Function, **options: Any) -> Function:
    """Compile on the first call, and keep the result on disk.

    Numba names a cache file after the function and watches only that function's source file.
    Adding a digest of the helpers' files to the name makes it notice edits to those too.
    """
    function.__qualname__ += f"_{_helper_digest(function)}"
    options |= _OPTIONS
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # no writable folder for the cache
        return numba.njit(**options)(function)


def _helper_digest(function: Function) -> str:
    """Digest the kernels that the function's module imports, and through their names, theirs."""
    here = Path(__file__)
    digest = hashlib.sha256(here.read_bytes() + here.with_name("simd.py").read_bytes())
    for helper in list(function.__globals__.values()):
        if is_jitted(helper) and helper.__module__ != function.__module__:
            digest.update(helper.py_func.__qualname__.encode())
            digest.update(Path(inspect.getfile(helper.py_func)).read_bytes())
    return digest.hexdigest()[:8]

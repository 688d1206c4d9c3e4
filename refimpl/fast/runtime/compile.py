"""The decorators that turn a Python loop into machine code.

There are two routes. The fast one uses Numba's internals, through `intrinsics`. The plain one uses
only Numba's public interface, and runs as ordinary Python under `NUMBA_DISABLE_JIT=1`.
"""

import hashlib
import inspect
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable

from refimpl.fast.runtime.processor import SIMD

Function = Callable[..., Any]

_TESTED_NUMBA = "0.68."
_JIT = not numba.config.DISABLE_JIT  # type: ignore[attr-defined]


def _working_intrinsics() -> Any:
    """Return the module `intrinsics`, or `None` for the plain route."""
    if SIMD == "off" or not _JIT:
        return None
    try:
        module = import_module("refimpl.fast.runtime.intrinsics")
        return module if numba.__version__.startswith(_TESTED_NUMBA) or module.self_test() else None
    except Exception:  # changed internals can raise anything
        return None


_INTRINSICS = _working_intrinsics()
PLAIN_ROUTE = _INTRINSICS is None

# Sums may be reordered so that they vectorise. NaN and infinity keep their meaning.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}}
_NO_ALLOCATION = {} if PLAIN_ROUTE else _INTRINSICS.NO_REFERENCE_COUNTS
_ALLOCATION = dict.fromkeys(_NO_ALLOCATION, True)


def kernel(function: Function) -> Function:
    """Compile a function that works on the arrays it is given and makes none of its own."""
    return _compile(function, forceinline=True, **_NO_ALLOCATION)


def allocating_kernel(function: Function) -> Function:
    """Compile a function that makes arrays, such as scratch space for the kernels it calls."""
    return _compile(function, **_ALLOCATION)


def subroutine(function: Function) -> Function:
    """Like `kernel`, for a function that only kernels call. Called from Python, it stays Python.

    It compiles faster, since it needs no code to convert Python's objects.
    """
    _rename_after_sources(function)
    return register_jitable(forceinline=True, **_NO_ALLOCATION, **_OPTIONS)(function)


def intrinsic_or_plain(function: Function) -> Function:
    """Replace a function by its namesake in `intrinsics`, except on the plain route."""
    return subroutine(function) if PLAIN_ROUTE else getattr(_INTRINSICS, function.__name__)


def _compile(function: Function, **options: Any) -> Function:
    """Compile on the first call, and keep the result on disk."""
    if not _JIT:
        return np.errstate(all="ignore")(function)  # compiled code overflows silently too
    _rename_after_sources(function)
    options |= _OPTIONS
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # no writable folder for the cache
        return numba.njit(**options)(function)


_RUNTIME = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_RUNTIME_DIGEST = hashlib.sha256(_RUNTIME + f"{SIMD} {PLAIN_ROUTE}".encode())


def _rename_after_sources(function: Any) -> None:
    """Add a digest of the runtime, and of the kernels that its module imports, to a kernel's name.

    Numba names a cache file after the function, and watches only that function's own source file.
    The digest makes it notice edits to the others too.
    """
    digest = _RUNTIME_DIGEST.copy()
    for value in list(function.__globals__.values()):
        other = value.py_func if numba.extending.is_jitted(value) else value
        compiled = inspect.isfunction(other) and hasattr(other, "is_kernel")
        if compiled and other.__module__ != function.__module__:
            digest.update(other.__qualname__.encode())
            digest.update(Path(inspect.getfile(other)).read_bytes())
    function.is_kernel = True
    function.__qualname__ += f"_{digest.hexdigest()[:8]}"

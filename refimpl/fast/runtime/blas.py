"""Keep BLAS and OpenMP on one thread where their own threads would get in the way."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial

import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS, so that it can be found)
from threadpoolctl import ThreadpoolController

_libraries = cache(ThreadpoolController)  # finding them takes milliseconds
_turn = cache(threading.RLock)
_turn()
_FIRST_PROCESS = os.getpid()

if hasattr(os, "register_at_fork"):  # the lock may be held by a thread that the child lacks
    os.register_at_fork(after_in_child=_turn.cache_clear)


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Run matrix products on the calling thread alone, inside a `with` block.

    The limit is global to the process, and two that overlap undo each other. So callers take turns.
    """
    with _turn(), _libraries().limit(limits=1, user_api="blas"):
        yield


@contextmanager
def safe_openmp(*, alone: bool = False) -> Iterator[None]:
    """Run scikit-learn on one thread if `alone`, or in a forked process.

    There OpenMP would wait for ever for its parent's threads.
    """
    if alone or os.getpid() != _FIRST_PROCESS:
        with ThreadpoolController().limit(limits=1, user_api="openmp"):
            yield
    else:
        yield


def openmp_limiter() -> Callable[[], object]:
    """Return a call that stops OpenMP from starting threads under the thread that makes it.

    A BLAS that runs on OpenMP, as MKL does, keeps its limit for each thread apart.
    """
    return partial(_libraries().limit, limits=1, user_api="openmp")

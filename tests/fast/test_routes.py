"""The fast route at both SIMD widths, the plain route, and the choice between them."""

import os
import subprocess
import sys

import numpy as np
import pytest

from refimpl.fast.runtime import intrinsics
from refimpl.line import LINE
from refimpl.walk import DeepWalk
from tests.graphs import ROOT, graph_of

CHECKS = """
import numba, numpy as np, scipy.sparse as sp
from refimpl.fast.runtime import compile, products, simd
from refimpl.line import LINE
from refimpl.walk import DeepWalk
from tests.graphs import graph_of
rng, multiply = np.random.default_rng(0), numba.njit(lambda *M: products.multiply(*M))
for columns in 3, 16, 32, 45, 100:
    A, B = rng.random((7, 9), np.float32), rng.random((9, columns), np.float32)
    out, S = np.zeros((7, columns), np.float32), sp.csr_array(A * (A > 0.5))
    if columns >= simd.LANES:
        multiply(A, B, out)
        np.testing.assert_allclose(out, A @ B, rtol=1e-5)
    products.multiply_sparse(0, 7, S.indptr, S.indices, S.data, B, out)
    np.testing.assert_allclose(out, S @ B, rtol=1e-5)
found = DeepWalk(dim=40, walks_per_node=2, walk_length=20).embed(graph_of("a-b b-c c-a c-d"))
edges = LINE(dim=6, samples=400).embed(graph_of("a-b b-c c-a c-d"))
print(compile.PLAIN_ROUTE, simd.LANES, *found.vectors.ravel(), *edges.vectors.ravel())
"""


def run(script, **variables):
    command, environment = [sys.executable, "-W", "error", "-c", script], os.environ | variables
    return subprocess.check_output(command, cwd=ROOT, env=environment, text=True).split()


@pytest.mark.parametrize(
    ("variables", "route"),
    [
        ({"REFIMPL_SIMD": "256"}, ["False", "16"]),
        ({"REFIMPL_SIMD": "512"}, ["False", "32"]),
        ({"REFIMPL_SIMD": "off"}, ["True", "16"]),
        ({"REFIMPL_SIMD": "512", "NUMBA_DISABLE_JIT": "1"}, ["True", "32"]),
    ],
    ids=["256", "512", "plain", "no compiler"],
)
def test_every_route_gives_the_same_products_and_vectors(variables, route):
    printed = run(CHECKS, **variables)
    here = DeepWalk(dim=40, walks_per_node=2, walk_length=20).embed(graph_of("a-b b-c c-a c-d"))
    edges = LINE(dim=6, samples=400).embed(graph_of("a-b b-c c-a c-d"))
    expected = np.append(here.vectors, edges.vectors)
    assert printed[:2] == route
    np.testing.assert_allclose(np.array(printed[2:], float), expected, atol=1e-4)


def test_the_intrinsics_pass_their_own_test():
    assert intrinsics.self_test()


@pytest.mark.parametrize(
    ("change", "plain"),
    [
        ("pass", "False"),
        ("del numba.extending.register_model", "True"),
        ("del llvmlite.ir.IRBuilder.load_atomic", "True"),
    ],
    ids=["nothing", "at import", "at compiling"],
)
def test_a_numba_whose_internals_changed_gets_the_plain_route(change, plain):
    script = f"""
import llvmlite.ir, numba, numpy as np
numba.njit(lambda: 1)()  # Numba loads its own parts first
numba.__version__ = "0.999.0"
{change}
from refimpl.fast.runtime import compile
print(compile.PLAIN_ROUTE)"""
    assert run(script, REFIMPL_SIMD="256") == [plain]

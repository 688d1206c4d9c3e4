import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from refimpl.fast.linalg.conjugate_gradient import conjugate_gradients


@given(st.integers(2, 60), st.integers(1, 20), st.integers(0, 99))
def test_each_column_is_solved_to_its_own_scale_though_the_matrix_is_singular(n, columns, seed):
    rng = np.random.default_rng(seed)
    root = rng.normal(size=(n, n // 2))
    M = root @ root.T
    scales = rng.choice([0, 1e-30, 1, 1e30], columns)
    B = M @ rng.normal(size=(n, columns)) * scales
    X = conjugate_gradients(lambda P: M @ P, B)
    errors = np.linalg.norm(X - np.linalg.pinv(M, 1e-10) @ B, axis=0)
    assert (errors <= 1e-4 * scales * n**0.5).all()

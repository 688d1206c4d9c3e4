import numba
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from refimpl.fast.runtime import random
from refimpl.fast.walks.alias import alias_table

draw_uniform, open_stream, spread_uniform = map(
    numba.njit, [random.draw_uniform, random.open_stream, random.spread_uniform]
)


@given(st.lists(st.floats(0, 1e6), min_size=1).filter(lambda weights: sum(weights) > 1e-6))
def test_an_alias_table_holds_exactly_the_distribution(weights):
    keep, alias = alias_table(np.array(weights))
    keep = np.minimum(keep, 1)
    held = (keep + np.bincount(alias, 1 - keep, len(keep))) / len(keep)
    np.testing.assert_allclose(held, np.array(weights) / sum(weights), atol=1e-12)


def test_neighbouring_streams_are_uniform_and_unrelated():
    draws = np.empty((5000, 2))
    for number in range(len(draws)):
        state, draws[number, 0] = draw_uniform(np.uint64(open_stream(1, number)))
        _, draws[number, 1] = draw_uniform(np.uint64(state))
    assert stats.kstest(draws.ravel(), "uniform").pvalue > 1e-3
    together = np.corrcoef([draws[1:, 0], draws[:-1, 0], draws[:-1, 1]])
    assert abs(together - np.eye(3)).max() < 4 / np.sqrt(len(draws))


@given(st.integers(0, 2**63 - 1), st.integers(0, 10**9))
def test_a_run_of_spread_numbers_leaves_no_wide_gap(key, first):
    run = np.sort([spread_uniform(key, number) for number in range(first, first + 100)])
    assert np.diff([0, *run, 1]).max() < 2 / 100

"""Each class gives what its reference gives."""

import pytest

from tests.references import AGREEMENTS


@pytest.mark.parametrize("name", AGREEMENTS)
def test_agrees(name):
    AGREEMENTS[name]()

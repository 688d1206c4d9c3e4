import sys

import pytest

from benchmarks import refusals


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")
def test_each_limit_is_met_by_a_refusal_and_not_by_running_out_of_memory():
    advice = "use |set |ask for |keep only "
    for call, (_, message) in refusals.attempts().items():
        assert any(word in message for word in advice.split("|")), call

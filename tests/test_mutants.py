from tests.graphs import ROOT
from tests.mutants import MUTANTS


def test_each_planted_mistake_still_has_its_one_place():
    for mistake, file, right, _, tests in MUTANTS:
        assert (ROOT / "refimpl" / file).read_text(encoding="utf-8").count(right) == 1, mistake
        assert (ROOT / "tests" / tests.partition("::")[0]).exists()

"""The tasks and their tests, run in this process. test_grading.py goes through the real grader."""

import re
import zipfile

import nbformat
import pytest

from assignments.marking import points, role
from assignments.release import SOURCES, for_students, release, with_solutions
from refimpl.course import expect, expect_frequencies, expect_same_geometry
from tests.assignments.mistakes import ALTERNATIVES, MISTAKES

each_assignment = pytest.mark.parametrize("number", range(1, 7))
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore:.*singular")


def failures(number, seed=0, task=None, change=None, answers=None):
    """Return the tests that fail, after a change to one task's solution."""
    key, space, failed = with_solutions(SOURCES[number - 1], seed), {}, set()
    (setup,) = (cell.source for cell in key.cells if role(cell) == "setup")
    exec(setup, space)
    for cell in (answers or key).cells:
        if role(cell) == "answer":
            source = cell.source
            if cell.metadata.nbgrader.grade_id == f"answer_{task}":
                source = change(source)
                assert source != cell.source
            try:
                exec(source, space)
            except NotImplementedError:
                assert answers is not None
    for cell in (cell for cell in key.cells if role(cell) == "test"):
        try:
            exec(f"{setup}\n{cell.source}", space)
        except Exception:
            failed.add(cell.metadata.nbgrader.grade_id)
    return failed


@each_assignment
@pytest.mark.parametrize("seed", [0, 1, 2027])
def test_the_solutions_pass_with_any_seed(number, seed):
    assert failures(number, seed) == set()


@each_assignment
def test_a_blank_copy_passes_nothing(number):
    blank = for_students(SOURCES[number - 1], 0)
    assert failures(number, answers=blank) == set(points(blank, "test")) == set(MISTAKES[number])
    assert sum(points(blank, "test").values()) + sum(points(blank, "manual").values()) == 100


@pytest.mark.parametrize(("number", "task"), [(n, task) for n in MISTAKES for task in MISTAKES[n]])
def test_a_plausible_mistake_fails_its_own_task_and_no_other(number, task):
    assert failures(number, 5, task, lambda code: code.replace(*MISTAKES[number][task])) == {task}


@pytest.mark.parametrize(("number", "task"), ALTERNATIVES)
def test_another_sign_or_rotation_is_as_good(number, task):
    old, new, closing = ALTERNATIVES[number, task]

    def change(code):
        return re.sub(f"{re.escape(old)}(.*)", lambda found: new + found[1] + closing, code)

    assert failures(number, 0, task, change) == set()


@each_assignment
def test_the_seed_changes_the_constants(number, capsys):
    for seed in 0, 1:
        (setup,) = (c for c in for_students(SOURCES[number - 1], seed).cells if role(c) == "setup")
        exec(setup.source, {})
    first, second = capsys.readouterr().out.splitlines()
    assert first != second


def test_the_bundle_holds_no_solution_or_hidden_test(tmp_path):
    with zipfile.ZipFile(release(tmp_path, 7)) as bundle:
        bundle.extractall(tmp_path / "students")
    (wheel,) = (tmp_path / "students").glob("*.whl")
    assert not any("assignments" in name for name in zipfile.ZipFile(wheel).namelist())
    assert len(list((tmp_path / "students").iterdir())) == 8
    for source in SOURCES:
        given = "\n".join(
            c.source for c in nbformat.read(tmp_path / "students" / source.name, 4).cells
        )
        key = nbformat.read(tmp_path / "instructor" / source.name, 4)
        secret = [c.source for c in key.cells if role(c) == "manual" and c.cell_type == "markdown"]
        assert given.count("*Rubric") >= len(secret) >= 2
        for cell in key.cells:
            secret += re.findall(r"(?s)### BEGIN[^\n]*\n(.*?)### END", cell.source)
        assert not any(max(part.splitlines(), key=len).strip() in given for part in secret)
        assert "SEED = 7" in given and "BEGIN" not in given


def test_the_checks_say_what_is_wrong():
    expect_same_geometry([[0, 1], [-2, 0]], [[1, 0], [0, 2]], "")
    cases = {
        "no answer yet": lambda: expect(None, 1, ""),
        r"shape is \(2,\), but should be \(\)": lambda: expect([1, 1], 1, ""),
        "The answer is nan": lambda: expect(float("nan"), 1, ""),
        "dot product.*Scale it": lambda: expect_same_geometry([[2]], [[1]], "Scale it."),
        "share of 0.600, but its chance is 0.500": lambda: expect_frequencies(
            [0] * 3000 + [1] * 2000, [0.5, 0.5], ""
        ),
    }
    for message, check in cases.items():
        with pytest.raises(AssertionError, match=message.replace("0.600", "0.[46]00")):
            check()

import pytest

from fitlaws.coverage.source import Sources
from fitlaws.coverage.suspects import rank

SYSTEM = """\
def count(metrics):
    metrics.calls += 1


def charge(node, task):
    assert node.available >= 0
    node.available += task.reservation
    first = node.devices[1]
"""


def order(tmp_path, crash=""):
    """Every line runs in the failing cases alone, so only what the lines say tells them apart."""
    (path := tmp_path / "system.py").write_text(SYSTEM)
    ran = {str(path): dict.fromkeys([2, 6, 7, 8], 1)}
    return [it.line for it in rank([ran], [{}], Sources({}), crash=crash)]


def test_a_sum_in_resource_code_comes_before_an_assertion_and_other_code(tmp_path):
    assert order(tmp_path) == [7, 8, 6, 2]


@pytest.mark.parametrize("method", ["Add", "Sub", "SubFrom", "add", "subtract", "update"])
def test_a_sum_by_a_method_counts_as_one_by_an_operator(tmp_path, method):
    lines = ["seen.add(task)", "log(node.available)", f"node.available.{method}(held)"]
    (path := tmp_path / "system.py").write_text("\n    ".join(["def finish():", *lines]))
    ran = {str(path): dict.fromkeys([2, 3, 4], 1)}
    assert [it.line for it in rank([ran], [{}], Sources({}))] == [4, 2, 3]


def test_the_line_that_raised_comes_first(tmp_path):
    assert order(tmp_path, "crashed: IndexError: out of range (in charge, system.py:8)")[:2] == [8, 7]


def test_an_exit_that_is_always_taken_and_leaves_its_function_idle_comes_first(tmp_path):
    (path := tmp_path / "system.py").write_text(
        "def place(node):\n    if node.available > 0:\n        node.seen = node\n"
        "    if node.running:\n        return\n" + "    node.acquire()\n" * 5
    )
    ran = {str(path): dict.fromkeys([2, 3, 4, 5], 1)}
    assert rank([ran], [ran], Sources({}))[0].line == 4
    went_on = {str(path): dict.fromkeys(range(2, 11), 1)}
    assert rank([ran], [ran, went_on], Sources({}))[0].line == 2


def test_a_line_that_the_findings_own_case_does_not_run_comes_after_one_that_it_does(tmp_path):
    (path := tmp_path / "system.py").write_text("def fits():\n    a = b > c\n    d = e > f\n")
    own, other = ({str(path): {line: 1}} for line in (3, 2))
    assert [it.line for it in rank([own, other], [{}], Sources({}))] == [3, 2]


HELPED = """\
def enough(want, have):
    return all(
        want[kind] < have[kind] for kind in want
    )


def place(task, node):
    node.rounds = node.rounds + 1
    if enough(task, node):
        node.start(task)
    else:
        task.waits(node)
"""


def test_a_helper_without_a_branch_is_as_suspect_as_the_condition_that_asks_it(tmp_path):
    (path := tmp_path / "system.py").write_text(HELPED)
    failing, passing = ({str(path): dict.fromkeys([2, 3, 8, 9, last], 1)} for last in (12, 10))
    first, second, *_ = rank([failing], [passing] * 3, Sources({}))
    assert {first.line, second.line} == {3, 9}
    # Findings are joined by this score, and two faults may well share a helper.
    assert {it.line: it.score for it in (first, second)} == {3: 0.5, 9: 1}


def test_a_name_that_two_functions_have_points_at_neither(tmp_path):
    (path := tmp_path / "system.py").write_text(HELPED + "\n\ndef enough(a, b):\n    return a < b\n")
    failing, passing = ({str(path): dict.fromkeys([2, 3, 8, 9, 16, last], 1)} for last in (12, 10))
    assert [it.line for it in rank([failing], [passing] * 3, Sources({}))[:2]] == [9, 12]


def test_of_equal_lines_before_a_crash_the_nearest_comes_first(tmp_path):
    (path := tmp_path / "system.py").write_text("def pick():\n" + "    a = b > c\n" * 8 + "    min(a)\n")
    ran = {str(path): dict.fromkeys(range(2, 11), 1)}
    suspects = rank([ran], [{}], Sources({}), crash="crashed: ValueError: empty (in pick, system.py:10)")
    assert [it.line for it in suspects] == [10, 9, 8, 7, 6]


@pytest.mark.parametrize(
    ("name", "wrapped"),
    [
        ("a.py", "def f():\n    node.free[kind] += (\n        new - old\n    )\n    node.free = a + b\n"),
        ("a.go", "func f() {\n\tok = free == nil ||\n\t\tfree.gpu == nil\n\n\tok = free > b && c\n}\n"),
    ],
)
def test_wrapping_an_expression_does_not_lower_its_rank(tmp_path, name, wrapped):
    (path := tmp_path / name).write_text(wrapped)
    ran = {str(path): dict.fromkeys([2, 3, 5], 1)}
    assert [it.line for it in rank([ran], [{}], Sources({}))] == [2, 3, 5]

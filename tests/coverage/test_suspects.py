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

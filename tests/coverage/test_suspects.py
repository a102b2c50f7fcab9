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
    assert order(tmp_path)[:2] == [7, 6]


def test_the_line_that_raised_comes_first(tmp_path):
    assert order(tmp_path, "crashed: IndexError: out of range (in charge, system.py:8)")[:2] == [8, 7]

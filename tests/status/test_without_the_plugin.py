import pytest

import fitlaws

SUITES = """
import fitlaws
test_laws = fitlaws.suite("reference")
laws = fitlaws.suite("reference")
_upgrade = fitlaws.upgrade_suite("reference", "reference")
class TestInside:
    laws = fitlaws.suite("reference")
def test_other(): pass
"""


@pytest.mark.parametrize("option", ["", "-p no:fitlaws"])
def test_a_suite_of_any_name_fails(project, shell, monkeypatch, option):
    if not option:
        monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    project("test_it.py", SUITES)
    done = shell(f"pytest {option}")
    assert done.returncode == 1
    assert "4 failed, 1 passed" in done.stdout
    assert "-p fitlaws.pytest_plugin" in done.stdout


def test_a_suite_keeps_what_it_is_judged_against():
    assert fitlaws.suite("new.py:A", against="old.py:A").against == "old.py:A"

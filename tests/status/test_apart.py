"""Two versions of one adapter share no module."""

import sys

import pytest

from fitlaws.core.registry import read_case
from fitlaws.errors import AdapterError, SetupError
from fitlaws.targets._target import Target

CASE = read_case({"op": "has_resource", "want": {}, "available": {}})
ADAPTER = """
import os, sys, time, fitlaws, twin_logic
class A:
    version = os.environ.get("PYTHONHASHSEED")
    def has_resource(self, want, available):
        return twin_logic.fits(want, available)
    def enfroce(self): pass
"""


@pytest.fixture
def twins(project):
    project("old/twin_logic.py", "from fitlaws_models import has_resource as fits")
    project("new/twin_logic.py", "def fits(want, available): return False")
    project("old/adapter.py", ADAPTER)
    project("new/adapter.py", ADAPTER)
    yield
    sys.modules.pop("twin_logic", None)


def test_each_has_its_own_modules(twins, monkeypatch):
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)
    old = Target("old/adapter.py:A", apart=True)
    assert "twin_logic" not in sys.modules
    with Target("new/adapter.py:A").open() as here, old.open() as there:
        assert (here.ask([CASE]), there.ask([CASE])) == ([False], [True])
        assert there.hello.lookalikes == here.hello.lookalikes == {"enforce": "enfroce"}
        assert there.hello.version == "0"


def test_another_targets_folder_is_not_lent(twins, project):
    Target("new/adapter.py:A")
    project("bare/other.py", ADAPTER)
    with pytest.raises(SetupError, match="No module named 'twin_logic'"):
        Target("bare/other.py:A", apart=True).open()


def test_targets_of_one_check_are_kept_apart(twins, command):
    run = command("check", "old/adapter.py:A", "new/adapter.py:A", "--cases", 20, "--json", "report.json")
    assert [bool(target["findings"]) for target in run.report["targets"]] == [False, True]


@pytest.mark.parametrize(
    "source",
    [
        "import nowhere",
        "1 / 0",
        "def enfroce(): pass",
        "def has_resource(want, available): raise fitlaws.AdapterError('no licence')",
        "def has_resource(want, available): raise fitlaws.Refused('no')",
        "def has_resource(want, available): time.sleep(600)",
    ],
)
def test_trouble_reads_the_same(project, source):
    project("mine.py", "import time, fitlaws\n" + source)

    def outcome(apart):
        try:
            with Target("mine.py:", apart=apart).open(1) as adapter:
                return adapter.ask([CASE])
        except (AdapterError, SetupError) as error:
            return type(error), str(error), getattr(error, "case", None)

    assert outcome(True) == outcome(False)

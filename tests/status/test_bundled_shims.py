"""Whose fault an error in a bundled target is. A stand-in plays the system, under our real shim."""

import sys

import pytest

from fitlaws.adapters.process import ProcessAdapter
from fitlaws.core.registry import read_case
from fitlaws.domains.cluster.cases import HasResource
from fitlaws.errors import AdapterError
from fitlaws.targets._python import RUNNER

SHIM = RUNNER.parent.parent / "targets/luigi/shim/adapter.py"
LUIGI = """
import fractions, types
scheduler = types.SimpleNamespace
class Scheduler:
    def __init__(self, *args, **kwargs): pass
    add_worker = add_task = update_resources = __init__
    held = {"gpu": 1}
    def get_work(self, worker, **_): return {"task_id": "t1"}
    def task_list(self, of, *_, **__): return {"t1": {"resources": self.held}} if of == "RUNNING" else {}
"""
SUBMIT = {"event": "submit", "task": {"id": "t1", "reservation": {"gpu": 1}}}
NODE = {"event": "node", "node": {"id": "n1", "resources": {}}}
CASE = read_case({"op": "history", "events": [{"event": "burst", "events": [NODE, SUBMIT]}]})


@pytest.fixture
def ask(project, tmp_path):
    def run(change):
        project("luigi/__init__.py", "")
        project("luigi/scheduler.py", LUIGI + change)
        argv = [sys.executable, str(RUNNER), str(SHIM)]
        with ProcessAdapter(argv, 60, {"PYTHONPATH": str(tmp_path)}) as adapter:
            return adapter.ask([CASE])[0]

    return run


@pytest.mark.parametrize(
    "change",
    [
        "del Scheduler.update_resources",
        "    def __getattr__(self, name): raise AttributeError(name)\n    del update_resources",
        "    def get_work(self): pass",
        "    def get_work(self, **options): return (lambda: None)(**options)",
    ],
)
def test_a_release_that_the_shim_does_not_suit_is_no_finding(ask, change):
    with pytest.raises(AdapterError, match="fitlaws' own shim failed"):
        ask(change)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("    def get_work(self, **_): self.absent", "AttributeError: "),
        ("    def get_work(self, **_): fractions.Fraction(1, 0)", "ZeroDivisionError: "),
        ("    def get_work(self, **_): return {'task_id': 't2'}", "nonsense: t2 was handed to"),
        ("    held = {'a': -1}", "nonsense: t1 holds -1"),
    ],
)
def test_what_the_system_does_is_a_crash(ask, change, message):
    failure = ask(change)
    assert failure.type == "crash"
    assert failure.message.startswith(message)


def test_the_steps_of_a_spec_are_judged_alike(project):
    shim = f"""
        import sys
        sys.modules[__package__].__path__.append({str(SHIM.parents[2] / "ray/shim")!r})
        from .options import demand
        from .steps import run_steps
        class ADAPTER:
            operations = ["has_resource"]
            def has_resource(want, available): return run_steps(ADAPTER, want)
            def theirs(): 1 / 0
            def ours(): demand(None)
    """
    with ProcessAdapter([sys.executable, str(RUNNER), str(project("shim.py", shim))], 60) as adapter:
        ((outcome,),) = adapter.ask([HasResource(["theirs"], {})])
        assert outcome["error"]["message"] == "ZeroDivisionError: division by zero (in theirs, shim.py:9)"
        with pytest.raises(AdapterError, match="fitlaws' own shim failed"):
            adapter.ask([HasResource(["ours"], {})])

"""`fitlaws probe` on adapters that are not finished."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from fitlaws.core.registry import read_dialect
from fitlaws.shimkit import runner

POOL = """
import os, sys

class AdapterError(Exception):
    pass

class Pool:
    def __init__(self):
        self.node, self.tasks, self.running = None, {}, {}

    def on_node(self, node):
        if self.node and self.node["id"] != node["id"]:
            raise AdapterError("one pool \\x1b[2J only")
        self.node = node

    def on_submit(self, task):
        self.tasks[task["id"]] = task["reservation"]

    def on_finish(self, task):
        self.tasks.pop(task, None), self.running.pop(task, None)

    def observe(self):
        for name, wanted in self.tasks.items():
            held = [wanted, *(self.tasks[it] for it in self.running if it != name)]
            have = self.node and self.node["resources"]
            if self.node and all(sum(it.get(k, 0) for it in held) <= have.get(k, 0) for k in wanted):
                self.running[name] = {"node": self.node["id"]}
        return {"running": self.running, "pending": [it for it in self.tasks if it not in self.running]}
%s
class Adapter:
    operations = ["history"]
    new_system = Pool

ADAPTER = Adapter()
"""
TROUBLES = """
    def on_restart(self):
        os._exit(3)

    def on_remove(self, node):
        self.running["t1"], self.node = 7, None

    def on_resize(self, task, reservation):
        raise KeyError(task)
"""
ONE_POOL = {"assignments": False, "named": False, "max_nodes": 1}


def choice(report, name):
    return next(it for it in report["choices"] if it["choice"] == name)


def test_a_live_system_that_lacks_methods_gets_a_dialect_that_makes_it_run(project, command):
    adapter = project("pool.py", POOL % "")
    done = command("probe", "pool.py:ADAPTER", "--json", "report.json")
    dialect = done.report["dialect"]
    assert (done.status, done.report["format"]) == (0, 1)
    assert dialect == ONE_POOL | {"restart": False, "node_remove": "unsupported"}
    assert read_dialect(dialect, "history")
    assert {"quantity", "spec"} <= set(done.report["not_probed"])
    assert 'node_update: "keep"?' in done.out
    assert "\x1b" not in done.out
    assert "one pool \\u001b[2J only" in done.out
    assert adapter.read_text() == POOL % ""
    assert {it.name for it in Path().iterdir()} - {"__pycache__"} == {"pool.py", "report.json", ".fitlaws"}

    project("pool.py", POOL % "" + f"ADAPTER.dialect = {dialect!r}\n")
    assert command("check", "pool.py:ADAPTER", "--cases", "100").status == 0
    assert command(*shlex.split(choice(done.report, "finish")["evidence"][0]["replay"])[1:]).status == 0


def test_a_death_a_crash_or_a_wrong_shape_costs_one_choice(project, command):
    project("pool.py", POOL % TROUBLES)
    target = "cmd:" + shlex.join([sys.executable, runner.__file__, "pool.py"])
    done = command("probe", target, "--json", "report.json")
    assert (done.status, done.report["dialect"]) == (0, ONE_POOL)
    assert "exited with status 3" in choice(done.report, "restart")["why"]
    assert "wrong shape" in choice(done.report, "node_remove")["why"]
    assert "crashes: KeyError" in choice(done.report, "resize")["why"]
    assert {"restart", "node_remove", "resize"} <= set(done.report["cannot_tell"])
    assert choice(done.report, "queue")["status"] == "sure"


def test_an_adapter_that_loses_its_system_is_not_taken_to_lack_features(project, command):
    lost = """
    def on_restart(self):
        Pool.observe = Pool.on_restart
        raise AdapterError("cannot reach the system")

    on_remove = on_finish
"""
    project("pool.py", POOL % lost)
    assert command("probe", "pool.py:ADAPTER", "--json", "report.json").report["dialect"] == ONE_POOL


@pytest.mark.parametrize("target", ["no-such-target", "cmd:false", "broken.py:Broken"])
def test_a_target_that_cannot_be_asked_gives_status_2(target, project, command):
    project("broken.py", "class Broken:\n    def has_resource(self, want, available): return 'yes'\n")
    done = command("probe", target, "--json", "report.json")
    assert (done.status, done.report, done.out) == (2, None, "")
    assert "Traceback" not in done.err


def test_json_on_standard_output_stands_alone(project, command):
    project("pool.py", POOL % "")
    assert json.loads(command("probe", "pool.py:ADAPTER", "--json", "-").out)["dialect"]["max_nodes"] == 1


def test_lists_that_are_compared_like_numbers_are_not_taken_for_devices(command):
    command("init")
    report = command("probe", "fitlaws_adapter:Adapter", "--json", "report.json").report
    named = [it for it in report["choices"] if it["choice"] == "named"]
    assert named
    assert [it for it in named if it["status"] == "sure" and it["value"]] == []

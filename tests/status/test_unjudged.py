"""An operation that was asked for and is missing, or was hardly judged, has no verdict on any front."""

from pathlib import Path

import pytest

SYSTEM = """
import fitlaws, zlib
from fitlaws_models import Node, Task, enforce, has_resource
class Adapter:
    def has_resource(self, want, available):
        return has_resource(want, available)
    def {name}(self, node, tasks):
        if zlib.crc32(repr(tasks).encode()) % 100 < {refused}:
            raise fitlaws.Refused("too fancy")
        return enforce(Node(**node), [Task(**task) for task in tasks])
"""
BOTH = "--op has_resource --op enforce"
FRONTS = [
    f"check mine.py:Adapter {BOTH} --cases 200 --seed 1",
    f"fuzz mine.py:Adapter {BOTH} --for 2s --workers 1",
]


@pytest.fixture
def system(project):
    return lambda refused=0, name="enforce": project("mine.py", SYSTEM.format(refused=refused, name=name))


@pytest.mark.parametrize("front", FRONTS)
@pytest.mark.parametrize(
    ("refused", "name", "cause"),
    [
        (100, "enforce", "too fancy"),
        (97, "enforce", "too fancy"),
        (0, "enfroce", "'enfroce' meant to be 'enforce'"),
    ],
)
def test_commands(system, shell, front, refused, name, cause):
    system(refused, name)
    done = shell(f"fitlaws {front} --json report.json --junit report.xml --html report.html")
    assert (done.returncode, done.report["status"], cause in done.stdout + done.stderr) == (2, 2, True)
    (target,) = done.report["targets"]
    assert [it["operation"] for it in target["unjudged"]] == ["enforce"]
    assert "passed" not in {law["status"] for law in target["laws"] if law["operation"] == "enforce"}
    assert "<error" in Path("report.xml").read_text()
    assert "no verdict" in Path("report.html").read_text()


@pytest.mark.parametrize(
    ("refused", "name", "cause"), [(97, "enforce", "too fancy"), (0, "enfroce", "enfroce")]
)
def test_pytest(system, shell, project, refused, name, cause):
    system(refused, name)
    project("test_it.py", "import fitlaws\nlaws = fitlaws.suite('mine.py:Adapter', operations=['enforce'])")
    done = shell("pytest --fitlaws-cases 200 --fitlaws-seed 1")
    assert (done.returncode, cause in done.stdout) == (1, True)


def test_replay(system, command, project):
    system(100)
    project("cases.json", [{"op": "has_resource"}, {"op": "enforce", "node": {"id": "n1"}}])
    run = command("replay", "cases.json", "mine.py:Adapter")
    assert (run.status, "UNJUDGED enforce" in run.out) == (2, True)


def test_the_threshold_is_a_setting(system, command, project):
    def status(*options):
        return command("check", "mine.py:Adapter", "--cases", 300, "--seed", 1, *options).status

    system(30)
    assert (status(), status("--min-judged", 0.9)) == (0, 2)
    system(80)
    assert status() == 2
    project("pyproject.toml", "[tool.fitlaws]\nmin_judged = 0.1")
    assert status() == 0
    project("pyproject.toml", "[tool.fitlaws]\nmin_judged = 50")
    run = command("check", "mine.py:Adapter")
    assert (run.status, "a share from 0 to 1" in run.err) == (2, True)


def test_a_near_miss_gets_a_hint_even_if_its_operation_was_not_named(system, command):
    system(name="enfroce")
    run = command("check", "mine.py:Adapter", "--cases", 20)
    assert (run.status, "'enfroce' meant to be 'enforce'" in run.out) == (0, True)

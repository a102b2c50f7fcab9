"""`--against`: only what the target breaks, and the other does not, is red."""

import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

TOO_LARGE = {
    "op": "enforce",
    "node": {"id": "n1", "resources": {"cpu": 1, "memory": 1}},
    "tasks": [{"id": "t1", "reservation": {"cpu": 1, "memory": 1}}],
}


def too_much(kind):
    case = json.loads(json.dumps(TOO_LARGE))
    case["tasks"][0]["reservation"][kind] = 2
    return case


def kinds(findings):
    return [list(finding["case"]["node"]["resources"]) for finding in findings]


def test_it_tells_the_new_the_shared_and_the_fixed_apart(check, tiny):
    new, old = (
        tiny("memory-unchecked", "unlabelled-node-matches"),
        tiny("cpu-unchecked", "unlabelled-node-matches"),
    )
    run = check(new, "--against", old, "--op", "enforce", "--junit", "j.xml", "--html", "r.html", cases=1500)
    assert (run.status, kinds(run.report["findings"]), kinds(run.report["fixed"])) == (
        1,
        [["memory"]],
        [["cpu"]],
    )
    assert "enforce.constraints-hold" in [it["law"] for it in run.report["known"]]
    assert f"New: {old} does not fail this case." in run.out
    assert "FIXED enforce.survivors-fit" in run.out
    assert run.report["findings"][0]["replay"].endswith(f"--against {old}")
    assert ElementTree.parse("j.xml").getroot().get("failures") != "0"
    assert 'id="fixed"' in Path("r.html").read_text()


def test_a_fix_alone_is_green(check, tiny):
    run = check(tiny(), "--against", tiny("cpu-unchecked"), "--op", "enforce")
    assert (run.status, kinds(run.report["fixed"])) == (0, [["cpu"]])


def test_a_baseline_neither_excuses_nor_goes_stale(check, tiny):
    check(tiny("cpu-unchecked"), "--op", "enforce", "--update-baseline")
    assert check(tiny("cpu-unchecked"), "--op", "enforce", "--against", tiny()).status == 1
    assert check(tiny(), "--op", "enforce", "--against", tiny("cpu-unchecked")).status == 0
    assert check(tiny(), "--against", tiny(), "--update-baseline").status == 2


@pytest.mark.parametrize("fault", ["emptiest-node-only", "claim-replaces-devices", "last-task-spared"])
def test_a_system_that_chooses_at_random_is_green_against_itself(check, tiny, fault):
    target = tiny(fault, shuffle=True)
    run = check(target, "--against", target, "--op", "history")
    assert (run.status, run.report["fixed"], bool(run.report["known"])) == (0, [], True), run.out


COIN = """
import random
from fitlaws_models import has_resource
class Adapter:
    def __init__(self):
        self.rng = random.Random({seed})
    def has_resource(self, want, available):
        return has_resource(want, available) or ({slips})
"""


def test_a_regression_that_shows_one_time_in_five_is_red_beside_a_fault_as_flaky(check, project):
    known = "'cpu' in want and self.rng.random() < 0.2"
    project("old.py", COIN.format(seed=1, slips=known))
    project("same.py", COIN.format(seed=2, slips=known))
    project(
        "new.py",
        COIN.format(seed=3, slips="{'cpu', 'memory'} & want.keys() and self.rng.random() < 0.2 or False"),
    )
    assert check("same.py:Adapter", "--against", "old.py:Adapter").status == 0
    run = check("new.py:Adapter", "--against", "old.py:Adapter")
    assert run.status == 1
    assert all("cpu" not in finding["case"]["want"] for finding in run.report["findings"])


HASHED = """
import zlib
from fitlaws_models import has_resource
class Adapter:
    name = "hashed"
    def has_resource(self, want, available):
        kinds = sorted(want, key=lambda kind: zlib.crc32(kind.encode(), {salt}) % 251)
        return has_resource({{kind: want[kind] for kind in kinds[:1]}}, available)
"""


def test_a_fault_that_follows_each_process_own_hash_order_is_not_new(check, project):
    project("one.py", HASHED.format(salt=1))
    project("other.py", HASHED.format(salt=77))
    assert check("one.py:Adapter", "--against", "other.py:Adapter").status == 0
    check("one.py:Adapter", "--update-baseline")
    assert check("other.py:Adapter", seed=2).status == 0


def test_two_checkouts_do_not_share_modules(check, project):
    for folder, slack in (("main", 0), ("branch", 1)):
        project(f"{folder}/rule.py", f"SLACK = {slack}")
        project(
            f"{folder}/adapter.py",
            """
            import rule
            class A:
                dialect = {"named": False}
                def has_resource(self, want, available):
                    return all(n <= available.get(kind, 0) + rule.SLACK for kind, n in want.items())
            """,
        )
    assert check("branch/adapter.py:A", "--against", "main/adapter.py:A").status == 1


def test_what_the_other_cannot_take_counts_as_new(check, tiny):
    assert check("mutant:negative-count-accepted", "--op", "parse_resources", "--against", tiny()).status == 1


@pytest.mark.parametrize("other", ["no-such-target", "cmd:false", "dies.py:Adapter"])
def test_trouble_with_the_other_is_no_verdict(check, project, other):
    project("dies.py", "import os\nclass Adapter:\n    def has_resource(self, want, available): os._exit(3)")
    run = check("reference", "--op", "has_resource", "--against", other)
    assert (run.status, "--against" in run.err) == (2, True)


def test_replay(command, project, tiny):
    new, old = tiny("cpu-unchecked", "memory-unchecked"), tiny("cpu-unchecked")
    for kind, status in (("cpu", 0), ("memory", 1)):
        project("case.json", too_much(kind))
        assert command("replay", "case.json", new, "--against", old).status == status
    run = command("replay", "case.json", old, "--against", new)
    assert (run.status, "FIXED" in run.out) == (0, True)


def test_pytest(pytester, root):
    pytester.makepyfile(f"""
        import sys
        sys.path.insert(0, {str(root / "benchmarks")!r})
        import fitlaws
        from verdicts.adapter import Adapter

        def suite(new, old):
            return fitlaws.suite(Adapter(*new), against=Adapter(*old), operations=["enforce"], cases=300)

        test_same = suite(["cpu-unchecked"], ["cpu-unchecked"])
        test_fixed = suite([], ["cpu-unchecked"])
        test_worse = suite(["cpu-unchecked", "memory-unchecked"], ["cpu-unchecked"])
    """)
    result = pytester.runpytest_subprocess("--fitlaws-seed", "1", "-rf")
    failed = [line for line in result.outlines if line.startswith("FAILED")]
    assert failed
    assert all("test_worse" in line for line in failed)
    result.stdout.fnmatch_lines(["fitlaws: fixed enforce.survivors-fit: kept t1, but cpu*"])


@pytest.mark.parametrize("workers", ["1", "2"])
def test_fuzz_keeps_its_findings_apart_from_those_of_a_plain_search(project, tiny, workers):
    def fuzz(target, *options):
        argv = [
            sys.executable,
            "-m",
            "fitlaws",
            "fuzz",
            target,
            "--for",
            "3s",
            "--workers",
            workers,
            *options,
        ]
        subprocess.run([*argv, "--op", "enforce", "--json", "report.json"], capture_output=True, timeout=300)
        return json.loads(Path("report.json").read_text())

    old, new = tiny("cpu-unchecked"), tiny("memory-unchecked")
    project(".fitlaws/cases/both.json", [too_much("cpu"), too_much("memory")])
    assert fuzz(old)["status"] == 1
    same = fuzz(old, "--against", old)
    assert (same["status"], kinds(same["known"])) == (0, [["cpu"]])
    changed = fuzz(new, "--against", old)
    assert (changed["status"], kinds(changed["findings"]), kinds(changed["fixed"])) == (
        1,
        [["memory"]],
        [["cpu"]],
    )

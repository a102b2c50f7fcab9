"""`--coverage` on `check` and `replay`, for a Python system."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from fitlaws.core.registry import read_case
from fitlaws.coverage.meter import Meter
from fitlaws.reports.coverage import share_of_functions
from fitlaws.targets._target import Target

STRICT = ("want > have", "want >= have")
QUICK = ("--seed", 0, "--cases", 200, "--no-saved", "--json", "report.json")
SERVE = f"cmd:{shlex.quote(sys.executable)} -m fitlaws.adapters.serve "


def places(finding):
    return [(it["file"], it["line"]) for it in finding["suspects"]]


@pytest.mark.parametrize("prefix", ["", SERVE])
def test_the_faulty_line_is_the_first_suspect_in_every_form_of_report(pool, command, prefix):
    run = command("check", prefix + pool(*STRICT), "--coverage", "--html", "report.html", *QUICK)
    (finding,) = run.report["findings"]
    assert (run.status, places(finding)[0], len(places(finding)) <= 5) == (1, ("pool.py", 10), True)
    assert "pool.py:10" in run.out
    assert "if want >= have:  # the comparison" in run.out
    assert "if want &gt;= have:" in Path("report.html").read_text()
    Path("kept.json").write_text(json.dumps(run.report))
    for form in ("markdown", "pytest"):
        assert "if want >= have:" in command("export", form, "kept.json").out


def test_the_verdict_is_that_of_a_run_without_coverage(pool, command):
    target = pool(*STRICT)
    plain, measured = (command("check", target, *more, *QUICK).report for more in ([], ["--coverage"]))
    assert measured["findings"][0].pop("suspects")
    assert measured["findings"] == plain["findings"]
    assert measured["targets"][0]["laws"] == plain["targets"][0]["laws"]
    assert "coverage" not in plain["targets"][0]


def test_the_account_has_what_ran_and_what_did_not(pool, command):
    run = command("check", pool(), "--coverage", *QUICK)
    files = {it["file"]: it for it in run.report["targets"][0]["coverage"]["files"]}
    assert [(it["name"], bool(it["ran"])) for it in files["pool.py"]["functions"]] == [
        ("Pool.fits", True),
        ("Pool.unused", False),
    ]
    assert (run.status, "never: Pool.unused" in run.out) == (0, True)
    records = Path(".fitlaws/coverage.lcov").read_text().split("end_of_record\n")
    (record,) = [it.splitlines() for it in records if "SF:pool.py\n" in it]
    assert {"FN:15,Pool.unused", "FNDA:0,Pool.unused", "FNF:2", "FNH:1", "DA:15,0", "LF:8", "LH:7"} <= {
        *record
    }


def test_packages_limit_it_and_a_wrong_one_is_named(pool, command):
    adapter = (Path(pool().partition(":")[0])).read_text()
    run = command("check", pool(adapter=adapter + '    packages = ["pool"]\n'), "--lcov", "own.info", *QUICK)
    assert [it["file"] for it in run.report["targets"][0]["coverage"]["files"]] == ["pool.py"]
    assert Path("own.info").read_text().count("SF:") == 1
    run = command("check", pool(adapter=adapter + '    packages = ["pol"]\n'), "--coverage", *QUICK)
    assert (run.status, "No module named 'pol'" in run.err) == (2, True)


def test_against_puts_a_changed_line_first(pool, command):
    old, new = pool(folder="old"), pool("have = 0", "have = len(have)", folder="new")
    run = command("check", new, "--against", old, "--coverage", *QUICK)
    suspects = run.report["findings"][0]["suspects"]
    assert suspects[0] == {"file": "new/pool.py", "line": 9, "source": "have = len(have)", "changed": True}
    assert not any(it["changed"] for it in suspects[1:])
    assert "new/pool.py:9 (changed)" in run.out


def test_a_replay_points_too(pool, command, project):
    project("case.json", {"op": "has_resource", "want": {"gpu": 2}, "available": {"gpu": 2}})
    run = command("replay", "case.json", pool(*STRICT), "--coverage", "--json", "report.json")
    assert (run.status, places(run.report["findings"][0])[0]) == (1, ("pool.py", 10))


def test_a_mutant_is_pointed_at_in_the_reference(command):
    run = command("check", "mutant:strict-comparison", "--op", "has_resource", "--coverage", *QUICK)
    assert {Path(file).name for file, _ in places(run.report["findings"][0])} & {"comparisons.py"}


PROGRAM = """
    import json, sys
    for line in sys.stdin:
        request = json.loads(line)
        assert OFFERS or "coverage" not in request
        if request["op"] == "hello":
            answer = {"result": {"name": "mine", "operations": ["has_resource"], "coverage": OFFERS}}
        elif request["op"] == "functions":
            answer = {"result": {"<gone>\\u001b.c": [{"name": "fits\\nSF:x", "lines": [3, 4]}]}}
        else:
            answer = {"result": True, "coverage": {"<gone>\\u001b.c": LINES}}
        print(json.dumps({"id": request["id"], **answer}), flush=True)
"""


@pytest.fixture
def program(project, command):
    def check(offers, lines):
        project("mine.py", PROGRAM.replace("OFFERS", repr(offers)).replace("LINES", repr(lines)))
        return command("check", f"cmd:{shlex.quote(sys.executable)} mine.py", "--coverage", *QUICK)

    return check


def test_any_program_can_offer_it_and_its_names_stay_text(program):
    run = program(True, {"3": 1})
    assert (run.status, places(run.report["findings"][0])) == (1, [("<gone>\x1b.c", 3)])
    assert "\x1b" not in run.out
    assert "\nSF:x" not in Path(".fitlaws/coverage.lcov").read_text()


def test_one_that_does_not_is_never_asked_and_is_judged_all_the_same(program):
    run = program(False, {})
    assert (run.status, run.report["findings"][0]["suspects"]) == (1, [])
    assert "Coverage was not measured" in run.out


def test_coverage_of_the_wrong_shape_is_a_broken_adapter(program):
    run = program(True, [3])
    assert (run.status, "coverage of the wrong shape" in run.err) == (2, True)


@pytest.mark.parametrize(
    ("fault", "findings"),
    [
        ("if want == 3 > have or have >= want == 2:\n            return want > have", 1),
        ("if want == 3:\n            return True\n        if want == 2:\n            return False", 2),
    ],
)
def test_findings_with_one_telling_suspect_are_joined(pool, command, fault, findings):
    target = pool("if want > have:", f"{fault}\n        if want > have:")
    options = (*QUICK, "--cases", 1000)
    counts = [
        len(command("check", target, *more, *options).report["findings"]) for more in ([], ["--coverage"])
    ]
    assert counts == [2, findings]


@pytest.mark.parametrize(
    ("ran", "share"), [(0, "0%"), (4, "under 1%"), (500, "50%"), (996, "over 99%"), (1000, "100%")]
)
def test_a_share_of_functions_is_not_rounded_to_none_or_all(ran, share):
    assert share_of_functions({"ran": ran, "functions": 1000, "files": []}) == share


@pytest.mark.parametrize("prefix", ["", SERVE])
def test_a_search_can_leave_cases_unmeasured(pool, prefix):
    asked = [read_case({"op": "has_resource", "want": {"a": it}, "available": {"a": 1}}) for it in (1, 2, 1)]
    with Target(prefix + pool()).open() as adapter:
        meter = Meter.on(adapter)
        meter.only_watched = True
        (ran,) = meter.watch([asked[1]])
        assert adapter.ask(asked) == [True, False, True]
    assert meter.drain()["pool.py"] == ran[str(Path("pool.py").resolve())] == {6: 1, 8: 1, 10: 1, 11: 1}

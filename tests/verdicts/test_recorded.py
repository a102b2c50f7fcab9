"""A baseline's recorded cases: what they notice, and how an update treats the files."""

import gzip
import json
import shutil
from pathlib import Path

import pytest

from fitlaws.formats.baseline import load_baseline

BASELINE, RECORDED = Path("fitlaws-baseline.json"), Path("fitlaws-baseline.cases.gz")
ENFORCE = ("--op", "enforce")
UPDATE = (*ENFORCE, "--update-baseline")


def entries():
    return json.loads(BASELINE.read_text())["entries"]


def files():
    return BASELINE.read_bytes(), RECORDED.read_bytes()


def test_what_people_review_is_a_note_and_a_case(check, tiny):
    check(tiny("cpu-unchecked"), "--update-baseline")
    (entry,) = entries()
    assert entry.keys() == {"id", "target", "note", "law", "case"}
    assert len(BASELINE.read_text().splitlines()) < 50


def test_an_update_that_finds_nothing_changes_no_file(check, tiny):
    check(tiny("cpu-unchecked"), *UPDATE)
    before = files()
    assert (check(tiny("cpu-unchecked"), *UPDATE, seed=7).status, files()) == (0, before)


def test_a_regression_is_red_on_every_front_until_an_update_accepts_it(check, command, tiny, project):
    check(tiny("last-task-spared"), *UPDATE)
    run = check("mutant:never-evicts", *ENFORCE)
    assert run.status == 1  # The entry is about another target.
    worse = tiny("last-task-spared", "memory-unchecked")
    run = check(worse, *ENFORCE, cases=1)
    (finding,) = run.report["findings"]
    assert "passed when the baseline was written" in finding["evidence"]
    assert command(*finding["replay"].split()[1:]).status == 1
    assert command("replay", project("case.json", finding["case"]), tiny("last-task-spared")).status == 0
    check(worse, *UPDATE, cases=50)
    again = check(worse, *ENFORCE, seed=2)
    assert (len(entries()), again.status) == (2, 0)
    assert again.report["targets"][0]["operations"]["enforce"]["recorded"] >= 300


SPARING = """
from fitlaws_models import Node, Task, enforce
class Adapter:
    name = "sparing"
    def enforce(self, node, tasks):
        victims = enforce(Node(**node), [Task(**task) for task in tasks])
        return {answer}
"""


def test_an_enforcer_that_spares_the_last_task_does_not_excuse_one_that_spares_all(check, project):
    project("last.py", SPARING.format(answer="victims[:-1] if len(victims) == len(tasks) else victims"))
    project("every.py", SPARING.format(answer="[]"))
    (finding,) = check("last.py:Adapter", "--update-baseline").report["findings"]
    assert (finding["diagnosis"], "behaves_as" in entries()[0]) == (None, False)
    assert [check(it, seed=2).status for it in ("last.py:Adapter", "every.py:Adapter")] == [0, 1]


def test_a_system_that_chooses_at_random_stays_green_and_its_regression_is_red(check, tiny):
    known = tiny("claim-replaces-devices", shuffle=True)
    check(known, "--op", "history", "--update-baseline", cases=1000)
    assert check(known, "--op", "history", seed=2).status == 0
    assert (
        check(tiny("claim-replaces-devices", "health-not-stored", shuffle=True), "--op", "history").status
        == 1
    )


def test_people_may_rename_an_entry_and_a_formatter_may_sort_the_file(check, tiny):
    check(tiny("last-task-spared"), *UPDATE)
    data = json.loads(BASELINE.read_text())
    data["entries"][0] |= {"id": "spares-the-last", "note": "ticket 7"}
    BASELINE.write_text(json.dumps(data, sort_keys=True))
    run = check(tiny("last-task-spared"), *ENFORCE, seed=2)
    assert (run.status, run.report["targets"][0]["notes"]) == (0, [])
    assert check(tiny("last-task-spared", "memory-unchecked"), *ENFORCE, cases=1).status == 1


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (RECORDED.unlink, "No such file"),
        (lambda: RECORDED.write_bytes(RECORDED.read_bytes()[:-9]), "damaged"),
        (lambda: RECORDED.write_text("version https://git-lfs.github.com/spec/v1"), "damaged"),
        (lambda: RECORDED.write_bytes(gzip.compress(b'{"format": 1, "entries": 3}')), "damaged"),
    ],
)
def test_lost_cases_are_no_verdict_and_an_update_records_them_again(check, tiny, harm, cause):
    check(tiny("cpu-unchecked"), *UPDATE)
    before = BASELINE.read_text()
    harm()
    run = check(tiny("cpu-unchecked"), *ENFORCE)
    assert (run.status, cause in run.err, "--update-baseline" in run.err) == (2, True, True)
    check(tiny("cpu-unchecked"), *UPDATE)
    assert (BASELINE.read_text(), check(tiny("cpu-unchecked"), *ENFORCE).status) == (before, 0)


def test_cases_of_a_later_format_are_not_overwritten(check, tiny):
    check(tiny("cpu-unchecked"), *UPDATE)
    RECORDED.write_bytes(gzip.compress(b'{"format": 2}'))
    before = files()
    run = check(tiny("cpu-unchecked"), *UPDATE)
    assert (run.status, "has format 2" in run.err, files()) == (2, True, before)


def test_the_recorded_cases_go_with_the_last_entry(check, tiny):
    check(tiny("cpu-unchecked"), *UPDATE)
    check(tiny(), *UPDATE)
    assert (entries(), RECORDED.exists()) == ([], False)


CHOOSY = """
import fitlaws
from fitlaws_models import has_resource
class Adapter:
    name = "choosy"
    def has_resource(self, want, available):
        if want == {{"gpu": 3}}:
            {deed}
        return has_resource(want, available)
class Other:
    name = "choosy"
    def parse_resources(self, terms):
        raise fitlaws.Refused("no")
"""


@pytest.mark.parametrize(
    ("target", "deed", "cause"),
    [
        ("now.py:Adapter", "raise fitlaws.Refused('not today')", "not today"),
        ("now.py:Other", "pass", "the adapter has no has_resource"),
    ],
)
def test_an_entry_that_cannot_be_judged_stays(check, project, target, deed, cause):
    project("then.py", CHOOSY.format(deed="return True"))
    project("now.py", CHOOSY.format(deed=deed))
    check("then.py:Adapter", "--update-baseline")
    (entry,) = entries()
    run = check(target)
    assert (run.status, run.report["stale"], cause in run.out) == (2, [], True)
    check(target, "--update-baseline")
    assert entry in entries()


def test_an_entry_stays_while_a_crash_stands_in_front_of_it(check, project):
    project("then.py", CHOOSY.format(deed="return True"))
    project("now.py", CHOOSY.format(deed="raise KeyError"))
    check("then.py:Adapter", "--update-baseline")
    (entry,) = entries()
    assert [it["law"] for it in check("now.py:Adapter", cases=1).report["findings"]] == [
        "has_resource.no-crash"
    ]
    check("now.py:Adapter", "--update-baseline")
    assert entry in entries()


def test_a_known_crash_moves_with_its_line_but_is_not_another_error(check, project):
    project("then.py", CHOOSY.format(deed="raise KeyError"))
    project("moved.py", "\n\n" + CHOOSY.format(deed="raise KeyError"))
    project("other.py", CHOOSY.format(deed="raise OSError"))
    check("then.py:Adapter", "--update-baseline")
    assert [check(f"{name}.py:Adapter").status for name in ("moved", "other")] == [0, 1]


@pytest.fixture
def released(root, project):
    """A folder as c5f9ac6 left it, after `check --update-baseline` and `fuzz`."""
    shutil.copytree(root / "tests/data/released", ".", dirs_exist_ok=True)
    Path("state").rename(".fitlaws")


def test_format_1_keeps_working_and_an_update_migrates_it(check, tiny, released):
    target, before = tiny("cpu-unchecked", "load-divides-by-zero"), entries()
    run = check(target, seed=2, cases=300)  # Format 1 is red on some seeds, as it always was.
    assert (run.status, len(run.report["known"]), "--update-baseline records them" in run.out) == (
        0,
        len(before),
        True,
    )
    check(target, "--update-baseline", cases=1000)
    kept = ("id", "note", "link", "law", "case")
    assert [[it.get(key) for key in kept] for it in entries()] == [
        [it.get(key) for key in kept] for it in before
    ]
    assert json.loads(BASELINE.read_text())["format"] == 2
    assert not any("covers" in it for it in entries())
    assert check(target, seed=2).status == 0
    assert check(tiny("cpu-unchecked", "load-divides-by-zero", "memory-unchecked"), seed=2).status == 1


def test_a_released_search_opens_whole(command, released):
    before = json.loads(Path("night.json").read_text())
    run = command("report", "--json", "report.json", "--html", "report.html", "--junit", "report.xml")
    assert (run.status, run.report["checked"]) == (1, before["checked"])
    for old, new in zip(before["findings"], run.report["findings"], strict=True):
        assert old.items() <= new.items()
    assert "breaks" in command("export", "markdown", "night.json").out


@pytest.mark.parametrize("seed", range(4))
def test_a_regression_stays_red_whatever_else_the_search_meets(check, tiny, seed):
    """Failures of both faults get a diagnosis that is later withdrawn, and then look like the entry."""
    check(tiny("last-task-spared"), *UPDATE)
    assert check(tiny("last-task-spared", "memory-unchecked"), *ENFORCE, seed=seed, cases=50).status == 1


def edit_entries(*changes):
    data = json.loads(BASELINE.read_text())
    data["entries"] = [entry | change for entry, change in zip(data["entries"], changes, strict=True)]
    BASELINE.write_text(json.dumps(data))


@pytest.fixture
def twice_entered(check, tiny):
    check(tiny("last-task-spared"), *UPDATE)
    both = tiny("last-task-spared", "memory-unchecked")
    check(both, *UPDATE, cases=50)
    return both


def test_an_entry_that_is_the_same_as_another_becomes_a_form_of_it(check, tiny, twice_entered):
    edit_entries({"id": "one", "note": "ticket 7"}, {"same_as": "one"})
    assert check(twice_entered, *ENFORCE, seed=2).status == 0
    check(twice_entered, *UPDATE, cases=50)
    assert [(it["id"], it["note"]) for it in entries()] == [("one", "ticket 7")]
    assert check(twice_entered, *ENFORCE, seed=3).status == 0
    (entry,) = load_baseline(Path("fitlaws-baseline.json"))
    assert {it.entries for it in entry.recordings.values()} == {(entry.key,)}
    worse = tiny("last-task-spared", "memory-unchecked", "cpu-unchecked")
    assert check(worse, *ENFORCE, cases=1).status == 1


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ({"id": "one"}, {"same_as": "ome"}, "entries[1].same_as: unknown value 'ome'"),
        ({"id": "one", "same_as": "two"}, {"id": "two", "same_as": "one"}, "entries[0].same_as: unknown"),
        ({"id": "one"}, {"same_as": "one", "target": "another"}, "'one' is about another target"),
        ({"id": "one"}, {"same_as": "one", "law": "enforce.no-crash"}, "needs recorded cases"),
    ],
)
def test_an_entry_that_cannot_be_joined_is_not_lost(check, twice_entered, first, second, cause):
    edit_entries(first, second)
    before = files()
    run = check(twice_entered, *UPDATE)
    assert (run.status, cause in run.err, files()) == (2, True, before)

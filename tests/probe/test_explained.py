"""A finding names the one choice that would explain it."""

import json
from pathlib import Path

import pytest

from fitlaws.adapters.reference import Reference
from fitlaws.core.registry import MUTANTS
from fitlaws.engine.check import Check
from fitlaws.reports.html import html
from fitlaws.reports.text import finding_lines
from fitlaws.targets._target import Target
from fitlaws_models import Allocator

FIFO = ("mutant:head-blocks-the-queue", "--op", "history", "--cases", "300", "--seed", "0", "--no-saved")


class NoRestarts(Allocator):
    def restart(self):
        raise NotImplementedError


class CrashesOnTheFourthTask(Allocator):
    def submit(self, task):
        assert len(self.tasks) < 3
        super().submit(task)


class AlwaysCrashes(Allocator):
    def schedule(self):
        raise RuntimeError


def named(*changes, **dialect):
    system = Reference(*changes)
    system.dialect = dialect
    check = Check(Target(system).open(), seed=1)
    check.search("history", 150)
    assert check.findings
    return [it.explained_by for it in check.findings if it.explained_by]


def test_the_choice_is_in_every_form_of_report_until_the_fault_is_known(command):
    done = command("check", *FIFO, "--json", "report.json", "--html", "report.html")
    (finding,) = done.report["findings"]
    assert finding["explained_by"] == {"queue": "fifo"}
    assert 'If the system does this on purpose, declare `queue: "fifo"`.' in done.out
    assert "on purpose, declare `queue: &#34;fifo&#34;`." in Path("report.html").read_text()

    Path("case.json").write_text(json.dumps(finding["case"]))
    assert "on purpose, declare `queue: " in command("replay", "case.json", FIFO[0]).out

    del finding["explained_by"]  # As a finding that an earlier release stored.
    assert "on purpose" not in "".join(finding_lines(finding))
    assert "on purpose" not in html(done.report)

    command("check", *FIFO, "--update-baseline")
    done = command("check", *FIFO, "-v", "--json", "report.json")
    assert ["explained_by" in it for it in done.report["known"]] == [False]
    assert "on purpose" not in done.out


def test_a_feature_that_is_missing_is_named():
    assert named(NoRestarts) == [{"restart": False}]


def test_a_promise_that_is_never_kept_is_named():
    assert named(*MUTANTS["evicted-task-lost"].changes, requeue=True) == [{"requeue": False}]


@pytest.mark.parametrize(
    "name", ["restart-drops-the-queue", "second-finish-crashes", "first-node-only", "device-ids-are-global"]
)
def test_a_feature_that_works_elsewhere_is_not_named(name):
    assert named(*MUTANTS[name].changes) == []


@pytest.mark.parametrize("name", ["absent-is-unlimited", "removal-leaves-tasks", "resize-unchecked"])
def test_an_overcommit_is_never_explained(name):
    assert named(*MUTANTS[name].changes, resize="checked") == []


@pytest.mark.parametrize("change", [CrashesOnTheFourthTask, AlwaysCrashes])
def test_an_unrelated_crash_is_not_explained(change):
    assert named(change) == []


def test_a_green_run_tries_no_other_dialect(monkeypatch):
    monkeypatch.setattr("fitlaws.engine.explain.probes", lambda: pytest.fail("looked for a choice"))
    check = Check(Target("reference").open())
    check.search("history", 100)
    assert (check.findings, check.tally.checked["history"]) == ([], 100)

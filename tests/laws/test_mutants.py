"""`fitlaws mutants --score --seeds 20` is the long form of these tests."""

import pytest

from fitlaws.adapters.reference import ReferenceAdapter
from fitlaws.core.registry import MUTANTS, OPERATIONS
from fitlaws.core.source import RandomSource
from fitlaws.engine.check import Check
from fitlaws.engine.judge import Judge
from fitlaws.engine.score import score

CATCHES = {
    "has_resource.no-crash": "absent-crashes",
    "has_resource.agrees": "inverted-comparison",
    "has_resource.equality-fits": "strict-comparison",
    "has_resource.monotone": "equality-only",
    "has_resource.ignores-order": "first-id-only",
    "has_resource.ignores-names": "ids-ignore-case",
    "has_resource.ignores-other-kinds": "search-stops-early",
    "enforce.no-crash": "absent-crashes",
    "enforce.names-its-tasks": "answers-with-the-node",
    "enforce.survivors-fit": "tasks-checked-alone",
    "enforce.keeps-what-fits": "evicts-everyone",
    "enforce.constraints-hold": "constraints-ignored",
    "enforce.ended-hold-nothing": "ended-tasks-charged",
    "enforce.unchanged-node": "missing-negation",
    "enforce.leaves-inactive-nodes": "pause-ignored",
    "enforce.second-pass": "stops-at-first-victim",
    "parse_resources.no-crash": "term-without-value-crashes",
    "parse_resources.reads-what-is-written": "last-id-wins",
    "parse_resources.refuses-mistakes": "negative-count-accepted",
    "history.no-crash": "second-finish-crashes",
    "history.accounts-for-tasks": "restart-drops-the-queue",
    "history.no-overcommit": "released-twice",
    "history.one-holder-per-device": "devices-picked-by-position",
    "history.holds-what-it-reserved": "one-device-for-any-count",
    "history.keeps-reserved-share": "reserved-share-ignored",
    "history.task-limit": "task-limit-plus-one",
    "history.healthy-devices": "unhealthy-devices-given",
    "history.constraints-hold": "constraints-ignored",
    "history.respects-availability": "drain-only-pauses",
    "history.survivors-fit": "never-evicts",
    "history.resize-is-checked": "resize-unchecked",
    "history.keeps-what-fits": "missing-negation",
    "history.fits-runs": "first-node-only",
    "history.capacity-returns": "release-lost",
    "history.restart-changes-nothing": "restart-forgets-claims",
    "history.no-op-update-changes-nothing": "update-resets-the-ledger",
    "history.rejects-only-oversized": "rejected-when-full",
    "history.clamps-to-the-limit": "clamped-to-what-is-free",
    "history.share-lies-on-one-device": "share-spills-over",
    "history.share-fits-its-device": "shares-pooled",
    "history.share-excludes-whole-use": "share-joins-a-whole-holder",
    "history.share-comes-back": "share-never-returned",
    "history.quota-limit-holds": "quota-ignores-the-request",
    "history.quota-fits-runs": "guarantee-is-the-limit",
    "history.quota-comes-back": "quota-never-returned",
    "history.quota-zero-is-not-absent": "zero-limit-is-unlimited",
    "history.gang-starts-together": "gang-one-short",
    "history.gang-that-fits-starts": "gang-needs-everyone",
    "history.gang-holds-nothing": "gang-keeps-room",
    "history.preemption-comes-to-rest": "reclaims-what-is-guaranteed",
    "history.preempts-lawful-victims": "borrower-reclaims",
    "history.preemptor-gets-the-room": "room-not-held",
    "history.preempts-for-a-purpose": "preempts-before-trying",
    "history.preempts-no-more-than-needed": "preempts-all-it-may",
    "history.preempts-when-it-can": "never-reclaims",
    "history.preempts-the-least-important": "spares-the-least-important",
    "history.parts-add-up": "sidecars-as-init",
    "history.burst-settles": "batch-wakes-once",
    "history.cancelled-task-stops": "cancel-misses-the-queue",
    "history.stopping-task-holds": "cancel-forgets-the-task",
    "history.failed-task-releases": "failed-task-leaks",
    "history.recovers-from-calls": "failed-call-stays-charged",
    "history.recovers-from-news": "relist-keeps-the-charge",
    "history.stray-news-changes-nothing": "stray-report-frees-the-room",
    "history.placed-task-stays-put": "pin-ignored",
    "history.bound-task-is-charged": "bound-task-not-charged",
}
OPS = ("has_resource", "enforce", "parse_resources", "history")


@pytest.mark.parametrize("name", MUTANTS)
def test_every_mutant_is_caught(name):
    assert len(score(MUTANTS[name], range(3))) == 3


@pytest.mark.parametrize("law", [law.name for op in OPS for law in OPERATIONS[op].laws])
def test_every_law_catches_a_mutant(law):
    judge, source = Judge(ReferenceAdapter(*MUTANTS[CATCHES[law]].changes)), RandomSource(0)
    operation = OPERATIONS[law.partition(".")[0]]
    cases = (operation.generate(source, judge.dialects[operation.name]) for _ in range(operation.cases))
    assert any(law in judge.judge([case])[0].broken for case in cases)


@pytest.mark.parametrize(
    "name",
    [
        "inverted-comparison",
        "missing-negation",
        "missing-negation+inverted-comparison",
        "inverted-comparison-throughout",
        "wraps-at-32-bits",
        "absent-crashes",
        "constraints-ignored",
        "release-lost",
        "restart-forgets-claims",
    ],
)
def test_one_fault_is_one_finding_with_its_own_diagnosis(name):
    check = Check(ReferenceAdapter(*MUTANTS[name].changes))
    for op in OPS:
        check.search(op, 300)
    diagnoses = [finding.diagnosis and finding.diagnosis.mutants for finding in check.triage.findings]
    assert sorted(diagnoses) == sorted((part,) for part in name.split("+"))

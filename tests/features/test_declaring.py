"""Quotas, preemption, gangs and shares, as an adapter declares them and a user meets them."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fitlaws import strategies
from fitlaws.adapters.reference import Reference, ReferenceAdapter
from fitlaws.core.registry import MUTANTS, OPERATIONS, read_case, read_dialect
from fitlaws.core.source import RandomSource
from fitlaws.core.wire import decode, plain
from fitlaws.domains.cluster.mutants.policies import ALLOCATORS
from fitlaws.engine.check import Check
from fitlaws.engine.judge import Judge
from fitlaws.errors import Invalid
from fitlaws_models import Allocator

HISTORY = OPERATIONS["history"]
TRAITS = {"quotas": "quota", "preemption": "priority", "gangs": "gang", "shares": "share"}
NEW = ["quotas", "quota_update", "preemption", "must_preempt", "victims", "gangs", "gang_shapes", "shares"]


def test_an_adapter_that_declares_none_of_them_sees_no_new_field():
    dialect, source = read_dialect(plain(Reference.dialect | dict.fromkeys(NEW)), "history"), RandomSource(0)
    cases = [HISTORY.generate(source, dialect) for _ in range(600)]
    sent = b"".join(it.text for case in cases[:15] for it in HISTORY.shrinks(case, True)) + b"".join(
        it.text for it in cases
    )
    assert [
        it for it in ("queue", "priority", "gang", "device_memory", "timeout") if it.encode() in sent
    ] == []


@pytest.mark.parametrize("policy", ["first fit", "least used first", "all or nothing"])
@pytest.mark.parametrize(
    "choices",
    [
        {},
        {"nodes": False, "borrowing": "guaranteed", "preempts_within": "queue", "disturbances": ["cancel"]},
        {
            "gangs_hold_room": True,
            "preemption": ["reclaim"],
            "must_preempt": [],
            "quotas": "flat",
            "gang_shapes": [],
        },
    ],
    ids=["everything", "no nodes", "holding"],
)
def test_right_policies_pass_with_every_feature_at_once(policy, choices):
    dialects = {"history": read_dialect(plain(Reference.dialect | choices), "history")}
    source = RandomSource(policy, lambda it: it in (*TRAITS.values(), "named") or None)
    cases = [HISTORY.generate(source, dialects["history"]) for _ in range(150)]
    assert {HISTORY.outside(HISTORY.validate(case), dialects["history"]) for case in cases} == {None}
    verdicts = Judge(ReferenceAdapter(*ALLOCATORS[policy], playing=dialects), dialects).judge(cases)
    assert [(it.case.text, it.broken) for it in verdicts if not it.passed] == []


@pytest.mark.parametrize(
    ("mutant", "events"),
    [
        ("quota-ignores-the-request", 3),
        ("priority-never-preempts", 3),
        ("gang-one-short", 2),
        ("shares-pooled", 2),
    ],
)
def test_a_fault_is_shrunk_and_named(mutant, events):
    check = Check(ReferenceAdapter(*MUTANTS[mutant].changes))
    check.search("history", 500)
    first = check.findings[0]
    assert (first.diagnosis.mutants, len(first.verdict.case.events)) == ((mutant,), events)


@pytest.mark.parametrize(
    ("declared", "cause"),
    [
        ({"preemption": ["reclaim"]}, "reclaiming needs `quotas`"),
        ({"must_preempt": ["priority"]}, "only what `preemption` lists"),
        ({"nodes": False}, "needs `quotas`"),
        ({"assignments": False, "shares": ["memory"]}, "named resources need assignments, unless"),
        ({"unchecked": {"history.fit-runs": "why"}}, "did you mean 'history.fits-runs'"),
        ({"unchecked": {"history.fits-runs": " "}}, "needs a reason"),
        ({"unchecked": {"history.no-crash": "why"}}, "other than no-crash"),
    ],
)
def test_a_contradiction_is_named(declared, cause):
    with pytest.raises(Invalid, match=cause):
        read_dialect(declared, "history")


ADMITS = """
    class Pool:
        def __init__(self):
            self.limits, self.running, self.waiting = {}, {}, {}

        def on_quotas(self, queues):
            self.limits = {it["id"]: it.get("limit", {}) for it in queues}

        def on_submit(self, task):
            self.waiting[task["id"]] = task

        def fits(self, task):
            own = [it["reservation"] for it in [task, *self.running.values()] if it["queue"] == task["queue"]]
            limit = self.limits[task["queue"]]
            return all(sum(it.get(kind, 0) for it in own) %s most for kind, most in limit.items())

        def observe(self):
            for name, task in list(self.waiting.items()):
                if self.fits(task):
                    self.running[name] = self.waiting.pop(name)
            return {"running": {name: {} for name in self.running}, "pending": list(self.waiting)}

    class Adapter:
        new_system = Pool
        dialect = {"nodes": False, "quotas": "flat", "assignments": False, "finish": False, "restart": False,
                   "unchecked": {"history.keeps-what-fits": "the adapter never evicts"}}
"""


def test_a_live_system_without_nodes_and_a_law_that_it_leaves_unchecked(project, command):
    project("right.py", ADMITS % "<=")
    project("strict.py", ADMITS % "<")
    run = command("check", "right.py:Adapter", "--cases", 200, "--seed", 0, "--json", "report.json")
    laws = {it["name"]: (it["status"], it["reason"]) for it in run.report["targets"][0]["laws"]}
    assert run.status == 0
    assert laws["history.quota-limit-holds"] == ("passed", None)
    assert laws["history.keeps-what-fits"] == ("unchecked", "the adapter never evicts")
    run = command("check", "strict.py:Adapter", "--cases", 200, "--seed", 0, "--html", "report.html")
    assert run.status == 1
    assert "queue a may still take" in run.out
    assert '<span class="side">limit</span>' in project("other", "").with_name("report.html").read_text()


@pytest.mark.parametrize("feature", TRAITS)
@settings(max_examples=10)
@given(data=st.data())
def test_histories_have_the_feature_that_was_asked_for(feature, data):
    case = read_case(data.draw(strategies.histories(feature)))
    assert HISTORY.traits(case) & set(TRAITS.values()) == {TRAITS[feature]}


@settings(max_examples=10)
@given(strategies.queues(), strategies.gangs())
def test_pieces_are_valid_as_events(queues, gang):
    for event in ({"event": "quotas", "queues": queues}, {"event": "gang", "gang": gang}):
        assert read_case({"op": "history", "events": [event]}).data["events"] == [event]


def test_a_strategy_needs_a_dialect_that_has_its_feature():
    with pytest.raises(Invalid, match="does not declare gangs"):
        strategies.gangs({"quotas": "flat"})


class SkipsTheSecondNode(Allocator):
    def candidates(self, task):
        return [node for at, node in enumerate(self.nodes.values()) if at != 1 or len(self.nodes) > 2]


def test_a_basic_fault_that_keeps_a_gang_waiting_is_not_the_gangs(h):
    check = Check(ReferenceAdapter(SkipsTheSecondNode))
    case = h.history([h.node("n1", cpu=1), h.node("n2", cpu=2), h.gang(1, t1={"cpu": 2})])
    (failure,) = check.judge.judge([case])
    assert failure.law == "history.gang-that-fits-starts"
    assert check.identify(failure).verdict.law == "history.fits-runs"


def test_the_manuals_examples_are_valid_and_the_reference_passes_them(root):
    examples = re.findall(
        r'^\{"op".*?(?=^```)', (root / "docs/features.md").read_text(), re.MULTILINE | re.DOTALL
    )
    verdicts = Judge(ReferenceAdapter()).judge([read_case(decode(it)) for it in examples])
    assert [it.passed for it in verdicts] == [True] * 3

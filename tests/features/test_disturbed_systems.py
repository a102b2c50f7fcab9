"""Disturbances as an adapter declares them and a user meets them."""

import re

import pytest
from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st

from fitlaws import strategies
from fitlaws.adapters.reference import Reference, ReferenceAdapter
from fitlaws.core.registry import MUTANTS, OPERATIONS, read_case, read_dialect
from fitlaws.core.source import RandomSource
from fitlaws.core.wire import decode, plain
from fitlaws.domains.cluster.features.disturbances.declared import WORDS
from fitlaws.domains.cluster.mutants.policies import ALLOCATORS
from fitlaws.engine.check import Check
from fitlaws.engine.form import Form, in_general
from fitlaws.engine.judge import Judge
from fitlaws.errors import Invalid
from fitlaws.reports.finding import finding_record
from fitlaws.reports.text import cause
from fitlaws_models import Allocator
from fitlaws_models.disturbances import Calls

HISTORY = OPERATIONS["history"]


def dialect_with(**choices):
    return read_dialect(plain(Reference.dialect | choices), "history")


@pytest.mark.parametrize("declared", [[], *([it] for it in WORDS)], ids=str)
def test_only_what_is_declared_is_sent(declared):
    dialect, source = dialect_with(disturbances=declared), RandomSource(0)
    cases = [HISTORY.validate(HISTORY.generate(source, dialect)) for _ in range(80)]
    assert {HISTORY.outside(it, dialect) for it in cases} == {None}
    assert {name for it in cases for name in HISTORY.traits(it) if name in WORDS} == set(declared)
    plain_dialect = dialect_with(disturbances=[])
    assert all(HISTORY.outside(it, plain_dialect) for it in cases if HISTORY.traits(it) & set(declared))


@pytest.mark.parametrize("policy", ["first fit", "least used first", "all or nothing"])
@pytest.mark.parametrize(
    "choices",
    [{}, {"gangs_hold_room": True}, {"nodes": False, "disturbances": list(WORDS)[:-2]}],
    ids=["everything", "holding", "no nodes"],
)
def test_right_policies_pass_with_several_disturbances_at_once(policy, choices):
    dialects, coins = {"history": dialect_with(**choices)}, RandomSource(1)
    source = RandomSource(policy, lambda it: coins.chance(0.25) if it in WORDS else None)
    cases = [HISTORY.validate(HISTORY.generate(source, dialects["history"])) for _ in range(100)]
    verdicts = Judge(ReferenceAdapter(*ALLOCATORS[policy], playing=dialects), dialects).judge(cases)
    assert [(it.case.text, it.broken) for it in verdicts if not it.passed] == []


@pytest.mark.parametrize(
    ("mutant", "needed", "events"),
    [
        ("batch-shares-one-view", "burst", 3),
        ("cancelled-task-leaks", "cancel", 5),
        ("failed-call-stays-charged", "failed-call", 4),
        ("relist-keeps-the-charge", "lost-news", 6),
        ("early-bound-task-forgotten", "bound", 3),
    ],
)
def test_a_finding_keeps_only_the_disturbance_that_it_needs(mutant, needed, events):
    check = Check(ReferenceAdapter(*MUTANTS[mutant].changes))
    source = RandomSource(0, lambda it: it in (needed, "fail", "lost-reply") if it in WORDS else None)
    cases = [HISTORY.generate(source, check.judge.dialects["history"]) for _ in range(100)]
    finding = check.identify(next(it for it in check.judge.judge(cases) if it.broken))
    assert (finding.verdict.traits & set(WORDS), finding.diagnosis.mutants) == ({needed}, (mutant,))
    assert sum(len(it.singles) for it in finding.verdict.case.events) == events
    assert cause(finding_record(finding, mutant)).endswith(f"It needs {WORDS[needed]}.")


@pytest.mark.parametrize(
    ("declared", "cause"),
    [
        ({"disturbances": ["bursts"]}, "did you mean 'burst'"),
        ({"disturbances": ["cancel"], "finish": False}, "`cancel` needs `finish`"),
        ({"disturbances": ["crash"], "restart": False}, "`crash` needs `restart`"),
        ({"disturbances": ["bound"], "nodes": False, "quotas": "flat"}, "`bound` needs `nodes`"),
    ],
)
def test_a_contradiction_is_named(declared, cause):
    with pytest.raises(Invalid, match=cause):
        read_dialect(declared, "history")


POOL = """
    class Pool:
        def __init__(self):
            self.nodes, self.waiting, self.running, self.stopping = {}, {}, {}, set()

        def on_node(self, node):
            self.nodes[node["id"]] = node["resources"]

        def on_submit(self, task):
            self.waiting[task["id"]] = task["reservation"]

        def on_cancel(self, task):
            self.waiting.pop(task, None)
            self.stopping.add(task)

        def on_finish(self, task):
            self.waiting.pop(task, None)
            self.running.pop(task, None)

        def fits(self, want, node):
            held = [it["assignment"] for name, it in self.running.items() if it["node"] == node and %s]
            have = self.nodes[node]
            return all(sum(it.get(kind, 0) for it in [want, *held]) <= have.get(kind, 0) for kind in want)

        def observe(self):
            for name, want in list(self.waiting.items()):
                if node := next((it for it in self.nodes if self.fits(want, it)), None):
                    self.running[name] = {"node": node, "assignment": self.waiting.pop(name)}
            return {"running": self.running, "pending": list(self.waiting)}

    class Adapter:
        new_system = Pool
        dialect = {"named": False, "restart": False, "node_update": "keep", "node_remove": "unsupported",
                   "disturbances": ["burst", "cancel"]}
"""


def test_a_live_system_needs_no_method_for_a_burst(project, command):
    project("right.py", POOL % "True")
    run = command("check", "right.py:Adapter", "--cases", 200, "--seed", 0, "--json", "report.json")
    laws = {it["name"]: it["status"] for it in run.report["targets"][0]["laws"]}
    assert (run.status, laws["history.burst-settles"]) == (0, "passed")
    assert laws["history.recovers-from-calls"] == "not-applicable"


def test_a_finding_says_which_disturbance_it_needs_and_pictures_it(project, command):
    project("hasty.py", POOL % "name not in self.stopping")
    run = command("check", "hasty.py:Adapter", "--cases", 200, "--seed", 0, "--html", "report.html")
    assert run.status == 1
    assert "Fails with two tasks and a task that is cancelled;" in run.out
    assert '<i class="stopping starts">stopping</i>' in project("x", "").with_name("report.html").read_text()


@pytest.mark.parametrize("names", [["burst"], ["slow-call", "cancel"], ["bound", "quotas"]], ids=str)
@settings(max_examples=8)
@given(data=st.data())
def test_histories_have_the_disturbances_that_were_asked_for(names, data):
    case = read_case(data.draw(strategies.histories(*names)))
    assert HISTORY.traits(case) & set(WORDS) == set(names) - {"quotas"}


def test_a_strategy_needs_a_dialect_that_has_its_disturbance():
    with pytest.raises(Invalid, match="does not declare crash"):
        strategies.histories("crash", dialect={"disturbances": ["burst"]})


def test_the_manual_has_every_disturbance_and_a_valid_example(root):
    page = (root / "docs/disturbances.md").read_text()
    assert [it for it in WORDS if f"| `{it}` |" not in page] == []
    (example,) = re.findall(r'^\{"op".*?(?=^```)', page, re.MULTILINE | re.DOTALL)
    assert Judge(ReferenceAdapter()).judge([read_case(decode(example))])[0].passed


def test_a_fault_of_restarts_that_a_crash_reaches_needs_no_crash(h):
    check = Check(ReferenceAdapter(*MUTANTS["restart-forgets-claims"].changes))
    events = [h.node("n1", cpu=2), h.submit("t1", cpu=1), h.disturb("crash"), h.submit("t2", cpu=1)]
    (failure,) = check.judge.judge([h.history([*events, h.submit("t3", cpu=1)])])
    assert check.identify(failure).verdict.traits & {"crash", "restart"} == {"restart"}


def test_a_fault_that_a_burst_reaches_by_its_order_needs_no_burst(h):
    class ZeroWaitsOnAFullNode(Allocator):
        def waiting(self):
            return super().waiting()[::-1]

        def offer(self, node, task):
            return (
                super().offer(node, task)
                if all(self.free[node.id].get(it) for it in task.reservation)
                else None
            )

    check = Check(ReferenceAdapter(ZeroWaitsOnAFullNode))
    case = h.history([h.node("n1", cpu=1), h.burst(h.submit("t1", cpu=0), h.submit("t2", cpu=1))])
    (failure,) = check.judge.judge([case])
    assert check.identify(failure).verdict.traits & {"burst", "zero-request"} == {"zero-request"}


@pytest.mark.parametrize(
    ("known", "other", "alike"),
    [
        ("named restart", "named restart lost-news", True),
        ("named restart", "restart lost-news", False),
        ("named", "named lost-news", False),
        ("cancel", "lost-news", False),
    ],
)
def test_a_disturbance_sets_a_fault_apart_unless_it_only_follows_a_known_cause(known, other, alike):
    one, two = (
        Form("history.fits-runs", "waits-though-it-fits", None, frozenset(it.split()), frozenset(it.split()))
        for it in (known, other)
    )
    assert bool(one.similarity(two)) == alike


@pytest.mark.parametrize(
    ("known", "new", "taken"),
    [
        (["priority burst finish", "priority lost-news node-grows"], "priority failed-call named", True),
        (["priority burst finish", "priority lost-news node-grows"], "priority failed-call gang", False),
        (["priority burst finish", "priority lost-news node-grows"], "failed-call finish", False),
        (["priority burst finish", "priority node-grows"], "priority failed-call named", False),
        (["named burst", "named lost-news"], "named failed-call", False),
    ],
)
def test_a_race_that_two_disturbances_have_shown_may_show_under_a_third(known, new, taken):
    def form(needs):
        return Form("history.fits-runs", "waits-though-it-fits", None, *[frozenset(needs.split())] * 2)

    assert any(it.similarity(form(new)) for it in in_general(list(map(form, known)))) == taken


@pytest.mark.parametrize(
    ("known", "new", "taken"),
    [
        (["priority task-limit named", "priority node-grows"], "priority burst share", True),
        (["named finish burst unhealthy", "named finish late-news restart"], "named finish slow-call", True),
        (["named finish burst", "named finish late-news"], "named finish burst gang", False),
        (["named lost-reply", "named lost-reply finish"], "named burst", False),
        (["finish burst unhealthy", "finish late-news named"], "finish slow-call", False),
    ],
)
def test_a_flaky_failure_is_a_known_race_if_it_has_what_all_its_forms_need(known, new, taken):
    def form(needs, flaky=False):
        return Form("history.fits-runs", "waits-though-it-fits", None, *[frozenset(needs.split())] * 2, flaky)

    forms = list(map(form, known))
    assert any(it.similarity(form(new, flaky=True)) for it in in_general(forms, flaky=True)) == taken
    assert not any(it.similarity(form(new)) for it in [*forms, *in_general(forms)])


@pytest.mark.parametrize(("failed_call_leaks", "known"), [(3, True), (1, False)])
def test_a_failure_is_known_if_its_case_fails_alike_under_the_disturbance_of_an_entry(
    h, failed_call_leaks, known
):
    class Leaks(Calls):
        def call_failed(self, task):
            leaks = task.reservation.get("cpu", 0) <= failed_call_leaks
            self.evict(task) if leaks else self.undo(task)

        def reply_lost(self, task):
            self.evict(task) if task.reservation.get("cpu", 0) > 1 else self.undo(task)

    def fault(check, how, cpu):
        case = h.history([h.node("n1", cpu=cpu), h.disturb(how), h.submit("t1", cpu=cpu), h.recover])
        return check.identify(check.judge.judge([case])[0])

    check = Check(ReferenceAdapter(Leaks))
    entry = fault(check, "failed-call", 1).as_entry("reference")
    check = Check(ReferenceAdapter(Leaks))
    check.load_baseline([evolve(entry, behaves_as=())])
    check.triage.faults.recorded_with["history"] = list(check.findings)
    assert bool(fault(check, "lost-reply", 2).entry) == known

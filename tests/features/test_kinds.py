import re

import pytest

from fitlaws.adapters.reference import Reference, ReferenceAdapter
from fitlaws.core.registry import MUTANTS, OPERATIONS, read_case, read_dialect
from fitlaws.core.source import RandomSource
from fitlaws.core.wire import plain
from fitlaws.engine.judge import Judge
from fitlaws.errors import Invalid
from fitlaws.formats.cases import load_cases

CORES = {"cpu": {"fractions": 1, "min": 0.1, "max": 256, "required": True}, "gpu": {"named": True}}
NARROW = {
    "cpu": {"min": 0.5, "max": 0.9, "fractions": 1},
    "memory": {"min": 2**27, "required": True, "fractions": 0},
    "gpu": {"named": True, "min": 1, "max": 2, "required": True},
    "tpu": {"named": True},
}


class Spy(ReferenceAdapter):
    def __init__(self, dialects):
        super().__init__(playing=dialects)
        self.asked = []

    def answer(self, case):
        self.asked.append(case)
        return super().answer(case)


@pytest.mark.parametrize("op", ["has_resource", "enforce", "history"])
@pytest.mark.parametrize("kinds", [CORES, NARROW, {"gpu": {"named": True}}, {"slots": {"max": 1}}])
def test_only_the_declared_kinds_are_sent_and_the_reference_passes(op, kinds):
    dialect = read_dialect(plain(Reference.dialect | {"kinds": kinds}), op)
    spy, source = Spy({op: dialect}), RandomSource(0)
    cases = [OPERATIONS[op].generate(source, dialect) for _ in range(300)]
    assert [it for it in Judge(spy, {op: dialect}).judge(cases) if not it.passed] == []
    assert {OPERATIONS[op].outside(case, dialect) for case in spy.asked} == {None}
    text = b"".join(case.text for case in spy.asked).decode()
    assert {name for name in [*CORES, *NARROW, "slots", "vram", "other"] if f'"{name}"' in text} == set(kinds)


@pytest.mark.parametrize(
    ("resources", "reservation", "reason"),
    [
        ({"cpu": 1, "vram": 1}, {"cpu": 1}, "the kind 'vram'"),
        ({"cpu": 1, "gpu": ["A"]}, {"gpu": 1}, "a node or a task without cpu"),
        ({"cpu": 1, "gpu": 1}, {"cpu": 1}, "these kinds of device"),
        ({"cpu": 257}, {"cpu": 1}, "cpu=257"),
        ({"cpu": 1}, {"cpu": 0}, "cpu=0"),
        ({"cpu": 1}, {"cpu": 0.25}, "fractions this fine"),
    ],
)
def test_a_case_beyond_them_says_why(resources, reservation, reason):
    events = [
        {"event": "node", "node": {"id": "n1", "resources": resources}},
        {"event": "submit", "task": {"id": "t1", "reservation": reservation}},
    ]
    case = read_case(plain({"op": "history", "events": events}))
    assert reason in case.operation.outside(case, read_dialect(plain({"kinds": CORES}), "history"))


@pytest.mark.parametrize(
    ("declared", "message"),
    [
        ({"kinds": {"cpu": {"mn": 1}}}, "dialect.kinds.cpu: unknown field 'mn'; did you mean 'min'?"),
        ({"kinds": ["cpu"]}, "dialect.kinds: expected an object"),
        ({"kinds": {"cpu": {"min": 0.1}}}, "dialect.kinds.cpu.min: has more decimal places"),
        ({"kinds": {"cpu": {"min": 4, "max": 2}}}, "no less than its `min`"),
        ({"kinds": {"gpu": {"named": True, "fractions": 1}}}, "is counted in devices"),
        ({"kinds": {"gpu": {"named": True}}, "named": False}, "contradicts `named: false`"),
        ({"oversized": []}, "dialect.oversized: needs at least one"),
    ],
)
def test_a_wrong_declaration_names_its_place(declared, message):
    with pytest.raises(Invalid, match=re.escape(message)):
        read_dialect(plain(declared), "history")


def test_a_finding_is_shrunk_within_them(command, project):
    adapter = f"""
        from fitlaws.adapters.reference import Reference
        from fitlaws.core.registry import MUTANTS

        system = Reference(*MUTANTS["release-lost"].changes)
        system.dialect = {{"kinds": {CORES}}}
    """
    project("mine.py", adapter)
    run = command(
        "check", "mine.py:system", "--op", "history", "--cases", 200, "--seed", 0, "--json", "report.json"
    )
    (finding,) = run.report["findings"]
    assert finding["mutants"] == ["release-lost"]
    assert finding["case"]["events"][0]["node"]["resources"] == {"cpu": 1}


def judged(events, answers, **declared):
    dialect = read_dialect(declared, "history")
    case = read_case({"op": "history", "events": events})
    answer = case.operation.read_answer(case, answers, dialect)
    return Judge(ReferenceAdapter(), {"history": dialect}).rule(case, answer)


def submit(name, **reservation):
    return {"event": "submit", "task": {"id": name, "reservation": reservation}}


NODE = {"event": "node", "node": {"id": "n1", "resources": {"cpu": 4, "memory": 8}}}
EMPTY = {"running": {}, "pending": []}


def running(**held):
    return {"running": {"t1": {"node": "n1", "assignment": held}}, "pending": []}


@pytest.mark.parametrize(
    ("allowed", "cpu", "seen", "broken"),
    [
        ("rejected", 5, EMPTY | {"rejected": ["t1"]}, None),
        ("rejected", 4, EMPTY | {"rejected": ["t1"]}, "rejects-what-fits"),
        ("rejected", 5, EMPTY | {"pending": ["t1"]}, "left-waiting"),
        ("waits", 5, EMPTY | {"rejected": ["t1"]}, "task-lost"),
        ("clamped", 5, running(cpu=4, memory=2) | {"clamped": {"t1": {"cpu": 4, "memory": 2}}}, None),
        (
            "clamped",
            5,
            running(cpu=3, memory=2) | {"clamped": {"t1": {"cpu": 3, "memory": 2}}},
            "wrong-limit",
        ),
        (
            "clamped",
            5,
            running(cpu=4, memory=8) | {"clamped": {"t1": {"cpu": 4, "memory": 8}}},
            "wrong-limit",
        ),
        (
            "clamped",
            3,
            running(cpu=2, memory=2) | {"clamped": {"t1": {"cpu": 2, "memory": 2}}},
            "wrong-limit",
        ),
    ],
)
def test_an_oversized_task_is_judged_by_the_dialect(allowed, cpu, seen, broken):
    verdict = judged([NODE, submit("t1", cpu=cpu, memory=2)], [EMPTY, seen], oversized=[allowed])
    assert (verdict.violation.symptom if verdict.broken else None) == broken


def test_a_history_goes_on_after_a_rejection():
    events = [NODE, submit("t0", cpu=5), {"event": "finish", "task": "t0"}, submit("t1", cpu=4)]
    gone = EMPTY | {"rejected": ["t0"]}
    assert judged(events, [EMPTY, gone, gone, running(cpu=4)], oversized=["rejected"]).passed
    waits = judged(events, [EMPTY, gone, EMPTY, EMPTY | {"pending": ["t1"]}], oversized=["rejected"])
    assert waits.law == "history.fits-runs"
    lines = waits.operation.describe(waits.case, waits.answer, waits.violation)
    assert [line[0] for line in lines if line.endswith("(t0 rejected)")] == ["2"]


@pytest.mark.parametrize("allowed", ["rejected", "clamped"])
def test_a_scheduler_that_does_as_it_declares_raises_no_alarm(allowed):
    dialects = {"history": read_dialect(plain(Reference.dialect | {"oversized": [allowed]}), "history")}
    source = RandomSource(0)
    cases = [OPERATIONS["history"].generate(source, dialects["history"]) for _ in range(1000)]
    verdicts = Judge(ReferenceAdapter(playing=dialects), dialects).judge(cases)
    assert all(it.passed for it in verdicts)
    assert sum(any(getattr(seen, allowed) for seen in it.answer) for it in verdicts) > 100


@pytest.mark.parametrize(("queue", "detail"), [("fifo", None), ("per-kind", "q1 waits for query=1")])
def test_blocked_tasks_that_hoard_another_kind_break_only_the_promise_by_kind(root, queue, detail):
    (case,) = load_cases(root / "tests/data/cases/blocked-tasks-hoard.json")
    dialects = {"history": read_dialect({"queue": queue}, "history")}
    (verdict,) = Judge(ReferenceAdapter(*MUTANTS["blocked-tasks-hoard"].changes), dialects).judge([case])
    assert (verdict.violation.detail.partition(",")[0] if verdict.broken else None) == detail

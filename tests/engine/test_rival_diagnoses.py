"""Diagnosis of systems that have several faults at once, where more than one mutant fits a small case."""

from attrs import evolve

from fitlaws.adapters.reference import Reference, ReferenceAdapter
from fitlaws.core.registry import MUTANTS, OPERATIONS, read_case, read_dialect
from fitlaws.core.wire import plain
from fitlaws.engine.diagnose import Diagnoser
from fitlaws.engine.judge import Judge
from fitlaws_models import Enforcer


def system(*mutants, also=(), **choices):
    adapter = ReferenceAdapter(*(change for name in mutants for change in MUTANTS[name].changes), *also)
    return Judge(adapter, {op: read_dialect(plain(Reference.dialect | choices), op) for op in OPERATIONS})


def test_a_missing_negation_beside_an_inversion_is_not_a_refused_exact_fit():
    judge = system("stops-at-first-shortage", "missing-negation", "inverted-comparison", fractions=0)
    node, task = {"id": "n1", "resources": {"gpu": 1}}, {"id": "t1", "assignment": {"gpu": 1}}
    (verdict,) = judge.judge([read_case({"op": "enforce", "node": node, "tasks": [task]})])
    assert Diagnoser(judge).diagnose(verdict, ("inverted-comparison",)).mutants == ("missing-negation",)


def test_taking_every_device_is_not_a_default_of_one():
    judge = system("zero-takes-every-device")
    events = [
        {"event": "node", "node": {"id": "n1", "resources": {"gpu": ["A", "B"]}}},
        {"event": "submit", "task": {"id": "t1", "reservation": {"gpu": 0}}},
    ]
    (verdict,) = judge.judge([read_case({"op": "history", "events": events})])
    assert Diagnoser(judge).explains(("zero-takes-every-device",), verdict)
    assert not Diagnoser(judge).explains(("zero-means-one",), verdict)


def test_mutants_follow_a_dialect_whose_labels_ignore_case():
    class CaseBlind(Enforcer):
        def satisfies(self, node, constraint):
            return super().satisfies(node, evolve(constraint, value=constraint.value.lower()))

    judge = system("ended-tasks-hold", also=[CaseBlind], label_case="ignored")
    node = {"id": "n1", "resources": {}, "labels": {"zone": "a"}}
    task = {"id": "t1", "state": "finished", "constraints": [{"label": "zone", "op": "!=", "value": "A"}]}
    (verdict,) = judge.judge([read_case({"op": "enforce", "node": node, "tasks": [task]})])
    assert verdict.broken
    assert Diagnoser(judge).explains(("ended-tasks-hold",), verdict)


def test_turning_away_a_pending_task_does_not_refute_a_diagnosis():
    class TurnsAway(Enforcer):
        def enforce(self, node, tasks):
            return super().enforce(node, tasks) + [it.id for it in tasks if it.state == "pending"]

    adapter = ReferenceAdapter(TurnsAway, *MUTANTS["stops-at-first-victim"].changes)
    judge = Judge(adapter)
    tasks = [{"id": f"t{it}", "assignment": {"gpu": 2}} for it in (1, 2)]
    tasks.append({"id": "t3", "state": "pending", "reservation": {"gpu": 2}})
    case = read_case({"op": "enforce", "node": {"id": "n1", "resources": {"gpu": 1}}, "tasks": tasks})
    (verdict,) = judge.judge([case])
    assert (verdict.law, verdict.answer) == ("enforce.survivors-fit", ["t1", "t3"])
    assert Diagnoser(judge).explains(("stops-at-first-victim",), verdict)

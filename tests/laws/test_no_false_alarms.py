"""Right systems pass, whatever their policy and dialect. benchmarks/false_alarms.py does this at length."""

import pytest
from attrs import evolve

from fitlaws.adapters.reference import Reference, ReferenceAdapter
from fitlaws.core.registry import MUTANTS, OPERATIONS, read_dialect
from fitlaws.core.source import RandomSource
from fitlaws.core.wire import plain
from fitlaws.domains.cluster.mutants.policies import ALLOCATORS, ENFORCERS
from fitlaws.engine.judge import Judge
from fitlaws_models import Allocator


def alarms(op, changes, count, **choices):
    dialect = read_dialect(plain(Reference.dialect | choices), op)
    source = RandomSource(op)
    cases = [OPERATIONS[op].generate(source, dialect) for _ in range(count)]
    verdicts = Judge(ReferenceAdapter(*changes), {op: dialect}).judge(cases)
    assert all(verdict.judged for verdict in verdicts)
    return [(verdict.case, verdict.broken) for verdict in verdicts if verdict.broken]


@pytest.mark.parametrize("policy", ENFORCERS)
def test_any_order_of_victims(policy):
    assert alarms("enforce", ENFORCERS[policy], 1500) == []


@pytest.mark.parametrize("policy", ALLOCATORS)
def test_any_placement(policy):
    assert alarms("history", ALLOCATORS[policy], 1000) == []


class Recounts(Allocator):
    """Keeps no ledger, which an overcommitted node would put out."""

    def schedule(self):
        self.restart()
        super().schedule()

    def evict(self, task):
        super().evict(task)
        self.restart()


class KeepsTasks(Recounts):
    def victims(self, node):
        return super().victims(node) if node.availability == "drain" else []


class ForcesResizes(Recounts):
    def resize(self, task_id, reservation):
        self.tasks[task_id] = evolve(self.tasks[task_id], reservation=reservation, assignment=reservation)


class DropsEvicted(*MUTANTS["evicted-task-lost"].changes):
    def undo(self, task):
        """A task whose call has failed never ran, so it waits again."""
        super().undo(task)
        if task.id not in self.stopping:
            self.tasks[task.id] = evolve(self.tasks[task.id], state="pending")


class BindsEarly(Allocator):
    def candidates(self, task):
        def large_enough(node):
            usable = self.consume(self.capacity(node), node.unhealthy)
            return (
                self.is_active(node)
                and self.allows(node, task)
                and all(part <= 1 for part in self.shares(node, task).values())
                and self.claim(self.demand(task), usable) is not None
            )

        return list(filter(large_enough, self.nodes.values()))[:1]


class AbsentIsOne(Allocator):
    def has_resource(self, want, available):
        return super().has_resource(want, dict.fromkeys(want, 1) | available)


class ZeroNeedsListing(Allocator):
    def has_resource(self, want, available):
        return super().has_resource(want, available) and all(
            kind in available for kind in want if want[kind] != []
        )


class IgnoresLabelCase(Allocator):
    def satisfies(self, node, constraint):
        labels = {label: value.lower() for label, value in node.labels.items()}
        return super().satisfies(
            evolve(node, labels=labels), evolve(constraint, value=constraint.value.lower())
        )


HEAD_BLOCKS = MUTANTS["head-blocks-the-queue"].changes[0]
ON_PURPOSE = [
    ("history", KeepsTasks, {"node_update": "keep"}),
    ("history", KeepsTasks, {"node_update": "either"}),
    ("history", ForcesResizes, {"resize": "forced"}),
    ("history", DropsEvicted, {"requeue": False}),
    ("history", BindsEarly, {"binding": "early"}),
    ("history", HEAD_BLOCKS, {"queue": "fifo"}),
    ("history", HEAD_BLOCKS, {"queue": "blocking"}),
    ("history", MUTANTS["first-node-only"].changes[0], {"max_nodes": 1}),
    ("history", MUTANTS["restart-forgets-claims"].changes[0], {"restart": False, "disturbances": ["burst"]}),
    ("has_resource", AbsentIsOne, {"absent": 1}),
    ("has_resource", ZeroNeedsListing, {"zero_request": "listed"}),
    ("has_resource", MUTANTS["zero-needs-the-kind"].changes[0], {"zero_request": "unsupported"}),
    ("has_resource", MUTANTS["absent-is-unlimited"].changes[0], {"absent": "unlimited", "named": False}),
    ("has_resource", MUTANTS["compared-as-doubles"].changes[0], {"max_amount": 2**53}),
    ("enforce", IgnoresLabelCase, {"label_case": "ignored"}),
]


@pytest.mark.parametrize(
    ("op", "change", "choices"), ON_PURPOSE, ids=lambda it: getattr(it, "__name__", str(it))
)
def test_a_difference_passes_once_it_is_declared_and_not_before(op, change, choices):
    assert alarms(op, [change], 600, **choices) == []
    assert alarms(op, [change], 600)

"""The probe on right schedulers, each of which keeps its dialect to itself."""

import random
from itertools import takewhile

import pytest
from attrs import evolve

from fitlaws.core import codec
from fitlaws.core.registry import compose, read_case, read_dialect
from fitlaws.domains.cluster.features.oversized import Clamping, Rejecting
from fitlaws.errors import Refused
from fitlaws.runs.probe import probe_on
from fitlaws.targets._target import Target
from fitlaws_models import Allocator


class Fifo(Allocator):
    def schedule(self):
        for task in self.waiting():
            offers = [(node, self.offer(node, task)) for node in self.candidates(task)]
            if not (offers := [it for it in offers if it[1] is not None]):
                return
            self.start(task, *offers[0])


class NewestBlocks(Fifo):
    def waiting(self):
        return super().waiting()[::-1]


class PerKind(Allocator):
    def offer(self, node, task):
        free = self.usable(node)
        for other in takewhile(lambda it: it.id != task.id, self.waiting()):
            wanted = self.demand(other)
            if any(self.select(free.get(it), wanted[it]) is None for it in wanted if it in self.demand(task)):
                return None
        return super().offer(node, task)


class Early(Allocator):
    def candidates(self, task):
        large = [it for it in self.nodes.values() if self.claim(self.demand(task), it.resources) is not None]
        return [large[list(self.tasks).index(task.id) % len(large)]] if large else []


class Drops(Allocator):
    def evict(self, task):
        super().evict(task)
        self.finish(task.id)


class Keeps(Allocator):
    def victims(self, node):
        return []

    def schedule(self):
        self.restart()  # The reference's ledger cannot go below zero.
        super().schedule()


class Listed(Allocator):
    def covers(self, have, want):
        return have is not None and super().covers(have, want)

    def consume(self, available, assignment):
        return dict.fromkeys(available, 0) | super().consume(available, assignment)


class Unlimited(Allocator):
    def covers(self, have, want):
        return have is None or super().covers(have, want)

    def consume(self, available, assignment):
        own = {kind: it for kind, it in assignment.items() if kind in available}
        return dict.fromkeys(available, 0) | super().consume(available, own)

    def reclaim(self, available, assignment):
        return super().reclaim(available, {kind: it for kind, it in assignment.items() if kind in available})


class AnyCase(Allocator):
    def satisfies(self, node, constraint):
        return (node.labels.get(constraint.label, "").lower() == constraint.value.lower()) == (
            constraint.op == "=="
        )


class AnyNode(Allocator):
    dice = random.Random(1)

    def candidates(self, task):
        return self.dice.sample(list(self.nodes.values()), len(self.nodes))


class Right:
    """Refuses what lies outside `truth`, and declares only what it is told to."""

    def __init__(self, truth, *changes, dialect=None):
        self.truth, self.dialect, self.rules = truth, dialect, compose(Allocator, changes)

    def _read(self, op, **fields):
        case = read_case({"op": op, **fields})
        if reason := case.operation.outside(case, read_dialect(self.truth, op)):
            raise Refused(reason)
        return case

    def has_resource(self, want, available):
        self._read("has_resource", want=want, available=available)
        return self.rules().has_resource(want, available)

    def enforce(self, node, tasks):
        case = self._read("enforce", node=node, tasks=tasks)
        return self.rules().enforce(case.node, case.tasks)

    def history(self, events):
        seen = list(map(self.rules().handle, self._read("history", events=events).events))
        if self.truth.get("assignments") is False:
            seen = [
                evolve(it, running={task: evolve(at, assignment=None) for task, at in it.running.items()})
                for it in seen
            ]
        return [codec.write(it) for it in seen]


USUAL = {"node_update": "evict", "requeue": True}
PLAIN = USUAL | {"named": False}
RICH = USUAL | {
    "fractions": 3,
    "labels": True,
    "reserved": True,
    "max_tasks": True,
    "health": True,
    "resize": "checked",
    "availability": ["pause", "drain"],
    "states": ["pending", "starting", "failed"],
    "parts": ["main", "init", "sidecar", "overhead"],
}
KINDS = {
    "cores": {"fractions": 1, "min": 1, "max": 256, "required": True},
    "bytes": {"min": 1024, "required": True},
    "card": {"named": True, "max": 8},
}
PACKS = {"finish": False, "restart": False, "node_update": "unsupported", "node_remove": "unsupported"}
SYSTEMS = {
    "usual": (USUAL,),
    "rich": (RICH,),
    "fifo": (PLAIN | {"queue": "fifo", "fractions": 1}, Fifo),
    "per-kind": (PLAIN | {"queue": "per-kind"}, PerKind),
    "blocking": (PLAIN | {"queue": "blocking", "zero_request": "unsupported"}, NewestBlocks),
    "early": (PLAIN | {"binding": "early"}, Early),
    "one pool": (PLAIN | {"max_nodes": 1, "node_remove": "unsupported", "max_amount": 2**31 - 1},),
    "packer": (
        PACKS
        | {
            "named": False,
            "assignments": False,
            "per_operation": {"has_resource": {"named": True}, "enforce": {"named": True}},
        },
    ),
    "rejects": (USUAL | {"oversized": ["rejected"], "max_devices": 4, "max_nodes": 3}, Rejecting),
    "clamps": (PLAIN | {"oversized": ["clamped"], "restart": False}, Clamping),
    "drops": ({"node_update": "evict", "parts": ["main", "overhead"], "states": ["failed"]}, Drops),
    "keeps": ({"named": False, "node_update": "keep", "requeue": True}, Keeps),
    "listed": (PLAIN | {"zero_request": "listed", "availability": ["pause"]}, Listed),
    "unlimited": (PLAIN | {"absent": "unlimited"}, Unlimited),
    "any case": (USUAL | {"labels": True, "label_case": "ignored"}, AnyCase),
    "any node": (USUAL | {"device_kinds": ["gpu"], "per_operation": {"history": {"fractions": 2}}}, AnyNode),
    "own kinds": (USUAL | {"kinds": KINDS, "health": True, "reserved": True},),
}
UNTOLD = {"keeps": {"node_update"}, "unlimited": {"absent"}, "any node": {"device_kinds"}}


@pytest.fixture(autouse=True)
def _repeat_only_for_chance(request, monkeypatch):
    if "random" not in request.node.name and "any node" not in request.node.name:
        monkeypatch.setattr("fitlaws.engine.probe.REPEATS", 1)


@pytest.mark.parametrize("name", SYSTEMS)
def test_the_dialect_of_a_right_scheduler_is_recovered(name, score, failures):
    truth, *changes = SYSTEMS[name]
    target = Target(Right(truth, *changes, dialect={"kinds": truth.get("kinds")}))
    report = probe_on(target)
    every, declared = score(report, truth), score(report, truth, only_declared=True)
    assert not every["wrong"]
    assert declared["cannot tell"] == UNTOLD.get(name, set())
    assert UNTOLD.get(name, set()).isdisjoint(report["dialect"])
    confirmed = {choice: truth[choice] for choice in UNTOLD.get(name, ())}
    assert not [it.broken for it in failures(target.open(), report["dialect"] | confirmed, 40)]


def test_a_wrong_declaration_changes_no_guess_and_is_pointed_out():
    truth, *changes = SYSTEMS["fifo"]
    wrong = {"queue": "none", "restart": False, "labels": True, "absent": 3, "sources": {"queue": "a guess"}}
    blind, misled = (probe_on(Target(Right(truth, *changes, dialect=it))) for it in (None, wrong))
    assert misled["dialect"] == blind["dialect"]
    assert {"queue", "restart", "labels", "absent"} <= {
        it["choice"] for it in misled["choices"] if it["differs"]
    }


@pytest.mark.parametrize("memory", [{"required": True}, {}])
def test_kinds_that_are_required_but_not_declared_are_found(memory):
    kinds = {"cpu": {"required": True}, "memory": memory}
    report = probe_on(Target(Right(USUAL | {"kinds": kinds, "queue": "fifo"}, Fifo)))
    (found,) = (it for it in report["choices"] if it["choice"] == "kinds")
    assert (found["status"], found["value"]) == ("question", kinds)
    assert report["dialect"]["queue"] == "fifo"


def test_a_choice_made_at_random_cannot_be_told():
    dice = random.Random(1)

    class Moody(Drops):
        def evict(self, task):
            (Drops if dice.random() < 0.3 else Allocator).evict(self, task)

    report = probe_on(Target(Right(PLAIN, Moody)))
    assert "requeue" in report["cannot_tell"]
    assert report["dialect"] == {"named": False, "node_update": "evict"}

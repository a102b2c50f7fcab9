"""A system's observations: how they are read, and what they show."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

from attrs import evolve

from fitlaws.core import codec, shape
from fitlaws.core.dialect import Dialect
from fitlaws.core.wire import Data
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.arithmetic import sizes, usable
from fitlaws.domains.cluster.cases import History
from fitlaws.domains.cluster.choices import ASSIGNMENTS, NODES
from fitlaws.domains.cluster.contents import Contents
from fitlaws.domains.cluster.family import reference
from fitlaws.domains.cluster.history.compact import Changes, Compact
from fitlaws.domains.cluster.history.usual import read_usual
from fitlaws.domains.cluster.state import WHOLE_CLUSTER, State
from fitlaws.errors import Invalid
from fitlaws_models.events import DisturbEvent, FinishEvent, Observation, Placement
from fitlaws_models.resources import Reservation, Resources

Observations: TypeAlias = Sequence[Observation]


def _assignment(value: object, place: str) -> Resources:
    """Go and others write an empty map as null. Negative amounts and repeated ids are left to the laws."""
    held = {} if value is None else shape.mapping(value, place)
    for kind, amount in held.items():
        if type(amount) is not int and type(amount) is not Fraction:
            (shape.texts if isinstance(amount, list) else shape.number)(amount, kind)
    return held


codec.ANSWERS.update([Observation, Placement])
_AMOUNT = {"anyOf": [{"type": "number"}, {"type": "array", "items": {"type": "string"}}]}
codec.add_type(Resources | None, _assignment, type=["object", "null"], additionalProperties=_AMOUNT)


def read_answer(case: History, answer: object, dialect: Dialect) -> Observations:
    if (usual := read_usual(case, answer, dialect)) is not None:
        return usual
    raw = shape.array(answer, "result")
    if len(raw) != len(case.events):
        raise Invalid("result", f"{len(raw)} observations for {len(case.events)} events")
    if not dialect[NODES]:
        raw = [_on_the_whole_cluster(it, f"result[{at}]") for at, it in enumerate(raw)]
    if not any(isinstance(it, dict) and "changes_only" in it for it in raw):
        return _read_whole(raw, dialect)
    steps = codec.read(raw, list[Changes], "result")
    for step, seen in enumerate(steps):
        seen.running = {name: _as_declared(it, step, name, dialect) for name, it in seen.running.items()}
    return Compact(steps)


def _read_whole(answer: list[Any], dialect: Dialect) -> list[Observation]:
    """Most placements are those of the step before, and need not be read again."""
    last: Data = {}
    places: dict[str, Placement] = {}
    observations: list[Observation] = []
    for step, raw in enumerate(answer):
        if not (isinstance(raw, dict) and isinstance(running := raw.get("running"), dict)):
            observations.append(codec.read(raw, Observation, f"result[{step}]"))
            continue
        if running != last:
            old, places = places, {}
            for name, it in running.items():
                same = name in last and it == last[name]
                places[name] = old[name] if same else _read_placement(it, step, name, dialect)
            last = running
        observations.append(seen := codec.read(raw | {"running": {}}, Observation, f"result[{step}]"))
        seen.running = places
    return observations


def _read_placement(raw: object, step: int, name: str, dialect: Dialect) -> Placement:
    return _as_declared(codec.read(raw, Placement, f"result[{step}].running.{name}"), step, name, dialect)


def _as_declared(place: Placement, step: int, name: str, dialect: Dialect) -> Placement:
    if not dialect[ASSIGNMENTS]:
        return Placement(place.node)
    if place.assignment is None:
        advice = "no 'assignment'; a system that keeps none declares `assignments: false`"
        raise Invalid(f"result[{step}].running.{name}", advice)
    return place


def _on_the_whole_cluster(seen: object, place: str) -> object:
    """Whatever such a system says of a task's node is ignored."""
    seen = shape.mapping(seen, place)
    running = shape.mapping(seen.get("running") or {}, place := f"{place}.running")
    where = {"node": WHOLE_CLUSTER.id}
    return seen | {
        "running": {name: shape.mapping(it, f"{place}.{name}") | where for name, it in running.items()}
    }


def _places_only(seen: Observation) -> Observation:
    return evolve(seen, running={name: Placement(place.node) for name, place in seen.running.items()})


def reference_for(changes: tuple[type, ...], playing: Dialect | None) -> Callable[[History], Observations]:
    allocator = reference(changes, playing)
    if playing is None or playing[ASSIGNMENTS]:
        return lambda case: list(map(allocator().handle, case.events))
    return lambda case: list(map(_places_only, map(allocator().handle, case.events)))


def seen(case: History, answer: Observations) -> frozenset[str]:
    pairs = zip(case.events[1:], answer, strict=False)
    withdrawn = any(isinstance(it, FinishEvent) and it.task in last.pending for it, last in pairs)
    return frozenset(["withdrawal"] if withdrawn else [])


def behaviours(case: History, answer: Observations) -> Iterator[str]:
    """Each event with its effect: beside the one before it, and beside how full the cluster was."""
    last, running, waiting = "", 0, 0
    for event, now in zip(case.events, answer, strict=True):
        changes = len(now.running) - running, len(now.pending) - waiting
        what = event.how if isinstance(event, DisturbEvent) else "+".join(it.tag for it in event.singles[:3])
        turn = " ".join([what, *(str(max(-2, min(2, change))) for change in changes)])
        turn += f" preempting {min(len(now.preempted), 3)}" if now.preempted else ""
        yield f"{last}, {turn}"
        yield f"{turn} at {running.bit_length()} {waiting.bit_length()}"
        last, running, waiting = turn, len(now.running), len(now.pending)


def old_traits(case: History, answer: Observations) -> frozenset[str]:
    """`overcommit-in-demand`: some node is over its limit on tasks, or in a kind that a waiting task names.

    `device-in-overhead`: a task's overhead asks for a kind that some node has had as ids.
    The others: the sum of one kind over the cluster's nodes, waiting tasks or running tasks needs 64 bits.
    """
    pieces, now = Contents(case), State(Dialect())
    overheads = [part.reservation for part in pieces.parts if part.phase == "overhead"]
    found = {"device-in-overhead" for it in overheads if any(it.get(kind) for kind in pieces.ids)}

    def total(maps: Iterable[Resources]) -> Counter[str]:
        return sum((Counter(sizes(it)) for it in maps), Counter())

    def demands(names: Iterable[str]) -> list[Reservation]:
        return [now.demands.get(name, {}) for name in names]

    for _ in now.follow(case.events, answer):
        submitted = [task.id for task in now.event.submitted]
        sums = {
            "capacity": total(node.resources for node in now.nodes.values()),
            "waiting": total(demands({*now.was_pending, *submitted, *now.pending})),
            "running": total(demands(now.running)),
        }
        found.update(
            f"{what}-past-63-bits" for what, it in sums.items() if max(it.values(), default=0) >= 2**63
        )
        wanted = {kind for it in demands(now.pending) for kind in it}
        for node in now.nodes.values() if now.pending else ():
            held: list[Resources] = [*demands(now.on(node))]
            if any(hook(node, held) for hook in hooks.overloads) or wanted & set(
                total(held) - total([usable(node)])
            ):
                found.add("overcommit-in-demand")
    return frozenset(found)

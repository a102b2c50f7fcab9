"""Whether a case of nodes and tasks makes sense, and whether a dialect allows it."""

from attrs import evolve

from fitlaws.core import shape
from fitlaws.core.dialect import MAX_AMOUNT, Dialect
from fitlaws.core.wire import decimal_places
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.arithmetic import LISTED, ids_in, size
from fitlaws.domains.cluster.cases import HOLDING, AssignedTask, ClusterCase, Enforce, HasResource, History
from fitlaws.domains.cluster.choices import (
    DEVICE_KINDS,
    FRACTIONS,
    MAX_DEVICES,
    MAX_NODES,
    NAMED,
    STATES,
    ZERO_REQUEST,
)
from fitlaws.domains.cluster.contents import Contents, contents
from fitlaws.errors import Invalid
from fitlaws_models import Node
from fitlaws_models.events import BurstEvent, Event, NodeEvent, SubmitEvent


def _amounts(found: Contents) -> None:
    """Those of a file were checked as it was read, but an edit can spoil them."""
    if any(min(numbers, default=0) < 0 for numbers in found.numbers.values()):
        raise Invalid("", "an amount is negative")
    for kind in found.ids:
        for resources in found.maps:
            shape.distinct(ids_in(resources, kind), kind)


def _node(node: Node, place: str) -> Node:
    try:
        for hook in hooks.validates_node:
            node = hook(node)
    except Invalid as error:
        raise error.inside(place) from None
    return node


def valid_question(case: HasResource) -> HasResource:
    _amounts(contents(case))
    return case


def valid_enforce(case: Enforce) -> Enforce:
    node = _node(case.node, "node")
    tasks = tuple(_assigned(task, f"tasks[{at}].assignment", node) for at, task in enumerate(case.tasks))
    shape.distinct((task.id for task in tasks), "tasks")
    _amounts(contents(case := Enforce(node, tasks)))
    return case


def _assigned(task: AssignedTask, place: str, node: Node) -> AssignedTask:
    """A reservation and an assignment say the same of numbers, so either can stand for the other."""
    if task.reservation == task.assignment and task.state != "pending":
        return task
    reservation, assignment = dict(task.reservation), dict(task.assignment)
    for kind, held in assignment.items():
        if reservation.setdefault(kind, size(held)) != size(held) and task.state in HOLDING:
            raise Invalid(f"{place}.{kind}", "is not as much as the task's reservation")
    for kind, count in reservation.items():
        if task.state in HOLDING and kind not in assignment:
            if count and isinstance(node.resources.get(kind), LISTED):
                raise Invalid(place, f"does not say which {kind!r} the task holds")
            assignment[kind] = count
    return evolve(task, reservation=reservation, assignment={} if task.state == "pending" else assignment)


def _events(events: tuple[Event, ...], place: str) -> tuple[Event, ...]:
    valid = list(events)
    for step, event in enumerate(events):
        if isinstance(event, BurstEvent):
            valid[step] = BurstEvent(_events(event.events, f"{place}[{step}].events"))
            continue
        if isinstance(event, NodeEvent):
            node = _node(event.node, f"{place}[{step}].node")
            valid[step] = event if node is event.node else NodeEvent(node)
        for at, task in enumerate(event.submitted):
            try:
                for check in hooks.validates_task:
                    check(task)
            except Invalid as error:
                field = "task" if isinstance(event, SubmitEvent) else f"gang.tasks[{at}]"
                raise error.inside(f"{place}[{step}].{field}") from None
    return tuple(valid)


def valid_history(case: History) -> History:
    found = contents(case := History(_events(case.events, "events")))
    _amounts(found)
    assert found.state
    for hook in hooks.validates_history:
        hook(found)
    return case


def check_dialect(op: str, dialect: Dialect) -> None:
    for hook in hooks.validates_dialect:
        hook(dialect, op)


def outside(case: ClusterCase, dialect: Dialect) -> str | None:
    found = contents(case)
    what = next(filter(None, (hook(found, dialect) for hook in hooks.outside)), None)
    return what and f"the dialect does not allow {what}"


@hooks.outside
def _beyond_amounts(found: Contents, dialect: Dialect) -> str | None:
    numbers = [number for each in found.numbers.values() for number in each]
    shared = found.shared
    states = ("running", "finished", *dialect[STATES])
    lacks = {
        "amounts this large": max(numbers, default=0) > dialect[MAX_AMOUNT],
        "fractions this fine": any(
            decimal_places(it) > dialect[FRACTIONS]
            for kind, each in found.numbers.items()
            for it in each
            if type(it) is not int and kind not in shared
        ),
        "named resources": found.ids and not dialect[NAMED],
        "requests for zero": dialect[ZERO_REQUEST] == "unsupported" and found.asks_for_zero,
        "such a task state": not found.events and any(task.state not in states for task in found.tasks),
    }
    return next((what for what, used in lacks.items() if used), None)


@hooks.outside
def _beyond_cluster(found: Contents, dialect: Dialect) -> str | None:
    if not found.events:
        return None
    if (most := dialect[MAX_NODES]) and len({node.id for node in found.nodes}) > most:
        return "so many nodes"
    most, devices = dialect[MAX_DEVICES], dialect[DEVICE_KINDS]
    if most and any(sum(len(ids_in(have, kind)) for kind in have) > most for have in found.supplies):
        return "so many devices on a node"
    amounts = (item for have in found.supplies for item in have.items()) if devices else ()
    split = any(
        it.denominator > 1 for kind in devices if kind not in found.ids for it in found.numbers.get(kind, ())
    )
    mistyped = any(isinstance(amount, LISTED) != (kind in devices) for kind, amount in amounts)
    return "these kinds of device" if split or mistyped else None

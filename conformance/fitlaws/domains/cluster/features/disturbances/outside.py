"""Tasks whose node something else has chosen: pinned to it, or running there already."""

from collections.abc import Collection, Iterator

from fitlaws.core.dialect import Dialect
from fitlaws.core.law import UNTESTED, LawResult, Violation
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.arithmetic import demand, exclusion, overload, usable
from fitlaws.domains.cluster.cases import History
from fitlaws.domains.cluster.choices import DEVICE_KINDS, MAX_NODES, NODE_UPDATE, REQUEUE
from fitlaws.domains.cluster.contents import Contents, rewritten
from fitlaws.domains.cluster.features.disturbances.declared import declares
from fitlaws.domains.cluster.history.laws import LAST, start_law, step_law
from fitlaws.domains.cluster.history.placement import exceeds
from fitlaws.domains.cluster.state import State, applies
from fitlaws.errors import Invalid
from fitlaws_models import Node, Task
from fitlaws_models.events import BoundEvent, Observation, PinnedEvent, SubmitEvent

Placed = PinnedEvent | BoundEvent


@applies(PinnedEvent)
def _pin(state: State, event: PinnedEvent) -> None:
    state.add_task(event.task, "task")
    state.pinned[event.task.id] = event.node
    state.happened.add("pinned")


@applies(BoundEvent)
def _bind(state: State, event: BoundEvent) -> None:
    state.add_task(event.task, "task")
    state.bound[event.task.id] = event.node
    state.marked.add(("bound", event.task.id))
    state.happened.add("bound")
    if state.lags:
        state.crowded.add(event.node)


def _placings(found: Contents) -> list[Placed]:
    if not found.events or found.state.happened.isdisjoint(("pinned", "bound")):
        return []
    return [it for event in found.events for it in event.singles if isinstance(it, Placed)]


def _bound_with(found: Contents, kinds: Collection[str]) -> Iterator[str]:
    return (it.task.id for it in _placings(found) if it.tag == "bound" and demand(it.task).keys() & kinds)


@hooks.validates_history
def _no_devices(found: Contents) -> None:
    for name in _bound_with(found, found.ids):
        raise Invalid("events", f"{name!r} arrives bound, so it can reserve no named kind")


@hooks.outside
def _beyond(found: Contents, dialect: Dialect) -> str | None:
    if not (placings := _placings(found)):
        return None
    if any(_bound_with(found, dialect[DEVICE_KINDS])):
        return "a bound task with devices"
    named = {it.id for it in found.nodes} | {it.node for it in placings}
    return "so many nodes" if len(named) > (dialect[MAX_NODES] or len(named)) else None


@hooks.keeps_waiting
def _belongs_elsewhere(now: State, node: Node, task: Task) -> bool:
    return task.id in now.bound or now.pinned.get(task.id, node.id) != node.id


def _may_be_turned_out(now: State, name: str, home: str) -> bool:
    """Might a bound task have lost its place before it was ever seen there?"""
    if name in now.preempted or name in now.stopping or home in now.outdated:
        return True
    if not (node := now.nodes.get(home)):
        return False
    if node.availability == "drain" or now.dialect[NODE_UPDATE] == "keep":
        return node.availability == "drain"
    rivals = [it for it, other in now.bound.items() if other == home]
    held = [*now.held_on(node, but=rivals), *(now.demands[it] for it in rivals)]
    return bool(
        now.lags or overload(node, held, now.dialect) or exclusion(node, now.tasks[name], now.dialect)
    )


@hooks.observes
def _allow_for_others(now: State, seen: Observation) -> None:
    if not (now.bound or now.crowded) or not now.running.keys() <= now.tasks.keys():
        return
    for name, home in list(now.bound.items()):
        place = now.running.get(name)
        if name in now.ended or name in now.before:
            del now.bound[name]
        elif _may_be_turned_out(now, name, home):
            now.marked.add(("may-go", name))
            if not now.dialect[REQUEUE] and not (place or name in now.pending or now.troubles):
                now.drop(name)
        if place and place.node == home and name in now.bound:
            if now.descriptions(home):
                now.imposed = [*now.imposed, name]
            else:  # It is judged when its node comes.
                now.running = {other: it for other, it in now.running.items() if other != name}
                now.pending = [*now.pending, name]
    if now.crowded:
        unaware = [name for name, it in now.running.items() if now.queues or it.node in now.crowded]
        now.imposed = [*now.imposed, *unaware]


@hooks.observes
def _pinned_in_vain(now: State, seen: Observation) -> None:
    """A pinned task may drop out when its node cannot take it. Other laws judge why one that ran has left."""
    for name, home in () if now.troubles else now.pinned.items():
        if name in now.running or name in now.pending or name in now.ended:
            continue
        node = now.nodes.get(home)
        if not node or home in now.outdated or not (name in now.before or now.has_room(node, name, [])):
            now.drop(name)


@hooks.shrinks
def _submitted_as_usual(found: Contents) -> Iterator[History]:
    for event in _placings(found):
        usual = SubmitEvent(event.task)
        yield History(rewritten(found.events, lambda it: usual if it is event else it))  # noqa: B023


@hooks.without_feature
def _all_submitted(found: Contents) -> History | None:
    if not _placings(found):
        return None
    return History(rewritten(found.events, lambda it: SubmitEvent(it.task) if isinstance(it, Placed) else it))


@step_law(
    "placed-task-stays-put",
    "A task that is pinned to the full n1 waits, though n2 is idle.",
    declares("pinned", "bound"),
    when="always",
)
def _stays_put(now: State) -> LawResult:
    """A pinned task runs only on its node, and a bound one runs on its node as soon as that is there."""
    due = {name: it for name, it in now.bound.items() if ("may-go", name) not in now.marked}
    for name, home in (now.pinned | due).items():
        if (place := now.running.get(name)) and place.node != home:
            return Violation("wrong-node", f"{name} runs on {place.node}, but belongs on {home}", home)
        if not (place or now.troubles) and name in due and home in now.nodes:
            return Violation("bound-task-waits", f"{name} waits, but was bound to {home}", f"{name} runs")
    return None if due or any(it not in now.ended for it in now.pinned) else UNTESTED


@start_law(
    "bound-task-is-charged",
    "A task of cpu=1 is bound to n1 before n1 joins with cpu=1, and t2 waits.",
    declares("bound"),
    LAST,
)
def _is_charged(now: State, task: Task, node: Node) -> LawResult:
    """What a task that arrived bound holds is not free for others."""
    if "bound" not in now.happened or not (
        bound := [it for it in now.on(node) if ("bound", it) in now.marked]
    ):
        return UNTESTED
    reason = exceeds(now, task.id, node, usable)
    detail = f"{task.id} started on {node.id} beside the bound {', '.join(bound)}"
    return reason and Violation(reason[0], f"{detail}, but {reason[1]}", f"{task.id} waits")

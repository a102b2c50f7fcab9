"""What every scheduler must do or leave undisturbed, checked on each step of a history."""

from collections.abc import Collection, Iterator

from attrs import evolve

from fitlaws.core.codec import write
from fitlaws.core.law import UNTESTED, LawResult, Violation, only_if
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.arithmetic import show_resources
from fitlaws.domains.cluster.choices import BINDING, QUEUE
from fitlaws.domains.cluster.history.laws import PROGRESS, step_law
from fitlaws.domains.cluster.state import State
from fitlaws_models import Node


def forced_out(now: State, name: str) -> bool:
    """Did the task have to leave its place, or go with a member of its gang that had to?"""
    gone = (now.tasks[it] for it in now.together(name) if it in now.evicted)
    return any(hook(now, task) for task in gone for hook in hooks.justifies_eviction)


def had_to_go(now: State, name: str) -> bool:
    return forced_out(now, name) or any(hook(now, name) for hook in hooks.displaces)


def needless_eviction(now: State) -> LawResult:
    for name in now.evicted:
        if had_to_go(now, name):
            continue
        old, new = now.before[name], now.running.get(name)
        if new is not None and new.node == old.node:
            was, held = (show_resources(it.assignment or {}) for it in (old, new))
            return Violation("holding-changed", f"{name} held {was} and now holds {held}", write(old))
        return Violation("needless-eviction", f"{name} left {old.node}, where it still fits", write(old))
    return None if now.before else UNTESTED


@step_law("keeps-what-fits", "Adding a device to a node evicts nobody.", rank=PROGRESS, when="always")
def _keeps_what_fits(now: State) -> LawResult:
    """A running task keeps its node and its devices while it fits there."""
    if now.uneventful and now.plain:
        return UNTESTED
    return needless_eviction(now) if now.evicted or not now.before else None


def _may_be_tied_to(now: State, node: Node, name: str) -> bool:
    """Is the node large enough? A system that cannot forget a kind keeps one that is dropped at zero."""
    remembered = {kind: 0 for version in now.versions.get(node.id, ()) for kind in version.resources}
    whole = evolve(node, resources={**remembered, **node.resources})
    return now.has_room(node, name, []) or now.has_room(whole, name, [])


def _held_back(now: State, name: str, node: Node) -> bool:
    """Is a task ahead of this one short of a kind that both want?

    One that only later tasks keep from starting may hold on to all that it wants, so that it does not starve.
    """
    order = list(now.tasks)
    for other in now.pending:
        if other != name and (order.index(other) < order.index(name) or now.requeued & {name, other}):
            shared = [
                kind for kind, count in now.demands[other].items() if count and kind in now.demands[name]
            ]
            later = order[order.index(other) :] + list(now.requeued if other in now.requeued else ())
            earlier = now.held_on(node, but=later)
            short = any(now.demands[other][kind] > now.free(node, kind, now.held_on(node)) for kind in shared)
            if short or (shared and now.has_room(node, other, earlier)):
                return True
    return False


def is_next(now: State, names: Collection[str]) -> bool:
    """Is it sure that the system's way of queueing keeps none of these waiting tasks from any node?"""
    queue = now.dialect[QUEUE]
    in_turn = queue == "any" or (queue != "none" and set(now.pending) <= set(names))
    return in_turn and (now.dialect[BINDING] == "late" or len(now.nodes) == 1)


def _may_wait(now: State, name: str) -> bool:
    return any(hook(now, name) for hook in hooks.delays) or now.withheld(name, now.running)


def overdue(now: State) -> list[tuple[str, Node]]:
    """Each waiting task that the dialect promises to start, with each node that has room for it."""
    return list(_overdue(now)) if now.any_fits() else []


def _overdue(now: State) -> Iterator[tuple[str, Node]]:
    queue, heads = now.dialect[QUEUE], now.pending
    plain = not (now.queues or now.gangs)
    if queue in ("fifo", "per-kind") and (not plain or any(now.tasks[it].priority for it in heads)):
        queue = "blocking"  # Which task is at the head now depends on more than age.
    if queue in ("fifo", "per-kind"):
        # An evicted task may go back to its old place in the queue, or to the end.
        oldest = next((name for name in now.tasks if name in heads and name not in now.requeued), None)
        heads = [name for name in heads if name == oldest or name in now.requeued]
    rooms = now.rooms(heads)
    for name, nodes in () if plain else rooms.items():
        if nodes and _may_wait(now, name):
            nodes.clear()
    for name, nodes in rooms.items() if now.dialect[BINDING] == "early" else ():
        if nodes and len(nodes) != sum(_may_be_tied_to(now, node, name) for node in now.nodes.values()):
            nodes.clear()
    if queue == "any" or all(rooms.values()):
        yield from ((name, node) for name, nodes in rooms.items() for node in nodes)
    for name, fitting in now.rooms(now.pending).items() if queue == "per-kind" else ():
        nodes = [node for node in fitting if not _held_back(now, name, node)]
        if now.dialect[BINDING] == "late" or len(nodes) == len(now.nodes):
            yield from ((name, node) for node in nodes)


@step_law(
    "fits-runs",
    "Once 200 is released, 10,500 starts beside 400 on 11,000.",
    only_if(lambda dialect: dialect[QUEUE] != "none", "the dialect's queue promises nothing"),
    rank=PROGRESS,
    when="calm",
    on=["start", "wait"],
)
def nothing_overdue(now: State) -> LawResult:
    """Nothing that fits waits, as far as the dialect's queue promises."""
    for name, node in overdue(now):
        held, wanted = now.held_on(node), now.demands[name]
        left = {kind: now.free(node, kind, held) for kind in wanted if kind in node.resources}
        room = f"{show_resources(left)} free" if left else "room for it"
        detail = f"{name} waits for {show_resources(wanted)}, but {node.id} has {room}"
        detail += "".join(f", and {it}" for hook in hooks.room_notes for it in hook(now, now.tasks[name]))
        return Violation("waits-though-it-fits", detail, f"{name} runs")
    return None if now.pending or now.placed else UNTESTED

"""What a scheduler must do or leave undisturbed, checked on one step of a history."""

from __future__ import annotations

from collections.abc import Iterator

from fitlaws.core.operation import UNTESTED, LawResult, Violation
from fitlaws.core.wire import show_number
from fitlaws.domains.cluster.arithmetic import Data, show_resources
from fitlaws.domains.cluster.state import Timeline


def _needless(now: Timeline) -> LawResult:
    for name in now.evicted:
        if now.had_to_go(name):
            continue
        old, new = now.before[name], now.running.get(name)
        if new is not None and new["node"] == old["node"]:
            held = f"{show_resources(old['assignment'])} and now holds {show_resources(new['assignment'])}"
            return Violation("holding-changed", f"{name} held {held}", old)
        return Violation("needless-eviction", f"{name} left {old['node']}, where it still fits", old)
    return None if now.before else UNTESTED


def _is_restart(now: Timeline) -> bool:
    return bool(now.event["event"] == "restart")


def keeps_what_fits(now: Timeline) -> LawResult:
    return UNTESTED if now.no_op or _is_restart(now) else _needless(now)


def restart_changes_nothing(now: Timeline) -> LawResult:
    return _needless(now) if _is_restart(now) else UNTESTED


def no_op_changes_nothing(now: Timeline) -> LawResult:
    return _needless(now) if now.no_op else UNTESTED


def _may_be_tied_to(now: Timeline, node: Data, name: str) -> bool:
    """Is the node large enough? A system that cannot forget a kind keeps one that is dropped at zero."""
    remembered = dict.fromkeys(now.once_listed[node["id"]], 0) | node["resources"]
    return now.has_room(node, name, []) or now.has_room({**node, "resources": remembered}, name, [])


def _open_nodes(now: Timeline, name: str) -> list[Data]:
    """The nodes that oblige the scheduler to start a waiting task."""
    nodes = [node for node in now.nodes.values() if now.has_room(node, name, now.held_on(node["id"]))]
    if nodes and now.dialect.binding == "early":
        large_enough = sum(_may_be_tied_to(now, node, name) for node in now.nodes.values())
        return nodes if len(nodes) == large_enough else []
    return nodes


def _overdue(now: Timeline) -> Iterator[tuple[str, Data]]:
    """Each waiting task that the dialect promises to start, with each node that has room for it."""
    queue = now.dialect.queue
    heads = now.pending
    if queue == "fifo":
        # An evicted task may go back to its old place in the queue, or to the end.
        oldest = next((name for name in now.tasks if name in heads and name not in now.requeued), None)
        heads = [name for name in heads if name == oldest or name in now.requeued]
    rooms = [(name, _open_nodes(now, name)) for name in heads]
    if queue == "any" or all(nodes for _, nodes in rooms):
        yield from ((name, node) for name, nodes in rooms for node in nodes)


def fits_runs(now: Timeline) -> LawResult:
    for name, node in _overdue(now):
        held, wanted = now.held_on(node["id"]), now.demands[name]
        left = {kind: now.free(node, kind, held) for kind in wanted if kind in node["resources"]}
        free = " ".join(f"{kind}={show_number(count)}" for kind, count in left.items())
        room = f"{free} free" if free else "room for it"
        detail = f"{name} waits for {show_resources(wanted)}, but {node['id']} has {room}"
        return Violation("waits-though-it-fits", detail, f"{name} runs")
    return None if now.pending or now.placed else UNTESTED


def capacity_returns(now: Timeline) -> LawResult:
    if not now.used_nodes:
        return UNTESTED
    idle = [name for name in now.used_nodes if not now.on(name)]
    for name, node in _overdue(now) if idle else ():
        if node["id"] in idle:
            detail = f"{name} waits, though all work on {node['id']} has ended and it has room"
            return Violation("capacity-lost", detail, f"{name} runs")
    for name in now.placed:
        node = now.nodes[now.running[name]["node"]]
        whole = any(count == now.free(node, kind, []) for kind, count in now.demands[name].items() if count)
        if whole and node["id"] in now.used_nodes:
            return None
    return UNTESTED

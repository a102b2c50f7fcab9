"""Gangs that just fit what is left of the cluster, or just do not."""

from collections.abc import Callable

from attrs import evolve

from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.choices import NODE_REMOVE, REQUEUE
from fitlaws.domains.cluster.features.gangs.cases import GANG_SHAPES, GANGS_HOLD_ROOM, has_gangs
from fitlaws.domains.cluster.history.generate import HistoryBuilder, Request
from fitlaws.domains.cluster.nodes import NodePlan
from fitlaws_models import Gang
from fitlaws_models.events import GangEvent, NodeEvent, RemoveEvent, TimeoutEvent


def _request(history: HistoryBuilder, least: int) -> Request:
    """Of each kind, about so much that `least` such tasks fill a node, or the cluster."""
    source, plan, request = history.source, history.some_node(), {}
    for kind in history.some_kinds():
        if plan is None:
            request[kind] = kind.bounded(kind.up_to(kind.steps() // least))
            continue
        room = history.left(plan, kind) or plan.usable(kind)
        on_each = source.pick((least, -(-least // len(history.nodes)), least - 1)) or 1
        request[kind] = kind.bounded(
            max(1, room // on_each + source.chance(0.15)) if source.chance(0.7) else 1
        )
    return request


def add_gang(history: HistoryBuilder, mixed: bool, elastic: bool) -> None:
    source, plan = history.source, history.some_node()
    size = 1 if source.chance(0.08) else source.between(2, source.size(4))
    least = source.between(1, size) if elastic else size
    first = history.make_task(request := _request(history, least), plan, with_features=True)
    members = [first]
    for _ in range(size - 1):
        if mixed and source.chance(0.6):
            own = history.make_task(_request(history, least), plan, with_features=True)
            member = evolve(own, queue=first.queue, priority=first.priority)
        else:
            member = evolve(first, id=history.make_task(request).id)
        members.append(member)
        history.tasks[member.id] = member
    number = 1 + sum(isinstance(it, GangEvent) for it in history.events)
    history.events.append(GangEvent(Gang(f"g{number}", least, tuple(members))))


@hooks.moves.only_if(has_gangs)
def _moves(history: HistoryBuilder) -> list[Callable[[], None]]:
    dialect, source = history.dialect, history.source
    if not source.feature("gang", 0.25):
        return []
    mixed, elastic = (
        it in dialect[GANG_SHAPES] and source.feature(f"{it}-gang", 0.5) for it in ("mixed", "elastic")
    )

    def gang() -> None:
        add_gang(history, mixed, elastic)

    def replace_a_node() -> None:
        """A gang loses its place, and must come back as a gang."""
        if plan := history.some_node():
            history.nodes.remove(plan)
            history.nodes.append(NodePlan(history.options, plan.id, history.extras))
            history.events += [RemoveEvent(plan.id), NodeEvent(history.nodes[-1].node())]

    if source.chance(0.5):
        history.first_move = gang
    replaces = (
        dialect[NODE_REMOVE] == "evict"
        and dialect[REQUEUE]
        and not history.unbounded
        and source.feature("node-removal", 0.25)
    )
    timeouts = dialect[GANGS_HOLD_ROOM] and source.feature("timeout", 0.5)
    return (
        [gang] * 3
        + [lambda: history.events.append(TimeoutEvent())] * 2 * timeouts
        + [replace_a_node] * 3 * replaces
    )

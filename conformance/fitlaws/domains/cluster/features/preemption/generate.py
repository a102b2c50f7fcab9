"""Priorities, and nodes that are full when a more important task arrives."""

from collections.abc import Callable

from fitlaws.core.wire import Data
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.choices import NODES, PREEMPTION
from fitlaws.domains.cluster.history.generate import HistoryBuilder
from fitlaws.domains.cluster.nodes import NodePlan

_LEVELS: tuple[tuple[int, ...], ...] = ((0, 1, 2, 3), (0, 1, 2, 3), (0, 100, 1000, 10**9))


class _Priorities:
    def __init__(self, history: HistoryBuilder) -> None:
        self._history, self._source = history, history.source
        self._every = self._levels = self._source.pick(_LEVELS)

    def dress(self, task: Data, plan: NodePlan | None) -> None:
        task["priority"] = self._source.pick(self._levels)

    def crowd_out(self) -> None:
        """Fills the nodes with lesser tasks, and then asks for part of one."""
        history, source = self._history, self._source
        kind, self._levels = source.pick(history.options.kinds), self._every[:-1]
        if history.dialect[NODES] and source.chance(0.7):
            history.add_node()
        live = sum(it.get(kind, 0) for it in history.live.values())
        plans: list[NodePlan | None] = [*history.nodes] or [None]
        for plan in plans:
            whole = plan.usable(kind) if plan else kind.steps()
            for request in (
                history.pieces(kind, whole - live, 3) if len(history.live) < source.size(8) else ()
            ):
                history.add_task(request, plan)
            live = max(0, live - whole)
        plan, self._levels = history.some_node(), self._every[-2:]
        whole = plan.usable(kind) if plan else kind.steps()
        steps = kind.up_to(whole) if source.chance(0.5) else 1 + source.below(max(1, whole // 2))
        history.add_task(history.least() | {kind: kind.bounded(steps)}, plan, with_features=True)
        self._levels = self._every


@hooks.moves.only_if(lambda dialect: "priority" in dialect[PREEMPTION])
def _moves(history: HistoryBuilder) -> list[Callable[[], None]]:
    if not history.source.feature("priority", 0.25):
        return []
    priorities = _Priorities(history)
    history.dressers.append(priorities.dress)
    if history.source.chance(0.5):
        history.first_move = priorities.crowd_out
    return [priorities.crowd_out] * 2

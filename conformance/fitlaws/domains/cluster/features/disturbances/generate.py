"""Disturbances, each wrapped around a few other moves that give it something to spoil."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from operator import methodcaller

from attrs import evolve

from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.choices import DEVICE_KINDS, MAX_NODES
from fitlaws.domains.cluster.contents import at_once
from fitlaws.domains.cluster.features.disturbances.bursts import MAY_RUSH
from fitlaws.domains.cluster.features.disturbances.declared import CALLS, DISTURBANCES, NEWS
from fitlaws.domains.cluster.features.disturbances.troubles import WAITS_ITS_TURN
from fitlaws.domains.cluster.history.generate import HistoryBuilder, Request
from fitlaws.domains.cluster.nodes import NodePlan
from fitlaws_models.events import (
    BoundEvent,
    CancelEvent,
    DisturbEvent,
    FailEvent,
    FinishEvent,
    MisreportEvent,
    NodeEvent,
    PinnedEvent,
    RecoverEvent,
    Trouble,
)

_PER_HISTORY = 0.5
"""How many kinds of disturbance a history has on average, however many the dialect declares."""
_WEIGHTS = {"burst": 2.0, "bound": 1.5, "slow-call": 1.5, "reordered-news": 1.5}
"""These can go wrong in more ways than the rest."""
_DEEPEST = 2


class _Disturber:
    def __init__(self, history: HistoryBuilder, used: Sequence[str]) -> None:
        self.history, self.source, self.events = history, history.source, history.events
        self.used = used
        self.depth = 0
        self.troubles: list[Trouble] = []

    def play(self, name: str) -> None:
        if self.depth < _DEEPEST:
            self.depth += 1
            _MOVES[name](self)
            self.depth -= 1
            if self.source.chance(0.5):
                self.probe()

    def meanwhile(self, least: int, most: int) -> None:
        history = self.history
        for _ in range(self.source.between(least, self.source.size(most))):
            self.source.pick([history.submit, history.go_on, *history.changes])()

    def flap(self) -> None:
        """Two changes to one node, of which the system may see either, both or the wrong one last."""
        if self.history.update_node and (plan := self.history.some_node()):
            self.history.update_node(plan)
            self.meanwhile(0, 1)
            if plan in self.history.nodes:
                self.history.update_node(plan)

    def request(self, plan: NodePlan | None, part: int, more: int = 0) -> Request:
        """What seems to be left of a node, divided by `part`."""
        left = {it: self.history.left(plan, it) for it in self.history.options.kinds} if plan else {}
        wanted = {kind: kind.bounded(-(-steps // part) + more) for kind, steps in left.items() if steps}
        return self.history.least() | (wanted or {(kind := self.history.options.kinds[0]): kind.bounded(1)})

    def probe(self) -> None:
        """A leak keeps the first task waiting, and room that was freed twice lets the second in."""
        plan = self.history.some_node()
        self.history.add_task(self.request(plan, 1), plan)
        if self.source.chance(0.5):
            self.history.add_task(self.request(plan, 1), plan)

    def likely_to_start(self) -> str:
        plan = self.history.some_node()
        self.history.add_task(self.request(plan, self.source.between(1, 3)), plan)
        return list(self.history.live)[-1]

    def some_task(self) -> str:
        live = list(self.history.live)
        return self.source.pick(live) if live and self.source.chance(0.5) else self.likely_to_start()

    def end(self, name: str) -> None:
        if self.history.live.pop(name, None) is not None:
            self.events.append(FinishEvent(name))

    def ends_tasks(self) -> bool:
        return self.history.ending is not None

    def burst(self) -> None:
        start = len(self.events)
        if self.source.chance(0.5):
            name = self.likely_to_start()
            self.meanwhile(0, 1)
            self.end(name) if self.ends_tasks() and self.source.chance(0.5) else self.history.submit()
        else:
            self.flap() if self.history.update_node and self.source.chance(0.6) else self.meanwhile(2, 4)
        runs = groupby(self.events[start:], lambda it: isinstance(it, MAY_RUSH))
        self.events[start:] = [it for may, run in runs for it in (at_once(run) if may else run)]

    def cancel(self) -> None:
        del self.history.live[name := self.some_task()]
        self.events.append(CancelEvent(name))
        if self.source.chance(0.6):
            self.probe()
        self.meanwhile(0, 2)
        fails = "fail" in self.used and self.source.chance(0.5)
        self.events.append(FailEvent(name) if fails else FinishEvent(name))
        if self.source.chance(0.25):
            self.events.append(CancelEvent(name))

    def fail(self) -> None:
        del self.history.live[name := self.some_task()]
        self.events.append(FailEvent(name))

    def misreport(self) -> None:
        self.events.append(MisreportEvent(self.some_task()))

    def trouble(self, how: Trouble) -> None:
        if how in NEWS and any(it in NEWS for it in self.troubles):
            return
        name = self.some_task() if how in NEWS else None
        start, outermost = len(self.events), not self.troubles
        self.troubles.append(how)
        self.events.append(DisturbEvent(how))
        name = name or self.likely_to_start()
        self.flap() if self.source.chance(0.6 if how in NEWS else 0.2) else self.meanwhile(0, 2)
        if self.ends_tasks() and self.source.chance(0.6 if how in NEWS else 0.25):
            self.end(name)
        if self.source.chance(0.4):
            self.probe()
        self.meanwhile(0, 1)
        if outermost:
            self.troubles = []
            self.recover(start)

    def recover(self, start: int) -> None:
        """At the end, and before each event that must wait its turn."""
        played, troubled = self.events[start:], False
        del self.events[start:]
        for event in played:
            if troubled and isinstance(event, WAITS_ITS_TURN):
                self.events.append(RecoverEvent())
                troubled = False
            troubled = troubled or isinstance(event, DisturbEvent)
            self.events.append(event)
        self.events += [RecoverEvent()] * troubled

    def place(self, kind: type[PinnedEvent | BoundEvent]) -> None:
        history, count = self.history, len(self.history.nodes) + len(self.history.removed)
        early = count < (history.dialect[MAX_NODES] or 4) and self.source.chance(0.4)
        plan = NodePlan(history.options, f"n{count + 1}", history.extras) if early else history.some_node()
        if plan is None or (kind is BoundEvent and history.options.type_change):
            return
        request = self.request(plan, self.source.between(1, 3), more=self.source.chance(0.15))
        devices = [it for it in history.options.kinds if it.named or it.name in history.dialect[DEVICE_KINDS]]
        if kind is BoundEvent:
            if any(it.required for it in devices):
                return
            request = {it: steps for it, steps in request.items() if it not in devices}
        task = history.make_task(request, plan)
        if kind is BoundEvent:
            own = {it.name for it in request}
            reservation = {name: it for name, it in task.reservation.items() if name in own}
            task = history.tasks[task.id] = evolve(task, reservation=reservation, device_memory={})
        self.events.append(kind(task, plan.id))
        if early:
            history.nodes.append(plan)
            self.events.append(NodeEvent(plan.node()))


_MOVES: dict[str, Callable[[_Disturber], None]] = {
    "burst": _Disturber.burst,
    "cancel": _Disturber.cancel,
    "fail": _Disturber.fail,
    "stray-news": _Disturber.misreport,
    "pinned": methodcaller("place", PinnedEvent),
    "bound": methodcaller("place", BoundEvent),
    **{how: methodcaller("trouble", how) for how in CALLS + NEWS},
}


@hooks.moves.only_if(DISTURBANCES)
def _moves(history: HistoryBuilder) -> list[Callable[[], None]]:
    declared = history.dialect[DISTURBANCES]
    unit = _PER_HISTORY / sum(_WEIGHTS.get(it, 1) for it in declared)
    if not (used := [it for it in declared if history.source.feature(it, unit * _WEIGHTS.get(it, 1))]):
        return []
    history.ending_odds = 0.7  # That is where a leak shows.
    disturber, first = _Disturber(history, used), history.first_move
    moves: list[Callable[[], None]] = [partial(disturber.play, it) for it in used]

    def begin() -> None:
        if first != history.submit or history.source.chance(0.5):
            first()
        for move in history.source.sample(moves, 3):
            move()

    history.first_move = begin
    return moves * 2

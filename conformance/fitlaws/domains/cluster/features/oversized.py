"""Tasks too large for every node, which a system may reject, or clamp to what a node has, and go on."""

from collections.abc import Iterator
from typing import Literal, TypeAlias

from attrs import evolve

from fitlaws.core.dialect import Choice, Dialect
from fitlaws.core.law import UNTESTED, LawResult, Violation, only_if
from fitlaws.core.registry import mutant
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.arithmetic import amount_in, normalised, show_resources, usable
from fitlaws.domains.cluster.history.laws import step_law
from fitlaws.domains.cluster.state import State
from fitlaws_models import Allocator, Node, Task
from fitlaws_models.events import Event, Observation, SubmitEvent
from fitlaws_models.resources import Reservation, Resources, count_of, ids_of

Treatment: TypeAlias = Literal["waits", "rejected", "clamped"]
OVERSIZED = Choice[tuple[Treatment, ...]](
    "oversized",
    tuple[Treatment, ...],
    ("waits",),
    reference=["waits", "rejected", "clamped"],
    mistake=lambda allowed: None if allowed else "needs at least one of waits, rejected and clamped",
)


@hooks.observes
def _note(now: State, seen: Observation) -> None:
    """A system may go on listing a task that it has rejected or clamped. Only the first mention is news."""
    allowed = now.dialect[OVERSIZED]
    for name in seen.rejected if "rejected" in allowed else ():
        if name in now.tasks and name not in now.ended:
            now.drop(name)
            now.news[name] = None
    for name, reservation in seen.clamped.items() if seen.clamped and "clamped" in allowed else ():
        if name in now.tasks and name not in now.ended and reservation != now.demands[name]:
            now.news[name] = now.demands[name]
            now.set_demand(name, reservation)


def _large_enough(now: State, wanted: Reservation) -> Iterator[Node]:
    for node in now.nodes.values():
        if all(count <= amount_in(usable(node), kind, now.dialect) for kind, count in wanted.items()):
            yield node


def _left_waiting(now: State) -> LawResult:
    """The result of either law on a step that brought no news of its own."""
    if not (type(now.event) is SubmitEvent and now.nodes):
        return UNTESTED
    if any(_large_enough(now, now.demands[name := now.event.task.id])):
        return UNTESTED
    if name in now.pending and "waits" not in now.dialect[OVERSIZED]:
        due = " or ".join(now.dialect[OVERSIZED])
        return Violation("left-waiting", f"{name} waits, but is too large for every node", f"{name} is {due}")
    return None


@step_law(
    "rejects-only-oversized",
    "On cpu=4, cpu=5 may be rejected, and cpu=4 may not.",
    only_if(lambda dialect: "rejected" in dialect[OVERSIZED], "the dialect rejects no task"),
)
def _rejects_only_oversized(now: State) -> LawResult:
    """A task is rejected only if no node could take it even when empty, and then as the dialect promises."""
    rejected = [name for name, before in now.news.items() if before is None]
    for name in rejected:
        for node in now.nodes.values():
            if now.has_room(node, name, []) and not now.withheld(name, ()):
                wanted = show_resources(now.demands[name])
                detail = f"{name} was rejected, but {node.id} is large enough for {wanted}"
                return Violation("rejects-what-fits", detail, f"{name} runs or waits")
    return None if rejected else _left_waiting(now)


@step_law(
    "clamps-to-the-limit",
    "On cpu=4 memory=8, cpu=5 memory=2 may become cpu=4 memory=2.",
    only_if(lambda dialect: "clamped" in dialect[OVERSIZED], "the dialect clamps no task"),
)
def _clamps_to_the_limit(now: State) -> LawResult:
    """A task is clamped only to the limit of some node: each amount that is above the node's, to that."""
    clamped = {name: wanted for name, wanted in now.news.items() if wanted is not None}
    for name, wanted in clamped.items():
        said = f"{name} was clamped from {show_resources(wanted)} to {show_resources(now.demands[name])}"
        limits = [
            {kind: min(count, amount_in(usable(node), kind, now.dialect)) for kind, count in wanted.items()}
            for node in now.nodes.values()
        ]
        if all(normalised(it) != normalised(now.demands[name]) for it in limits):
            return Violation(
                "wrong-limit", f"{said}, which is no node's limit", limits[0] if limits else wanted
            )
    return None if clamped else _left_waiting(now)


class _Strict(Allocator):
    """The reference for a system in which no task waits for a node that is not there."""

    def __init__(self) -> None:
        super().__init__()
        self.rejected: list[str] = []
        self.clamped: dict[str, Reservation] = {}

    def handle(self, event: Event) -> Observation:
        self.rejected, self.clamped = [], {}
        return evolve(super().handle(event), rejected=tuple(self.rejected), clamped=self.clamped or None)

    def submit(self, task: Task) -> None:
        super().submit(task)
        if self.nodes and not any(self.is_large_enough(node, task) for node in self.nodes.values()):
            self.turn_down(task)

    def limit(self, node: Node) -> Resources:
        return self.capacity(node)

    def is_large_enough(self, node: Node, task: Task) -> bool:
        return self.claim(self.demand(task), self.limit(node)) is not None

    def turn_down(self, task: Task) -> None:
        self.rejected.append(task.id)
        self.finish(task.id)

    def clamp(self, task: Task, node: Node) -> None:
        limit = {kind: len(ids_of(it)) + count_of(it) for kind, it in self.limit(node).items()}
        self.clamped[task.id] = {kind: min(it, limit.get(kind, 0)) for kind, it in self.demand(task).items()}
        self.tasks[task.id] = evolve(task, reservation=self.clamped[task.id], parts=())


class Rejecting(_Strict):
    pass


class Clamping(_Strict):
    def turn_down(self, task: Task) -> None:
        self.clamp(task, next(iter(self.nodes.values())))


@hooks.reference_rules
def _as_declared(playing: Dialect | None) -> list[type]:
    allowed = ("waits",) if playing is None else playing[OVERSIZED]
    return [] if "waits" in allowed else [Rejecting if "rejected" in allowed else Clamping]


@mutant("rejected-when-full", "a task that does not fit at once were rejected", "oversized tasks")
class RejectedWhenFull(_Strict):
    def is_large_enough(self, node: Node, task: Task) -> bool:
        return self.claim(self.demand(task), self.free[node.id]) is not None


@mutant("rejected-by-the-first-node", "a task too large for the first node were rejected", "oversized tasks")
class RejectedByTheFirstNode(_Strict):
    def limit(self, node: Node) -> Resources:
        return self.capacity(next(iter(self.nodes.values())))


@mutant(
    "clamped-to-what-is-free", "a task were clamped to what is free, and not to the node", "oversized tasks"
)
class ClampedToWhatIsFree(Clamping):
    def limit(self, node: Node) -> Resources:
        return self.free[node.id]

"""Tasks that change what they reserve. A checked resize happens only if it fits; a forced one always does."""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import Final, Literal

from attrs import evolve

from fitlaws.core.dialect import Choice, Dialect
from fitlaws.core.law import UNTESTED, LawResult, Violation, only_if
from fitlaws.core.registry import trait
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.arithmetic import normalised, overload, show_resources
from fitlaws.domains.cluster.cases import ClusterCase, History
from fitlaws.domains.cluster.choices import ASSIGNMENTS, DEVICE_KINDS
from fitlaws.domains.cluster.contents import Contents
from fitlaws.domains.cluster.history.generate import HistoryBuilder, Request, reservation_of
from fitlaws.domains.cluster.history.laws import step_law
from fitlaws.domains.cluster.state import State, applies
from fitlaws.errors import Invalid
from fitlaws_models.events import ResizeEvent

RESIZE: Final = Choice(
    "resize", Literal["unsupported", "checked", "forced"], "unsupported", reference="checked"
)

trait("resize", "a resize", "route")
hooks.requires("resize", lambda dialect: dialect[RESIZE] != "unsupported", "resizing")


@applies(ResizeEvent, simple=True)
def _apply(state: State, event: ResizeEvent) -> None:
    name, task = event.task, state.task(event.task)
    if ("dropped", name) in state.marked:
        return
    if name in state.ended or name in state.stopping or task.parts:
        raise Invalid("", f"{name!r} has ended or is made of parts, so it cannot be resized")
    if event.reservation.keys() != task.reservation.keys():
        raise Invalid("reservation", "must list the same kinds as the task did")
    state.happened.add("resize")
    if name in state.before and name in state.running:
        state.changed[name] = state.demands[name]
        granted = normalised(state.running[name].assignment or {}) == normalised(event.reservation)
        if state.dialect[RESIZE] == "checked" and not granted:
            return
    state.set_demand(name, event.reservation)


def grown(now: State) -> dict[str, list[str]]:
    """The running tasks that a check has just allowed to grow, each with the kinds in which it did."""
    checked = now.changed.items() if now.dialect[RESIZE] == "checked" else ()
    return {name: [kind for kind, it in now.demands[name].items() if it > old[kind]] for name, old in checked}


def _touching(found: Contents, kinds: Collection[str]) -> Iterator[int]:
    events = enumerate(found.events)
    return (at for at, it in events if isinstance(it, ResizeEvent) and it.reservation.keys() & kinds)


@hooks.validates_history
def _only_discrete(found: Contents) -> None:
    for step in _touching(found, found.ids):
        raise Invalid(f"events[{step}]", "only discrete resources can be resized")


hooks.outside(lambda found, it: next(("resizing devices" for _ in _touching(found, it[DEVICE_KINDS])), None))


@hooks.validates_dialect
def _needs_assignments(dialect: Dialect, op: str) -> None:
    if op == "history" and dialect[RESIZE] == "checked" and not dialect[ASSIGNMENTS]:
        raise Invalid("dialect.assignments", "checked resizing needs assignments")


def resize(history: HistoryBuilder, name: str, request: Request) -> None:
    history.live[name] = request
    history.events.append(ResizeEvent(name, reservation_of(request)))


def _resize_one(history: HistoryBuilder) -> None:
    live = history.live
    if names := [it for it in live if not (history.tasks[it].parts or any(kind.named for kind in live[it]))]:
        name, plan = history.source.pick(names), history.some_node()
        old, live[name] = live[name], {}
        resize(history, name, {kind: history.steps(plan, kind) for kind in old})


@hooks.moves.only_if(lambda dialect: dialect[RESIZE] != "unsupported")
def _moves(history: HistoryBuilder) -> list[Callable[[], None]]:
    used = not history.options.type_change and history.source.feature("resize", 0.2)
    return [partial(_resize_one, history)] * 3 if used else []


@hooks.shrinks
def _submitted_at_that_size(found: Contents) -> Iterator[ClusterCase]:
    for at, event in enumerate(found.events):
        if isinstance(event, ResizeEvent):
            task = found.state.tasks[event.task]
            rest = Contents(History(found.events[:at] + found.events[at + 1 :]))
            yield rest.with_task(task, evolve(task, reservation=event.reservation))


@step_law(
    "resize-is-checked",
    "Alone on cpu=4, a task may grow from 3 to 4, but not to 5.",
    only_if(lambda dialect: dialect[RESIZE] == "checked", "the dialect has no checked resizing"),
    on=[ResizeEvent],
)
def _resize_is_checked(now: State) -> LawResult:
    """A running task is given a new size exactly when that fits its node."""
    if not (now.changed and isinstance(now.event, ResizeEvent)):
        return UNTESTED
    name, new = now.event.task, now.event.reservation
    old, node = now.changed[name], now.nodes.get(now.running[name].node)
    if node is None or normalised(old) == normalised(new):
        return UNTESTED
    held = now.held_on(node, but=[name, *now.placed])
    if now.demands[name] is new:
        if any(count > max(old.get(kind, 0), now.free(node, kind, held)) for kind, count in new.items()):
            detail = f"{name} grew to {show_resources(new)}, for which {node.id} has no room"
            return Violation("grows-past-capacity", detail, old)
    elif now.withheld(name, [it for it in now.running if it != name and it not in now.placed], new):
        return UNTESTED
    elif node.availability == "active" and not any(
        overload(node, [*held, it], now.dialect) for it in (old, new)
    ):
        return Violation("refuses-what-fits", f"{name} was denied {show_resources(new)}, which fits", new)
    return None

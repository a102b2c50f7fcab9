"""Tasks made of parts: containers that run in phases, and overhead. Such a task reserves their peak."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Final, cast

from attrs import evolve

from fitlaws.core.dialect import Choice, Dialect
from fitlaws.core.law import UNTESTED, FollowUp, LawResult, only_if
from fitlaws.core.registry import law, trait
from fitlaws.core.wire import Data, Number
from fitlaws.domains.cluster import hooks, makers
from fitlaws.domains.cluster.arithmetic import demand
from fitlaws.domains.cluster.cases import ClusterCase, History
from fitlaws.domains.cluster.choices import DEVICE_KINDS, KINDS
from fitlaws.domains.cluster.contents import Contents
from fitlaws.domains.cluster.history.generate import HistoryBuilder
from fitlaws.domains.cluster.history.laws import LAST, Played
from fitlaws.domains.cluster.nodes import NodePlan
from fitlaws.domains.cluster.options import CaseOptions, Kind
from fitlaws.domains.cluster.ratios import over_one_denominator, quotient
from fitlaws.domains.cluster.validate import outside
from fitlaws.errors import Invalid
from fitlaws_models import Task
from fitlaws_models.cluster import Phase
from fitlaws_models.events import SubmitEvent
from fitlaws_models.resources import Count, Reservation

PARTS: Final = Choice[tuple[Phase, ...]](
    "parts",
    tuple[Phase, ...],
    (),
    reference=["main", "init", "sidecar", "overhead"],
    mistake=lambda phases: 'must include "main"' if phases and "main" not in phases else None,
)
_EARLY: tuple[Phase, ...] = ("init", "sidecar")

trait("parts", "a task made of parts")
hooks.traits(lambda found: ["parts"] if found.parts else [])


@hooks.validates_task
def _has_a_main_part(task: Task) -> None:
    if task.parts and task.reservation:
        raise Invalid("", "has both parts and a reservation; give one of them")
    if task.parts and not any(part.phase == "main" for part in task.parts):
        raise Invalid("parts", "needs at least one main part")


@hooks.outside
def _undeclared(found: Contents, dialect: Dialect) -> str | None:
    if any(it.phase == "overhead" and it.reservation.keys() & dialect[DEVICE_KINDS] for it in found.parts):
        return "devices in overhead"
    return "such parts" if any(part.phase not in dialect[PARTS] for part in found.parts) else None


@hooks.demand
def _peak(task: Task) -> Reservation | None:
    """The most that is in use at any one moment."""
    if not (parts := task.parts):
        return None
    peak: dict[str, Count] = {}
    phases: list[str] = [it.phase for it in parts]
    reservations = cast("list[dict[str, Count]]", [it.reservation for it in parts])
    for kind in [kind for it in reservations for kind in it]:
        if kind in peak:
            continue
        amounts, bottom = over_one_denominator([it.get(kind, 0) for it in reservations])
        main = init = sidecars = overhead = 0
        for at, amount in enumerate(amounts):
            phase = phases[at]
            if phase == "main":
                main += amount
            elif phase == "init":  # It runs alone, but for the sidecars before it.
                init = max(init, sidecars + amount)
            elif phase == "sidecar":
                sidecars += amount
            else:
                overhead += amount
        peak[kind] = quotient(overhead + max(init, sidecars + main), bottom)
    return peak


@hooks.moves.only_if(PARTS)
def _choose(history: HistoryBuilder) -> list[Callable[[], None]]:
    if history.source.feature("parts", 0.25):
        early = [it for it in _EARLY if it in history.dialect[PARTS]]
        history.first_dressers.append(partial(_split, history, early))
    return []


def _split(history: HistoryBuilder, early: list[Phase], task: Data, plan: NodePlan | None) -> None:
    """Into parts whose peak is the request, or one step more while an init part runs."""
    source, dialect = history.source, history.dialect
    if not source.chance(0.7):
        return
    phases = [source.pick(early) for _ in range(source.below(source.size(3) + 1))] if early else []
    phases += ["main"] * source.between(1, 2)
    if "overhead" in dialect[PARTS] and source.chance(0.4):
        phases.append("overhead")
    reservations: list[dict[str, Number]] = [{} for _ in phases]
    for kind, total in history.live[task["id"]].items():
        shares = _shares(history.options, kind, phases, min(total, kind.largest))
        for at, steps in enumerate(shares):
            if steps or (not total and phases[at] == "main"):
                reservations[at][kind.name] = kind.amount(steps)
    parts = [makers.part(phase, reservations[at]) for at, phase in enumerate(phases)]
    split: Data = {"reservation": {}, "parts": tuple(parts)}
    if not (dialect[KINDS] and outside(History((SubmitEvent(Task(**task | split)),)), dialect)):
        task |= split


def _shares(options: CaseOptions, kind: Kind, phases: list[Phase], total: int) -> list[int]:
    source = options.source
    shares = [0] * len(phases)
    lasting = [
        index
        for index, phase in enumerate(phases)
        if phase != "init" and not (phase == "overhead" and kind.named)
    ]
    # Where an init part sets the peak, the lasting parts need less than the total.
    left = kind.up_to(total) if total and "init" in phases else total
    for index in source.sample(lasting, len(lasting)):
        shares[index] = source.below(left + 1)
        left -= shares[index]
    shares[phases.index("main")] += left
    beside = shares[-1] if phases[-1] == "overhead" else 0
    for index, phase in enumerate(phases):
        if phase == "sidecar":
            beside += shares[index]
        elif phase == "init" and total > beside:
            shares[index] = kind.near(total - beside) if source.chance(0.6) else kind.up_to(total - beside)
    return shares


def _in_one_piece(case: History) -> History:
    if not any(task.parts for it in case.events for task in it.submitted):
        return case
    found = Contents(case)
    tasks = [evolve(it, reservation=demand(it), parts=()) if it.parts else it for it in found.tasks]
    return cast("History", found.with_pieces(tasks=tasks))


@hooks.shrinks
def _fewer(found: Contents) -> Iterator[ClusterCase]:
    if found.parts and isinstance(found.case, History):
        yield _in_one_piece(found.case)
    for task in found.tasks:
        for at in range(len(task.parts)):
            yield found.with_task(task, evolve(task, parts=task.parts[:at] + task.parts[at + 1 :]))


@law(
    "history.parts-add-up",
    "A sidecar of 1, then an init of 3, then a main of 2 need 4.",
    only_if(PARTS, "the dialect has no parts"),
    rank=LAST,
)
def _parts_add_up(played: Played) -> LawResult | FollowUp:
    """A task made of parts is treated as one that reserves their peak."""
    if not played.broken:
        return None if any(task.parts for task in played.tasks.values()) else UNTESTED
    return played.compare(_in_one_piece, "when the task reserves its peak in one piece", UNTESTED)

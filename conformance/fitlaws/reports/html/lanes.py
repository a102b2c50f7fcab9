"""A history as a timeline: a row for each event, and a lane for each task."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from attrs import frozen

from fitlaws.core.dialect import Dialect
from fitlaws.core.registry import read_case
from fitlaws.core.wire import Data
from fitlaws.domains.cluster.cases import History
from fitlaws.domains.cluster.history.answers import Observations
from fitlaws.domains.cluster.history.compact import whole
from fitlaws.domains.cluster.show import show_event, show_place
from fitlaws.domains.cluster.state import State
from fitlaws_models.events import BurstEvent, RecoverEvent

MAX_STEPS, MAX_TASKS = 40, 8


@frozen
class Cell:
    state: str = ""
    """`running`, `stopping`, `waiting`, `evicted`, `ended`, or nothing."""
    label: str = ""
    starts: bool = True
    """Whether the row above is different."""


@frozen
class Row:
    number: int
    events: list[tuple[str, str]]
    """Each as its verb and the rest. A burst has several."""
    cells: list[Cell]
    broke: bool
    lags: bool
    """Whether it is part of a burst, or lies between `disturb` and `recover`."""


@frozen
class Lanes:
    tasks: list[str]
    rows: list[Row]
    all_steps: int
    all_tasks: int


def lanes(data: Data, answer: object, broken: int | None) -> Lanes | None:
    """Of a long history, the steps that lead up to the broken one, and the tasks that moved last."""
    if not isinstance(case := read_case(data), History) or not case.events:
        return None
    events, answered = case.events, isinstance(answer, list)
    observed = whole(answer) if answered else []
    end = min(len(events), max(MAX_STEPS, (len(events) if broken is None else broken) + 3))
    steps = range(max(0, end - MAX_STEPS), end)
    submitted = [task.id for event in events for task in event.submitted]
    tasks = submitted if answered else []
    if len(tasks) > MAX_TASKS:
        tasks = _busiest(tasks, observed, steps if broken is None else range(steps.start, broken + 1))
    rows, now, was_stopping = [], State(Dialect()), set[str]()
    for step, event in enumerate(events[:end]):
        now.apply(event)
        if step in steps:
            said = [show_event(it).partition(" ")[::2] for it in event.singles]
            cells = [_cell(name, observed, step, steps.start, now, was_stopping) for name in tasks]
            lags = bool(now.troubles) or isinstance(event, BurstEvent | RecoverEvent)
            rows.append(Row(step + 1, said, cells, answered and step == broken, lags))
        was_stopping = set(now.stopping)
    return Lanes(tasks, rows, len(events), len(submitted))


def _busiest(tasks: list[str], observed: Observations, steps: range) -> list[str]:
    moved: dict[str, int] = {}
    for step in steps:
        now, before = _states(observed, step), _states(observed, step - 1)
        moved |= {name: step for name in now.keys() | before.keys() if now.get(name) != before.get(name)}
    chosen = set(sorted(tasks, key=lambda name: -moved.get(name, -1))[:MAX_TASKS])
    return [name for name in tasks if name in chosen]


def _states(observed: Observations, step: int) -> Mapping[str, object]:
    return {} if step < 0 else {**dict.fromkeys(observed[step].pending, ""), **observed[step].running}


def _doing(name: str, observed: Observations, step: int, stopping: Collection[str]) -> tuple[str, str]:
    if step >= 0 and (place := observed[step].running.get(name)):
        return ("stopping", "stopping") if name in stopping else ("running", f"on {show_place(place)}")
    return ("waiting", "waits") if step >= 0 and name in observed[step].pending else ("", "")


def _cell(
    name: str, observed: Observations, step: int, first: int, told: State, was_stopping: set[str]
) -> Cell:
    now, before = _doing(name, observed, step, told.stopping), _doing(name, observed, step - 1, was_stopping)
    has_ended = name in told.ended
    if name in observed[step].preempted:
        return Cell(now[0], f"preempted, {now[1]}") if now[0] else Cell("evicted", "preempted")
    if now == before and step > first:
        return Cell(now[0], starts=False)
    if now[0] == "waiting" and before[0] == "running" and not has_ended:
        return Cell("waiting", "evicted, waits")
    if now[0] or not before[0]:
        return Cell(*now)
    if has_ended:
        return Cell("ended", "ended")
    if name in told.stopping:
        return Cell("ended", "cancelled")
    return Cell("evicted", "evicted" if before[0] == "running" else "dropped")

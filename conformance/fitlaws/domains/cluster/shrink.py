"""Simpler versions of a case of nodes and tasks.

Amounts matter by how they relate, so most moves change several at once: dividing them all, or taking the
same off a capacity and a holding.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from itertools import combinations
from math import gcd, lcm
from typing import Any

from fitlaws.core.wire import Case, Number, exact, plain
from fitlaws.domains.cluster.options import IDS, KINDS
from fitlaws.domains.cluster.survey import Survey

_NODE_EXTRAS = ("labels", "availability", "reserved", "max_tasks", "unhealthy")


class Drafts:
    """Collects edited copies of a case."""

    def __init__(self, case: Case) -> None:
        self._case = case
        self._made: list[Case] = []

    @contextmanager
    def edit(self) -> Iterator[Survey]:
        copy = plain(self._case)
        survey = Survey(copy)
        _forget_reservations(survey)
        yield survey
        self._made.append(copy)

    def take(self) -> list[Case]:
        made, self._made = self._made, []
        return made


def _forget_reservations(survey: Survey) -> None:
    """Where a task has an assignment, that is what gets edited; reading the case derives the reservation."""
    for task in survey.tasks:
        if task.get("assignment"):
            del task["reservation"]


def without_some(values: list[Any]) -> Iterator[list[Any]]:
    """The list with ever smaller runs cut out, later ones first."""
    size = len(values) // 2 or 1
    while size:
        for start in reversed(range(0, len(values), size)):
            yield values[:start] + values[start + size :]
        size //= 2


def take_from_supplies(case: Case, request: dict[str, Any]) -> Case:
    """The case with every node smaller by a request, for when the task that made it is removed."""
    copy: Case = plain(case)
    for supply in Survey(copy).supplies:
        for kind in supply.keys() & request.keys():
            have, amount = supply[kind], request[kind]
            if not isinstance(have, list):
                supply[kind] = have if isinstance(amount, list) else exact(have - amount)
            elif isinstance(amount, list):
                supply[kind] = [each for each in have if each not in amount]
            else:
                supply[kind] = have[int(amount) :]
    return copy


def shrinks(case: Case, bold: bool, leap: bool = False, folds: Iterable[list[Any]] = ()) -> Iterator[Case]:
    """With `leap`, amounts may fall in leaps even where the shrink is not bold."""
    survey, drafts = Survey(case), Drafts(case)
    moves = [_drop_kinds, _drop_extras, _drop_pieces, _drop_ids, _rename]
    for move in moves + [_recast] * bold:
        if move is _drop_pieces:
            yield from ({"op": "history", "events": events} for events in folds)
        move(survey, drafts)
        yield from drafts.take()
    for kind in survey.kinds:
        numbers = survey.numbers(kind)
        for smaller in _smaller(numbers, bold or leap) if numbers else ():
            if smaller != numbers:
                _set_numbers(drafts, kind, smaller)
                yield from drafts.take()


def _drop_kinds(survey: Survey, drafts: Drafts) -> None:
    for kind in survey.kinds:
        with drafts.edit() as copy:
            for resources in copy.maps:
                resources.pop(kind, None)
    for index, resources in enumerate(survey.maps):
        for kind in resources:
            with drafts.edit() as copy:
                del copy.maps[index][kind]


def _drop_extras(survey: Survey, drafts: Drafts) -> None:
    for key in (*_NODE_EXTRAS, "constraints"):
        if any(key in holder for holder in survey.nodes + survey.tasks):
            with drafts.edit() as copy:
                for holder in copy.nodes + copy.tasks:
                    holder.pop(key, None)
    if any(node.get("max_tasks", 1) > 1 for node in survey.nodes):
        for gone in [None, *(at for at, task in enumerate(survey.tasks) if "state" in task)]:
            with drafts.edit() as copy:
                for node in copy.nodes:
                    if node.get("max_tasks", 1) > 1:
                        node["max_tasks"] -= 1
                if gone is not None:
                    del copy.tasks[gone]
    for label in {label: None for node in survey.nodes for label in node.get("labels", ())}:
        with drafts.edit() as copy:
            for node in copy.nodes:
                node.get("labels", {}).pop(label, None)
    _drop_each(survey, drafts, "constraints")


def _drop_each(survey: Survey, drafts: Drafts, key: str) -> None:
    for index, task in enumerate(survey.tasks):
        for position in range(len(task.get(key, ()))):
            with drafts.edit() as copy:
                del copy.tasks[index][key][position]


def _drop_pieces(survey: Survey, drafts: Drafts) -> None:
    _drop_each(survey, drafts, "parts")
    for index, task in enumerate(survey.tasks):
        if task.get("state", "running") != "running":
            for state in ("running", "finished"):
                with drafts.edit() as copy:
                    copy.tasks[index]["state"] = state


def _drop_ids(survey: Survey, drafts: Drafts) -> None:
    for kind in survey.kinds:
        for each in survey.ids(kind):
            having = [
                at for at, it in enumerate(survey.maps) if type(it.get(kind)) is list and each in it[kind]
            ]
            for places in [having, *([at] for at in having if len(having) > 1)]:
                with drafts.edit() as copy:
                    for at in places:
                        copy.maps[at][kind].remove(each)
            # With the device goes one of the count that a task asks for.
            for at, request in enumerate(survey.requests):
                if type(request.get(kind)) is int and request[kind] > 1:
                    with drafts.edit() as copy:
                        copy.requests[at][kind] -= 1
                        for place in having:
                            copy.maps[place][kind].remove(each)
    for at, resources in enumerate(survey.maps):
        for kind, amount in resources.items():
            if amount == []:
                with drafts.edit() as copy:
                    copy.maps[at][kind].append(_fresh_id(survey, kind))


def _fresh_id(survey: Survey, kind: str) -> str:
    return next((each for each in IDS if each not in survey.ids(kind)), "fresh")


def _rename(survey: Survey, drafts: Drafts) -> None:
    for kind in survey.kinds:
        for name in [name for name in KINDS if name not in survey.kinds][:2]:
            with drafts.edit() as copy:
                for resources in copy.maps:
                    renamed = {name if key == kind else key: it for key, it in resources.items()}
                    resources.clear()
                    resources.update(renamed)
        ids = survey.ids(kind)
        if 0 < len(ids) <= len(IDS):
            names = dict(zip(ids, IDS, strict=False))
            with drafts.edit() as copy:
                for resources in copy.maps:
                    if isinstance(resources.get(kind), list):
                        resources[kind] = [names[each] for each in resources[kind]]


def _recast(survey: Survey, drafts: Drafts) -> None:
    """Leaps from an unusual form of a case to the usual one: counts for ids, and some for none."""
    for kind in survey.kinds:
        if survey.is_named(kind):
            with drafts.edit() as copy:
                for resources in copy.maps:
                    if isinstance(resources.get(kind), list):
                        resources[kind] = len(resources[kind])
            with drafts.edit() as copy:
                for supply in copy.supplies:
                    if not isinstance(supply.get(kind, []), list):
                        supply[kind] = [_fresh_id(survey, kind)]
        if all(supply.get(kind) for supply in survey.supplies):
            continue
        for more in (0, 1):
            with drafts.edit() as copy:
                for supply in copy.supplies:
                    supply[kind] = supply.get(kind) or ([_fresh_id(survey, kind)] if survey.ids(kind) else 1)
                for request in copy.requests:
                    if kind in request and not isinstance(request[kind], list):
                        request[kind] += more


def _set_numbers(drafts: Drafts, kind: str, numbers: list[Number]) -> None:
    with drafts.edit() as copy:
        holders = [it for it in copy.maps if kind in it and type(it[kind]) is not list]
        for resources, number in zip(holders, numbers, strict=True):
            resources[kind] = exact(number)


def _smaller(numbers: list[Number], bold: bool) -> Iterator[list[Number]]:
    """Simpler amounts for one kind. None becomes zero, which is a case of its own and not a simple one."""

    def each(
        change: Callable[[Number], Number], only: Callable[[int], bool] = lambda at: True
    ) -> list[Number]:
        return [change(it) or 1 if it and only(at) else it for at, it in enumerate(numbers)]

    values = sorted(set(numbers) - {0})
    if 0 in numbers:
        yield [number or 1 for number in numbers]
        yield [number + 1 for number in numbers]
    if not values:
        return
    unit = lcm(*(value.denominator for value in values))
    common = gcd(*(int(value * unit) for value in values))
    yield each(lambda it: it * unit // common)
    if bold:
        yield each(lambda it: values.index(it) + 1)
    if unit > 1:
        for places in (0, 1, 2):
            yield each(lambda it: round(Fraction(it), places))  # noqa: B023
    top = int(values[-1]).bit_length()
    for shift in (top - 3, top // 2, 4, 1) if bold else (4, 1):
        if 0 < shift < top:
            yield each(lambda it: int(it) >> shift)  # noqa: B023

    places_ = [at for at, number in enumerate(numbers) if number]
    groups = [tuple(places_), *(tuple(at for at in places_ if numbers[at] == value) for value in values)]
    groups += [*combinations(places_[:8], 2), *((at,) for at in places_)]
    for group in dict.fromkeys(groups):
        least = min(numbers[at] for at in group)
        for cut in _cuts(least, leap=bold or len(group) > 1):
            yield each(lambda it: it - cut, group.__contains__)  # noqa: B023


def _cuts(number: Number, leap: bool) -> list[Number]:
    """What to take off a number, most first, leaving more than zero."""
    if number.denominator > 1:
        tenth = Fraction(1, 10)
        cuts: list[Number] = [number - 1, number - tenth, number - round(Fraction(number), 1), tenth]
    else:
        whole = int(number)
        below_top_bit = whole - (1 << whole.bit_length() - 1)
        cuts = [whole - 1] if leap else []
        cuts += [whole - whole // 16, whole // 2, below_top_bit, below_top_bit - 1]
        cuts += [1] if whole <= 256 else [whole % 16]
    return [cut for cut in dict.fromkeys(cuts) if 0 < cut < number]

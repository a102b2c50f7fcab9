"""Simpler versions of a case of nodes and tasks.

Amounts matter by how they relate, so most moves change several at once: dividing them all, or taking the
same off a capacity and a holding.
"""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from itertools import combinations
from math import gcd, lcm

from attrs import NOTHING, evolve, fields

from fitlaws.core.wire import Number, exact
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.arithmetic import LISTED, ids_in, size
from fitlaws.domains.cluster.cases import ClusterCase, Enforce
from fitlaws.domains.cluster.contents import Contents, Maps
from fitlaws.domains.cluster.options import IDS, USUAL_KINDS
from fitlaws.domains.cluster.variants import with_kinds
from fitlaws_models import Node
from fitlaws_models.resources import Amount, Resources

_PLAIN_NODE = Node("", {})
_SMALL = 256
"""An amount up to this is lowered one by one."""


def take_from_supplies(case: ClusterCase, request: Resources) -> ClusterCase:
    """The case with every node smaller by a request, for when the task that made it is removed."""
    found = Contents(case)
    maps = found.copy_maps()
    for supply in maps[: len(found.supplies)]:
        for kind in supply.keys() & request.keys():
            have, amount = supply[kind], request[kind]
            if not isinstance(have, LISTED):
                supply[kind] = have if isinstance(amount, LISTED) else exact(have - amount)
            elif isinstance(amount, LISTED):
                supply[kind] = [each for each in have if each not in amount]
            else:
                supply[kind] = have[int(amount) :]
    return found.with_maps(maps)


def shrinks(case: ClusterCase, bold: bool, leap: bool = False) -> Iterator[ClusterCase]:
    """With `leap`, amounts may fall in leaps even where the shrink is not bold."""
    found = Contents(case)
    for move in [
        _drop_kinds,
        _drop_extras,
        _drop_features,
        *hooks.shrinks,
        _plain_states,
        _drop_ids,
        _rename,
        *[_recast] * bold,
    ]:
        yield from move(found)
    for kind, numbers in found.numbers.items():
        for smaller in _smaller(numbers, bold or leap) if numbers else ():
            if smaller != numbers:
                yield _with_numbers(found, kind, map(exact, smaller))
    for kind, numbers in found.numbers.items() if bold else ():
        for tighter in _tighter(numbers):
            yield _with_numbers(found, kind, map(exact, tighter))


def _changed(found: Contents, kind: str, change: Callable[[Amount], Amount]) -> ClusterCase:
    return found.with_maps([{**it, kind: change(it[kind])} if kind in it else it for it in found.maps])


def _with_numbers(found: Contents, kind: str, new: Iterator[Number]) -> ClusterCase:
    return _changed(found, kind, lambda old: old if isinstance(old, LISTED) else next(new))


def _with_ids(found: Contents, kind: str, new: dict[str, str]) -> ClusterCase:
    return _changed(found, kind, lambda old: [new[it] for it in old] if isinstance(old, LISTED) else old)


def _without(resources: Resources, kind: str) -> Resources:
    return {other: amount for other, amount in resources.items() if other != kind}


def _drop_kinds(found: Contents) -> Iterator[ClusterCase]:
    for kind in found.kinds:
        yield found.with_maps(_without(it, kind) for it in found.maps)
    for at, resources in enumerate(found.maps):
        for kind in resources:
            yield found.with_maps([*found.maps[:at], _without(resources, kind), *found.maps[at + 1 :]])


def _drop_extras(found: Contents) -> Iterator[ClusterCase]:
    for name in [it.name for it in fields(Node) if it.default is not NOTHING]:
        default = getattr(_PLAIN_NODE, name)
        if any(getattr(node, name) != default for node in found.nodes):
            yield found.with_pieces([evolve(node, **{name: default}) for node in found.nodes])
    if any(task.constraints for task in found.tasks):
        yield found.with_pieces(tasks=[evolve(task, constraints=()) for task in found.tasks])


def _drop_features(found: Contents) -> Iterator[ClusterCase]:
    return filter(None, (hook(found) for hook in hooks.without_feature))


def _plain_states(found: Contents) -> Iterator[ClusterCase]:
    for task in found.tasks if isinstance(found.case, Enforce) else ():
        if task.state != "running":
            yield found.with_task(task, evolve(task, state="running"))
            yield found.with_task(task, evolve(task, state="finished"))


def _drop_ids(found: Contents) -> Iterator[ClusterCase]:
    def without(kind: str, gone: str, places: Iterable[int]) -> Maps:
        maps = found.copy_maps()
        for at in places:
            maps[at][kind] = [each for each in ids_in(maps[at], kind) if each != gone]
        return maps

    for kind in found.kinds:
        for each in found.ids.get(kind, ()):
            having = [at for at, it in enumerate(found.maps) if each in ids_in(it, kind)]
            for places in [having, *([at] for at in having if len(having) > 1)]:
                yield found.with_maps(without(kind, each, places))
            # With the device goes one of the count that a task asks for.
            for at, request in enumerate(found.requests, len(found.supplies)):
                if type(count := request.get(kind)) is int and count > 1:
                    (maps := without(kind, each, having))[at][kind] = count - 1
                    yield found.with_maps(maps)
    for at, resources in enumerate(found.maps):
        for kind in [kind for kind, amount in resources.items() if amount == []]:
            (maps := found.copy_maps())[at][kind] = _fresh_id(found, kind)
            yield found.with_maps(maps)


def _fresh_id(found: Contents, kind: str) -> list[str]:
    return [next((each for each in IDS if each not in found.ids[kind]), "fresh")]


def _rename(found: Contents) -> Iterator[ClusterCase]:
    for kind in found.kinds:
        yield from (
            with_kinds(found, {kind: it}) for it in [it for it in USUAL_KINDS if it not in found.kinds][:2]
        )
        if 0 < len(ids := found.ids.get(kind, ())) <= len(IDS):
            yield _with_ids(found, kind, dict(zip(ids, IDS, strict=False)))


def _recast(found: Contents) -> Iterator[ClusterCase]:
    """Leaps from an unusual form of a case to the usual one: counts for ids, and some for none."""
    supplies, requests = len(found.supplies), len(found.requests)
    for kind in found.kinds:
        if kind in found.ids:
            yield _changed(found, kind, size)
            maps = found.copy_maps()
            for supply in maps[:supplies]:
                if not isinstance(supply.get(kind, []), LISTED):
                    supply[kind] = _fresh_id(found, kind)
            yield found.with_maps(maps)
        for more in () if all(supply.get(kind) for supply in found.supplies) else (0, 1):
            maps = found.copy_maps()
            for supply in maps[:supplies]:
                supply[kind] = supply.get(kind) or (_fresh_id(found, kind) if found.ids.get(kind) else 1)
            for request in maps[supplies : supplies + requests]:
                if not isinstance(count := request.get(kind, []), LISTED):
                    request[kind] = count + more
            yield found.with_maps(maps)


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


def _tighter(numbers: list[Number]) -> Iterator[list[Number]]:
    """Lowers one large amount until it, or all the others together, just reach or pass one that stays."""
    large = [(at, number) for at, number in enumerate(numbers) if number > _SMALL][:4]
    for bound in dict.fromkeys(number for _, number in large):
        rest = sum(numbers) - bound
        for at, number in large:
            for excess in dict.fromkeys([number - bound, rest - bound]):
                for cut in (excess, excess - 1):
                    if 0 < cut < number:
                        yield [*numbers[:at], number - cut, *numbers[at + 1 :]]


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
        cuts += [1] if whole <= _SMALL else [whole % 16]
    return [cut for cut in dict.fromkeys(cuts) if 0 < cut < number]

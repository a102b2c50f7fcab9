"""Cases that differ from a given one in names or scale alone, and the details that this can bring out."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import product
from math import ceil, floor

from attrs import evolve

from fitlaws.core.dialect import Dialect
from fitlaws.core.wire import exact, is_ordinary
from fitlaws.domains.cluster.arithmetic import LISTED
from fitlaws.domains.cluster.cases import ClusterCase, Enforce, History
from fitlaws.domains.cluster.choices import DEVICE_KINDS, KINDS
from fitlaws.domains.cluster.contents import BUILTIN_KINDS, Contents, contents, with_subject
from fitlaws.domains.cluster.options import USUAL_KINDS
from fitlaws_models.resources import Amount

_MANY_TASKS = 6
_MACHINES = (5, 128, 2**32, 2**36, 6 * 2**40)


def details(case: ClusterCase) -> frozenset[str]:
    """Systems often have one code path for cpu, one for memory, and one for every other kind."""
    found = contents(case)
    kinds = {kind if kind in BUILTIN_KINDS else "other-kind" for kind in found.kinds}
    return frozenset(kinds | {"many-tasks"} if len(found.tasks) >= _MANY_TASKS else kinds)


def with_kinds(found: Contents, names: Mapping[str, str]) -> ClusterCase:
    return found.with_maps({names.get(kind, kind): it for kind, it in each.items()} for each in found.maps)


def swaps(case: ClusterCase) -> Iterator[ClusterCase]:
    """The case with cpu and memory in the place of its other kinds, and the other way round."""
    found = contents(case)
    unused = [kind for kind in BUILTIN_KINDS if kind not in found.kinds]
    others = [kind for kind in found.kinds if kind not in BUILTIN_KINDS]
    if 0 < len(others) <= len(unused) and found.ids.keys().isdisjoint(others):
        for order in dict.fromkeys([tuple(unused), tuple(unused[::-1])]):
            yield with_kinds(found, dict(zip(others, order, strict=False)))
    spare = [kind for kind in USUAL_KINDS if kind not in found.kinds][-1:]
    for kind in found.kinds:
        if kind in BUILTIN_KINDS:
            yield from (with_kinds(found, {kind: name}) for name in [*unused, *spare])


def renamed(case: ClusterCase, number: int, dialect: Dialect) -> ClusterCase:
    """The same case under other names, which sort as the old ones did but hash differently.

    Cpu and memory can have no other names, so for an odd `number` they change places.
    """
    prefix, found = f"r{number}", contents(case)
    fixed = (*BUILTIN_KINDS, *dialect[DEVICE_KINDS], *dialect[KINDS])
    names = {kind: kind if kind in fixed else prefix + kind for kind in found.kinds}
    if number % 2 and set(BUILTIN_KINDS) <= names.keys() and not dialect[KINDS]:
        names |= dict(zip(BUILTIN_KINDS, BUILTIN_KINDS[::-1], strict=True))

    def amount(old: Amount) -> Amount:
        return (
            [each if each.isdecimal() else prefix + each for each in old] if isinstance(old, LISTED) else old
        )

    copy = found.with_maps({names[kind]: amount(it) for kind, it in each.items()} for each in found.maps)
    if isinstance(copy, History):
        return History(tuple(with_subject(it, lambda _, name: prefix + name) for it in copy.events))
    if isinstance(copy, Enforce):
        tasks = tuple(evolve(task, id=prefix + task.id) for task in copy.tasks)
        return Enforce(evolve(copy.node, id=prefix + copy.node.id), tasks)
    return copy


def extreme(case: ClusterCase) -> bool:
    return not all(is_ordinary(it) for numbers in contents(case).numbers.values() for it in numbers)


def restated(case: ClusterCase) -> Iterator[ClusterCase]:
    """Each extreme kind is scaled to a machine of today, or has its decimal point moved."""
    found = contents(case)
    most = {kind: max(it) for kind, it in found.numbers.items() if not all(map(is_ordinary, it))}
    factors = [{kind: Fraction(top) / it for kind, it in most.items()} for top in _MACHINES]
    factors += [dict.fromkeys(most, Fraction(10**places)) for places in range(1, 18)]
    for factor, step, rounded in product(factors, (Fraction(1), Fraction(1, 10)), (floor, ceil)):
        yield found.with_maps(
            {
                kind: exact(step * rounded(it * factor[kind] / step))
                if kind in factor and not isinstance(it, LISTED)
                else it
                for kind, it in each.items()
            }
            for each in found.maps
        )

"""Cases that differ from a given one in names alone, and the details that such a difference can bring out."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from fitlaws.core.dialect import Dialect
from fitlaws.core.wire import Case, plain
from fitlaws.domains.cluster.options import BUILTIN_KINDS, KINDS
from fitlaws.domains.cluster.survey import Survey

_MANY_TASKS = 6


def details(case: Case) -> frozenset[str]:
    """Systems often have one code path for cpu, one for memory, and one for every other kind."""
    survey = Survey(case)
    found = {kind if kind in BUILTIN_KINDS else "other-kind" for kind in survey.kinds}
    return frozenset(found | {"many-tasks"} if len(survey.tasks) >= _MANY_TASKS else found)


def _with_kinds(case: Case, names: Mapping[str, str]) -> Case:
    copy: Case = plain(case)
    survey = Survey(copy)
    maps = [*survey.maps, *(task["reservation"] for task in survey.tasks if task.get("assignment"))]
    for resources in maps:
        renamed = {names.get(kind, kind): amount for kind, amount in resources.items()}
        resources.clear()
        resources.update(renamed)
    return copy


def swaps(case: Case) -> Iterator[Case]:
    """The case with cpu and memory in the place of its other kinds, and the other way round."""
    survey = Survey(case)
    unused = [kind for kind in BUILTIN_KINDS if kind not in survey.kinds]
    others = [kind for kind in survey.kinds if kind not in BUILTIN_KINDS]
    if 0 < len(others) <= len(unused) and not any(map(survey.is_named, others)):
        for order in dict.fromkeys([tuple(unused), tuple(unused[::-1])]):
            yield _with_kinds(case, dict(zip(others, order, strict=False)))
    spare = [kind for kind in KINDS if kind not in survey.kinds][-1:]
    for kind in survey.kinds:
        if kind in BUILTIN_KINDS:
            yield from (_with_kinds(case, {kind: name}) for name in [*unused, *spare])


def renamed(case: Case, number: int, dialect: Dialect) -> Case:
    """The same case under other names, which sort as the old ones did but hash differently.

    Cpu and memory can have no other names, so for an odd `number` they change places.
    """
    prefix = f"r{number}"
    kinds = Survey(case).kinds
    names = {kind: prefix + kind for kind in kinds if kind not in (*BUILTIN_KINDS, *dialect.device_kinds)}
    if number % 2 and set(BUILTIN_KINDS) <= set(kinds):
        names |= dict(zip(BUILTIN_KINDS, BUILTIN_KINDS[::-1], strict=True))
    copy = _with_kinds(case, names)
    survey = Survey(copy)
    for resources in survey.maps:
        for kind, amount in resources.items():
            if isinstance(amount, list):
                resources[kind] = [each if each.isdecimal() else prefix + each for each in amount]
    for thing in survey.nodes + survey.tasks:
        thing["id"] = prefix + thing["id"]
    for event in copy.get("events", ()):
        event.update({key: prefix + event[key] for key in ("node", "task") if type(event.get(key)) is str})
    return copy

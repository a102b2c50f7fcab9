"""Declared kinds: a system that has only these is sent no other, nor an amount beyond their limits."""

from attrs import evolve

from fitlaws.core.dialect import MAX_AMOUNT, Dialect
from fitlaws.core.wire import decimal_places, show_number
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.arithmetic import LISTED, demand, size
from fitlaws.domains.cluster.choices import DEVICE_KINDS, FRACTIONS, KINDS, MAX_DEVICES, NAMED
from fitlaws.domains.cluster.contents import Contents
from fitlaws.domains.cluster.declared_kind import DeclaredKind
from fitlaws.errors import Invalid


@hooks.validates_dialect
def _complete(dialect: Dialect, op: str) -> None:
    """Fills in what each kind leaves to the dialect, and what the kinds imply for the dialect."""
    kinds = {name: _completed(f"dialect.kinds.{name}", it, dialect) for name, it in dialect[KINDS].items()}
    if named := tuple(name for name, kind in kinds.items() if kind.named):
        if not dialect[NAMED]:
            raise Invalid(f"dialect.kinds.{named[0]}.named", "contradicts `named: false`")
        if (dialect[MAX_DEVICES] or len(named)) < len(named):
            raise Invalid("dialect.max_devices", "leaves no device for some of the named kinds")
    if kinds:
        if dialect[DEVICE_KINDS] and set(dialect[DEVICE_KINDS]) != set(named):
            raise Invalid("dialect.device_kinds", "must be the named ones among `kinds`, or be left out")
        places = max(kind.fractions or 0 for kind in kinds.values())
        dialect.update({KINDS: kinds, NAMED: bool(named), DEVICE_KINDS: named, FRACTIONS: places})


def _completed(place: str, kind: DeclaredKind, dialect: Dialect) -> DeclaredKind:
    if kind.named and (kind.fractions or kind.min > 1):
        raise Invalid(place, "is counted in devices, so it can have neither `fractions` nor a `min` above 1")
    places = 0 if kind.named else dialect[FRACTIONS] if kind.fractions is None else kind.fractions
    if mistake := FRACTIONS.mistake(places):
        raise Invalid(f"{place}.fractions", mistake)
    most = min(dialect[MAX_AMOUNT], dialect[MAX_AMOUNT] if kind.max is None else kind.max)
    for key, bound in (("min", kind.min), ("max", most)):
        if decimal_places(bound) > places:
            raise Invalid(f"{place}.{key}", f"has more decimal places than the kind's `fractions`, {places}")
    if not most or kind.min > most:
        raise Invalid(place, "needs a `max` above 0, and no less than its `min`")
    return evolve(kind, fractions=places, max=most)


@hooks.outside
def _undeclared(found: Contents, dialect: Dialect) -> str | None:
    if not (kinds := dialect[KINDS]):
        return None
    if name := next((it for it in found.kinds if it not in kinds), None):
        return f"the kind {name!r}"
    whole = [demand(task) for task in found.tasks] if found.events else found.requests
    for name, kind in kinds.items():
        if kind.required and not all(name in it for it in (*found.supplies, *whole)):
            return f"a node or a task without {name}"
        amounts = [it[name] for it in found.maps[: len(found.maps) - len(found.bounds)] if name in it]
        # A task that waits, or is being submitted, asks for a count of devices.
        given = [it.assignment for it in found.tasks] if found.tasks else found.requests
        typed = [it[name] for it in (*found.supplies, *given) if name in it] if kind.named else amounts
        if any(
            isinstance(amount, LISTED) != kind.named for amount in typed if amount != 0 or not found.tasks
        ):
            return f"{name} as {'a number' if kind.named else 'ids'}"
        for count in map(size, [*amounts, *(it[name] for it in whole if name in it)]):
            if 0 < count < 1 and name in found.shared:
                continue
            if not kind.min <= count <= (kind.max or 0) or decimal_places(count) > (kind.fractions or 0):
                return f"{name}={show_number(count)}"
        for count in (it[name] for it in found.bounds if name in it and name not in found.shared):
            if decimal_places(count) > (kind.fractions or 0):
                return f"a quota of {name}={show_number(count)}"
    return None

"""Why a well-formed spec or offer may not be sent under a dialect. Each function yields its reasons."""

from __future__ import annotations

from collections.abc import Iterator

from fitlaws.domains.specs.dialect import SpecDialect
from fitlaws.domains.specs.meaning import is_present
from fitlaws.domains.specs.neutral import Written, amounts, conditions, needs, section, split_unit


def spec_limits(spec: Written, dialect: SpecDialect) -> Iterator[str]:
    if "groups" in spec and dialect.groups == "unsupported":
        yield "specs have no groups"
    for name, need in needs(spec):
        if name not in dialect.kinds:
            yield f"there is no kind {name!r}"
            continue
        if isinstance(need, dict) and not dialect.ranges:
            yield "needs are not ranges"
        for _, unit in map(split_unit, amounts(need)):
            if unit is not None and unit not in dialect.kinds[name].units:
                yield f"{name} has no unit {unit!r}"
    for name, condition in conditions(spec):
        if name not in dialect.attributes:
            yield f"there is no attribute {name!r}"
            continue
        attribute = dialect.attributes[name]
        lists = condition if isinstance(condition, dict) else {}
        yield from (f"{name} has no form {form!r}" for form in lists if form not in attribute.forms)
        values = [condition] if isinstance(condition, str) else next(iter(lists.values()), [])
        yield from (f"{name} has no value {value!r}" for value in values if value not in attribute.values)
    for name, value in section(spec, "options").items():
        if name not in dialect.options or (value is not None and value not in dialect.options[name]):
            yield f"there is no option {name!r} with that value"


def offer_limits(offer: Written, dialect: SpecDialect) -> Iterator[str]:
    has = offer["resources"]
    if "shares" in offer and not dialect.routes_of("share"):
        yield "offers have no shares"
    yield from (f"there is no kind {name!r}" for name in has if name not in dialect.kinds)
    for name, kind in dialect.kinds.items():
        amount = has.get(name, 0)
        shares = offer.get("shares", 1) if kind.divided else 1
        if not is_present(kind, has):
            if name in has:
                yield f"an offer without {kind.of} has no {name}"
        elif not kind.least * shares <= amount <= kind.most or amount % (kind.step * shares):
            yield f"no offer has that amount of {name}"
    given = offer["attributes"]
    yield from (f"there is no attribute {name!r}" for name in given if name not in dialect.attributes)
    for name, attribute in dialect.attributes.items():
        if not is_present(attribute, has):
            if name in given:
                yield f"an offer without {attribute.of} has no {name}"
        elif given.get(name) not in attribute.values and (name in given or not attribute.optional):
            yield f"an offer's {name} is one of {', '.join(attribute.values)}"

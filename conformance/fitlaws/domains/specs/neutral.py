"""The shapes of specs, offers and demands, and ways to walk them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import Literal, TypeAlias, get_args

from fitlaws.core import shape
from fitlaws.core.wire import Data, Number, read_number
from fitlaws.errors import Invalid

Written: TypeAlias = Data
"""A spec, one of its groups, an offer or a demand, as it is on the wire."""
Single: TypeAlias = Number | str | None
"""An amount as it is written: a number, or text such as `2GB` and `nan`."""
Need: TypeAlias = Single | dict[str, Single]
Condition: TypeAlias = str | dict[str, list[str]] | None

Step: TypeAlias = Literal["parse", "normalise", "validate", "dump", "load", "demand", "explain"]
STEPS: tuple[Step, ...] = get_args(Step)
NON_FINITE = ("inf", "-inf", "nan")
SECTIONS = ("resources", "attributes")
WITH_UNIT = re.compile(r"(-?[0-9]{1,40}(?:\.[0-9]{1,40})?)([A-Za-z]+)")


def section(part: Written, name: str) -> Data:
    """A map that may be missing or null."""
    return part.get(name) or {}


def parts(spec: Written) -> list[Written]:
    return [spec, *(spec.get("groups") or ())]


def demanding(spec: Written) -> list[Written]:
    """The parts that each make a demand."""
    return spec.get("groups") or [spec]


def amounts(need: Need) -> list[Number | str]:
    """The amounts written in a need."""
    written = need.values() if isinstance(need, dict) else [need]
    return [amount for amount in written if amount is not None]


def needs(spec: Written) -> Iterator[tuple[str, Need]]:
    for part in parts(spec):
        yield from section(part, "resources").items()


def conditions(spec: Written) -> Iterator[tuple[str, Condition]]:
    for part in parts(spec):
        yield from section(part, "attributes").items()


def split_unit(amount: Single) -> tuple[Number | None, str | None]:
    """The number in an amount, or None if it is not finite, and its unit if it has one."""
    if not isinstance(amount, str):
        return amount, None
    if found := WITH_UNIT.fullmatch(amount):
        return read_number(found[1]), found[2]
    return None, None


def read_spec(value: object, place: str) -> Written:
    spec = shape.record(value, place, optional=[*SECTIONS, "options", "groups"])
    _read_sections(spec, place)
    if spec.get("options") is not None:
        shape.mapping(spec["options"], f"{place}.options")
    if spec.get("groups") is not None:
        for index, group in enumerate(shape.array(spec["groups"], f"{place}.groups")):
            read_demand(group, f"{place}.groups[{index}]")
    return spec


def read_demand(value: object, place: str) -> Written:
    demand = shape.record(value, place, optional=SECTIONS)
    _read_sections(demand, place)
    return demand


def _read_sections(part: Written, place: str) -> None:
    for name, read in (("resources", read_need), ("attributes", _read_condition)):
        if part.get(name) is not None:
            for key, value in shape.mapping(part[name], f"{place}.{name}").items():
                read(value, f"{place}.{name}.{key}")


def read_need(value: Need, place: str) -> Need:
    if isinstance(value, dict):
        shape.record(value, place, optional=("min", "max"))
    for amount in amounts(value):
        if isinstance(amount, str) and (amount in NON_FINITE or WITH_UNIT.fullmatch(amount)):
            continue
        if isinstance(amount, bool) or not isinstance(amount, (int, Fraction)):
            raise shape.wrong(place, 'a number, a number with a unit, "inf", "-inf" or "nan"', amount)
    return value


def _read_condition(value: object, place: str) -> None:
    if value is None or isinstance(value, str):
        return
    if len(forms := shape.record(value, place, optional=("in", "not_in"))) != 1:
        raise Invalid(place, "expected either 'in' or 'not_in'")
    for form, values in forms.items():
        shape.texts(values, f"{place}.{form}")


def read_offer(value: object, place: str) -> Written:
    offer: Written = {"attributes": {}} | shape.record(value, place, ["resources"], ["attributes", "shares"])
    for kind, amount in shape.mapping(offer["resources"], f"{place}.resources").items():
        shape.number(amount, f"{place}.resources.{kind}")
    for name, text in shape.mapping(offer["attributes"], f"{place}.attributes").items():
        shape.text(text, f"{place}.attributes.{name}")
    if "shares" in offer and shape.whole(offer["shares"], f"{place}.shares", least=2) > 64:
        raise Invalid(f"{place}.shares", "at most 64 shares are supported")
    return offer

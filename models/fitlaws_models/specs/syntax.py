"""From written data to a `Spec`, and back."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from fitlaws_models.specs.values import Condition, InvalidSpec, Range, Request, Rules, Spec


def parse(written: Mapping[str, Any], rules: Rules) -> Spec:
    groups = tuple(_parse_request(group, rules) for group in written.get("groups") or ())
    spec = Spec(_parse_request(written, rules), groups)
    validate(spec, rules)
    return spec


def _parse_request(written: Mapping[str, Any], rules: Rules) -> Request:
    resources = {
        kind: None if need is None else parse_need(need, rules.kinds[kind].units, rules.exact)
        for kind, need in (written.get("resources") or {}).items()
    }
    attributes = {
        name: None if condition is None else _parse_condition(condition)
        for name, condition in (written.get("attributes") or {}).items()
    }
    return Request(resources, attributes)


def parse_need(written: Any, units: Mapping[str, Fraction], exact: bool) -> Range:
    if not isinstance(written, Mapping):
        written = {"min": written, "max": written if exact else None}
    low, high = written.get("min"), written.get("max")
    return Range(_parse_amount(low or 0, units), None if high is None else _parse_amount(high, units))


def _parse_amount(written: Any, units: Mapping[str, Fraction]) -> Fraction:
    text = str(written)
    unit = re.sub(r"^[-+./0-9]*", "", text)
    if unit in units:
        return Fraction(text.removesuffix(unit)) * units[unit]
    try:
        return Fraction(text)
    except ValueError:
        raise InvalidSpec(f"{text} is not a finite amount") from None


def _parse_condition(written: Any) -> Condition:
    if isinstance(written, str):
        written = {"in": [written]}
    [(form, values)] = written.items()
    return Condition(frozenset(values), negated=form == "not_in")


def validate(spec: Spec, rules: Rules) -> None:
    for request in (spec.request, *spec.groups):
        for kind, need in request.resources.items():
            if need is not None:
                _validate_need(kind, need, rules.kinds[kind].step)


def _validate_need(kind: str, need: Range, step: Fraction) -> None:
    if need.min < 0:
        raise InvalidSpec(f"{kind} is negative")
    if need.min not in need:
        raise InvalidSpec(f"the range of {kind} ends before it starts")
    if need.min % step or (need.max is not None and need.max % step):
        raise InvalidSpec(f"{kind} is not a multiple of {step}")


def dump(spec: Spec) -> str:
    groups = [write_request(group) for group in spec.groups]
    return json.dumps({**write_request(spec.request), "groups": groups}, default=str)


def load(stored: str, rules: Rules) -> Spec:
    return parse(json.loads(stored), rules)


def write_request(request: Request) -> dict[str, Any]:
    resources = {
        kind: None if need is None else {"min": need.min, "max": need.max}
        for kind, need in request.resources.items()
    }
    attributes = {
        name: None if condition is None else _write_condition(condition)
        for name, condition in request.attributes.items()
    }
    return {"resources": resources, "attributes": attributes}


def _write_condition(condition: Condition) -> dict[str, list[str]]:
    return {"not_in" if condition.negated else "in": sorted(condition.values)}

"""Whether a machine, or a part of one, will do for a demand."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import TypeVar

from attrs import frozen

from fitlaws_models.specs.values import Condition, Range, Request, Rules

Limit = TypeVar("Limit", Range, Condition)


@frozen
class Offer:
    resources: Mapping[str, Fraction]
    attributes: Mapping[str, str]

    def amount(self, kind: str) -> Fraction:
        return self.resources.get(kind, Fraction(0))


def fits(request: Request, offer: Offer, rules: Rules) -> bool:
    for kind, need in request.resources.items():
        if need is not None and _applies(kind, offer, rules) and offer.amount(kind) not in need:
            return False
    for name, condition in request.attributes.items():
        value = offer.attributes.get(name)
        if condition is not None and _applies(name, offer, rules) and value not in condition:
            return False
    return True


def _applies(name: str, offer: Offer, rules: Rules) -> bool:
    """A machine without GPUs has no vendor to object to. Whether it needs GPUs is up to their count."""
    return name not in rules.describes or offer.amount(rules.describes[name]) > 0


def fits_shares(request: Request, offer: Offer, shares: int, rules: Rules) -> bool:
    """Whether some number of the machine's equal shares will do."""
    portions = (Fraction(taken, shares) for taken in range(1, shares + 1))
    return any(fits(request, _portion(offer, portion, rules), rules) for portion in portions)


def _portion(offer: Offer, portion: Fraction, rules: Rules) -> Offer:
    resources = {
        kind: amount * portion if rules.kinds[kind].divided else amount
        for kind, amount in offer.resources.items()
    }
    return Offer(resources, offer.attributes)


def combine(first: Request, second: Request) -> Request:
    """The request that fits exactly the offers that both fit."""
    return Request(_both(first.resources, second.resources), _both(first.attributes, second.attributes))


def _both(first: Mapping[str, Limit | None], second: Mapping[str, Limit | None]) -> dict[str, Limit | None]:
    both = dict(first)
    for name, limit in second.items():
        other = first.get(name)
        both[name] = limit & other if limit and other else limit or other
    return both

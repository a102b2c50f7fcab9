"""The values of a spec, in which unset, null, zero and the default are four different things.

A kind that is no key of `Request.resources` is unset, and one that maps to None is null. Zero is an amount
like any other. The default is in the `Rules`, and enters a spec only when it is normalised.
"""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction

from attrs import frozen


class InvalidSpec(ValueError):
    """The spec is refused."""


@frozen
class Range:
    """The amounts from `min` to `max`, both included. With no `max`, there is no upper bound."""

    min: Fraction
    max: Fraction | None

    def __contains__(self, amount: Fraction) -> bool:
        return self.min <= amount and (self.max is None or amount <= self.max)

    def __and__(self, other: Range) -> Range:
        limits = [limit for limit in (self.max, other.max) if limit is not None]
        return Range(max(self.min, other.min), min(limits, default=None))


@frozen
class Condition:
    """An attribute is one of `values`, or if `negated`, none of them. A missing one equals nothing."""

    values: frozenset[str]
    negated: bool

    def __contains__(self, value: str | None) -> bool:
        return (value in self.values) != self.negated

    def __and__(self, other: Condition) -> Condition:
        named = self.values | other.values
        if self.negated and other.negated:
            return Condition(named, negated=True)
        return Condition(frozenset(value for value in named if value in self and value in other), False)


@frozen
class Request:
    """What one replica asks of its machine."""

    resources: Mapping[str, Range | None]
    attributes: Mapping[str, Condition | None]


@frozen
class Spec:
    """A request, or groups with requests of their own, which then replace it."""

    request: Request
    groups: tuple[Request, ...]


@frozen
class Kind:
    """What a system knows of one kind of resource."""

    default: Range
    """The need of a request that leaves the kind out."""
    implied: Range
    """The same, for a request that describes the kind, as by naming a GPU's vendor."""
    null: Range
    step: Fraction
    units: Mapping[str, Fraction]
    divided: bool
    """Whether the shares of a machine split it, or each have it all."""


@frozen
class Rules:
    kinds: Mapping[str, Kind]
    describes: Mapping[str, str]
    """The kinds and attributes that say something about another kind: `vendor` describes `gpu`."""
    exact: bool
    """Whether a plain amount is also an upper bound."""
    group_defaults: bool

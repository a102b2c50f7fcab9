"""Faults in reading `kind=value` terms."""

from __future__ import annotations

from fitlaws.core.registry import mutant
from fitlaws_models import TermParser
from fitlaws_models.resources import Amount


@mutant("negative-count-accepted", "a negative count were accepted", "parsing")
class NegativeCountAccepted(TermParser):
    def count(self, value: str) -> int:
        return int(value) if int(value) < 0 else super().count(value)


@mutant("last-id-wins", "each id of a kind replaced the one before", "parsing")
class LastIdWins(TermParser):
    def amount(self, values: list[str]) -> Amount:
        amount = super().amount(values)
        return amount[-1:] if isinstance(amount, list) else amount


@mutant("repeated-id-accepted", "a device could be listed twice", "parsing")
class RepeatedIdAccepted(TermParser):
    def amount(self, values: list[str]) -> Amount:
        return super().amount(values) if any(map(self.is_integer, values)) else values


@mutant("empty-half-accepted", "a kind or an id could be empty", "parsing")
class EmptyHalfAccepted(TermParser):
    def split(self, term: str) -> tuple[str, str]:
        if term.count("=") != 1:
            return super().split(term)
        kind, value = term.split("=")
        return kind.strip(), value.strip()


@mutant("oversized-count-is-an-id", "a number beyond 64 bits were taken for an id", "parsing")
class OversizedCountIsAnId(TermParser):
    def is_integer(self, value: str) -> bool:
        return super().is_integer(value) and -(2**63) <= int(value) < 2**63


@mutant("term-without-value-crashes", "every term were assumed to have an `=`", "parsing")
class TermWithoutValueCrashes(TermParser):
    def split(self, term: str) -> tuple[str, str]:
        if "=" not in term:
            raise IndexError("list index out of range")
        return super().split(term)

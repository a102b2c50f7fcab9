"""A node's resources, read from `kind=value` terms as in Docker's `node-generic-resources`."""

from __future__ import annotations

import re
from collections.abc import Iterable

from fitlaws_models.resources import Amount, Resources


class TermError(ValueError):
    """The terms do not describe resources. Its arguments are the cause and the text at fault."""


class TermParser:
    """One integer makes a discrete kind. Any other values make a named one."""

    def parse_resources(self, terms: Iterable[str]) -> Resources:
        values: dict[str, list[str]] = {}
        for term in terms:
            kind, value = self.split(term)
            values.setdefault(kind, []).append(value)
        return {kind: self.amount(listed) for kind, listed in values.items()}

    def split(self, term: str) -> tuple[str, str]:
        halves = [half.strip() for half in term.split("=")]
        if len(halves) != 2 or not all(halves):
            raise TermError("not of the form kind=value", term)
        return halves[0], halves[1]

    def amount(self, values: list[str]) -> Amount:
        if not any(self.is_integer(value) for value in values):
            if len(set(values)) < len(values):
                raise TermError("an id is listed twice", values)
            return values
        if len(values) > 1:
            raise TermError("a number must be its kind's only value", values)
        return self.count(values[0])

    def is_integer(self, value: str) -> bool:
        return re.fullmatch(r"[+-]?[0-9]+", value) is not None

    def count(self, value: str) -> int:
        if not 0 <= int(value) < 2**63:
            raise TermError("a count must lie between 0 and 2^63-1", value)
        return int(value)

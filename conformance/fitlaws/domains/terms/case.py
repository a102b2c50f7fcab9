"""A case of `parse_resources`, and what its terms say."""

from collections import defaultdict
from typing import TypeAlias

from attrs import frozen

from fitlaws.core.operation import Case

Parsed: TypeAlias = dict[str, int | list[str]]


@frozen
class ParseResources(Case):
    op = "parse_resources"
    terms: list[str]


def integer(value: str) -> int | None:
    digits = value[1:] if value[:1] in ("+", "-") else value
    if not (digits.isascii() and digits.isdigit()):
        return None
    return int(value) if len(digits) < 1000 else 2**64


class Reading:
    """What a list of terms says, and the mistakes in it."""

    def __init__(self, terms: list[str]) -> None:
        self.mistakes: set[str] = set()
        self.resources: Parsed = {}
        self.values: dict[str, list[str]] = defaultdict(list)
        for term in terms:
            kind, _, value = term.partition("=")
            if term.count("=") != 1:
                self.mistakes.add("malformed")
            elif not kind.strip() or not value.strip():
                self.mistakes.add("empty-half")
            else:
                self.values[kind.strip()].append(value.strip())
        for kind, values in self.values.items():
            numbers = [number for number in map(integer, values) if number is not None]
            self.resources[kind] = numbers[0] if numbers else sorted(values)
            found = {
                "negative": any(number < 0 for number in numbers),
                "oversized": any(number.bit_length() > 63 for number in numbers),
                "two-numbers": len(numbers) > 1,
                "mixed": 0 < len(numbers) < len(values),
                "repeated-id": not numbers and len(set(values)) < len(values),
            }
            self.mistakes.update(name for name, made in found.items() if made)

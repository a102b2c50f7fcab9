"""Laws of `parse_resources`."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from fitlaws.core.operation import UNTESTED, Exchange, Failure, Law, LawResult, Violation, no_crash
from fitlaws.domains.cluster.arithmetic import show_resources


def integer(value: str) -> int | None:
    digits = value[1:] if value[:1] in ("+", "-") else value
    if not (digits.isascii() and digits.isdigit()):
        return None
    return int(value) if len(digits) < 1000 else 2**64


class Reading:
    """What a list of terms says, and the mistakes in it."""

    def __init__(self, terms: list[str]) -> None:
        self.mistakes: set[str] = set()
        self.resources: dict[str, Any] = {}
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


def reads_what_is_written(exchange: Exchange) -> LawResult:
    reading: Reading = exchange.facts
    if reading.mistakes:
        return UNTESTED
    if isinstance(exchange.answer, Failure):
        return Violation(
            "refuses", f"refused well-formed terms: {exchange.answer.message}", reading.resources
        )
    read = {kind: sorted(have) if isinstance(have, list) else have for kind, have in exchange.answer.items()}
    if read != reading.resources:
        detail = f"read {show_resources(read)}, but the terms say {show_resources(reading.resources)}"
        return Violation("misreads", detail, reading.resources)
    return None


def refuses_mistakes(exchange: Exchange) -> LawResult:
    reading: Reading = exchange.facts
    if not reading.mistakes:
        return UNTESTED
    if isinstance(exchange.answer, Failure):
        return None
    mistake = min(reading.mistakes)
    return Violation(f"accepts-{mistake}", f"accepted terms with a mistake: {mistake}", "refused")


LAWS = (
    no_crash("parse_resources", "A term without `=` raises no IndexError."),
    Law(
        "parse_resources.reads-what-is-written",
        "Well-formed terms give one number, or one set of ids, for each kind.",
        "gpu=A, gpu=B is gpu=[A,B]; gpu=2 is two.",
        reads_what_is_written,
    ),
    Law(
        "parse_resources.refuses-mistakes",
        "Terms that describe no resources are refused.",
        "gpu=-1 is refused, and so is gpu=2, gpu=A.",
        refuses_mistakes,
    ),
)

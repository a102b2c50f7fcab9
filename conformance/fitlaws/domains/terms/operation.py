"""`parse_resources`: a node's resources from `kind=value` terms."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import cast

from fitlaws.core import shape
from fitlaws.core.dialect import Dialect
from fitlaws.core.operation import Operation
from fitlaws.core.registry import add_operation, compose, trait, traits
from fitlaws.core.source import without_some
from fitlaws.core.wire import show
from fitlaws.domains.terms.case import Parsed, ParseResources, Reading
from fitlaws.domains.terms.generate import generate
from fitlaws.domains.terms.laws import Parsing
from fitlaws.errors import Refused
from fitlaws_models import TermError, TermParser
from fitlaws_models.resources import Amount

trait("negative", "a negative amount")
trait("lookalike", "names that look alike")
traits("empty-half malformed mixed odd-value oversized repeated-id spaces two-numbers")


def _read_answer(case: ParseResources, answer: object, dialect: Dialect) -> Parsed:
    for kind, amount in (parsed := shape.mapping(answer, "result")).items():
        if isinstance(amount, list):
            shape.texts(amount, f"result.{kind}")
        elif type(amount) is not int:
            raise shape.wrong(f"result.{kind}", "a whole number or a list of ids", amount)
    return parsed


def _reference(changes: tuple[type, ...], playing: Dialect | None) -> Callable[[ParseResources], Parsed]:
    parser = compose(TermParser, changes)()

    def answer(case: ParseResources) -> Parsed:
        try:
            return cast("Parsed", parser.parse_resources(case.terms))
        except TermError as error:
            raise Refused(": ".join(map(str, error.args))) from None

    return answer


def _is_plain(value: str) -> bool:
    return (value.isalpha() and len(value) == 1) or (value.isdigit() and value[0] != "0" and len(value) < 4)


def _traits(case: ParseResources) -> frozenset[str]:
    reading = Reading(case.terms)
    flags = {
        "spaces": any(half != half.strip() for term in case.terms for half in term.split("=")),
        "lookalike": len({kind.casefold() for kind in reading.values}) < len(reading.values),
        "odd-value": not reading.mistakes
        and not all(_is_plain(value) for values in reading.values.values() for value in values),
    }
    return frozenset(reading.mistakes | {name for name, present in flags.items() if present})


def _shrinks(case: ParseResources, bold: bool) -> Iterator[ParseResources]:
    terms = case.terms
    for fewer in without_some(terms):
        yield ParseResources(list(fewer))
    for index, term in enumerate(terms):
        kind, equals, value = term.partition("=")
        simpler = [
            f"{kind.strip()}{equals}{value.strip()}",
            *(f"{kind}={it}" for it in ("1", "-1", "A", "B")),
        ]
        for new in simpler:
            yield ParseResources([*terms[:index], new, *terms[index + 1 :]])


add_operation(
    Operation(
        case=ParseResources,
        result=Mapping[str, Amount],
        cases=1000,
        generate=generate,
        read_answer=_read_answer,
        study=Parsing,
        judges_refusals=True,
        reference=_reference,
        traits=_traits,
        extreme=lambda case: not _traits(case).isdisjoint({"negative", "oversized"}),
        shrinks=_shrinks,
        comparable=lambda case, answer: str(
            sorted((kind, sorted(set(it)) if isinstance(it, list) else it) for kind, it in answer.items())
        ),
        describe=lambda case, answer, violation: [f"terms  {show(case.terms)}"],
    )
)

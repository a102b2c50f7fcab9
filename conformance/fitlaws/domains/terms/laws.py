"""Laws of `parse_resources`."""

from __future__ import annotations

from fitlaws.core.dialect import Dialect
from fitlaws.core.exchange import Exchange
from fitlaws.core.law import UNTESTED, Failure, LawResult, Violation
from fitlaws.core.registry import law, no_crash
from fitlaws.domains.cluster.arithmetic import show_resources
from fitlaws.domains.terms.case import Parsed, ParseResources, Reading


class Parsing(Exchange[ParseResources, Parsed | Failure]):
    def __init__(self, case: ParseResources, answer: Parsed | Failure, dialect: Dialect) -> None:
        super().__init__(case, answer, dialect)
        self.reading = Reading(case.terms)


no_crash("parse_resources", "A term without `=` raises no IndexError.")


@law("parse_resources.reads-what-is-written", "gpu=A, gpu=B is gpu=[A,B]; gpu=2 is two.")
def reads_what_is_written(exchange: Parsing) -> LawResult:
    """Well-formed terms give one number, or one set of ids, for each kind."""
    reading = exchange.reading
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


@law("parse_resources.refuses-mistakes", "gpu=-1 is refused, and so is gpu=2, gpu=A.")
def refuses_mistakes(exchange: Parsing) -> LawResult:
    """Terms that describe no resources are refused."""
    reading = exchange.reading
    if not reading.mistakes:
        return UNTESTED
    if isinstance(exchange.answer, Failure):
        return None
    mistake = min(reading.mistakes)
    return Violation(f"accepts-{mistake}", f"accepted terms with a mistake: {mistake}", "refused")

"""Laws of matching a spec against an offer."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from fractions import Fraction
from typing import Any

from fitlaws.core.dialect import Dialect
from fitlaws.core.operation import UNTESTED, Exchange, Failure, FollowUp, Law, LawResult, Violation, no_crash
from fitlaws.core.wire import Case, exact, show
from fitlaws.domains.specs.dialect import SpecDialect, spec_dialect
from fitlaws.domains.specs.meaning import features, is_present, meaning, objection
from fitlaws.domains.specs.neutral import Written
from fitlaws.domains.specs.spellings import spellings


class Match:
    """What the specs of a case mean, and what the main route made of them."""

    def __init__(self, case: Case, answer: Any, dialect: Dialect) -> None:
        self.dialect = spec_dialect(dialect)
        self.specs: list[Written] = case["specs"]
        self.offer: Written = case["offer"]
        self.fits: bool = not isinstance(answer, Failure) and answer[self.dialect.main_route]
        self.wanted = [meaning(spec, self.dialect) for spec in self.specs]
        self.meaningful = all(None not in each.bounds.values() for each in self.wanted)


def _ask(specs: list[Written], offer: Written) -> Generator[Case, Any, dict[str, bool] | None]:
    answer = yield {"op": "match", "specs": specs, "offer": offer}
    return None if isinstance(answer, Failure) else answer


def _verdict(fits: bool) -> str:
    return "fits" if fits else "does not fit"


def accepts_valid(exchange: Exchange) -> LawResult:
    match: Match = exchange.facts
    if not all(features(spec, match.dialect).keys() <= match.dialect.accepts for spec in match.specs):
        return UNTESTED
    if isinstance(exchange.answer, Failure):
        return Violation("refused", f"refused a valid spec: {exchange.answer.message}", "an answer")
    return None


def is_as_written(exchange: Exchange) -> LawResult:
    match: Match = exchange.facts
    if len(match.specs) > 1 or not match.meaningful:
        return UNTESTED
    reason = objection(match.wanted[0], match.offer, match.dialect)
    if match.fits and reason:
        return Violation(reason[0], f"the offer fits, but its {reason[1]}", False)
    if not match.fits and not reason:
        return Violation("turned down", "the offer does not fit, but has all that the spec asks for", True)
    return None


def spellings_agree(exchange: Exchange) -> FollowUp:
    match: Match = exchange.facts
    outcome: LawResult = UNTESTED
    if len(match.specs) > 1 or not match.meaningful:
        return outcome
    for word, spelling in spellings(match.specs[0], match.dialect):
        if (other := (yield from _ask([spelling], match.offer))) is None:
            continue
        outcome = None
        if other[match.dialect.main_route] != match.fits:
            detail = f"the offer {_verdict(match.fits)}, but {_verdict(not match.fits)} {show(spelling)}"
            return Violation(word, detail, "the same answer")
    return outcome


def is_monotone(exchange: Exchange) -> FollowUp:
    match: Match = exchange.facts
    outcome: LawResult = UNTESTED
    routes = [route for route in _routes(match) if exchange.answer[route]]
    if not routes or not match.meaningful:
        return outcome
    for larger in _larger_offers(match):
        if (other := (yield from _ask(match.specs, larger))) is None:
            continue
        outcome = None
        for route in routes:
            if not other[route]:
                return Violation(route, f"the offer fits by {route}, but {show(larger)} does not", "both fit")
    return outcome


def _routes(match: Match) -> list[str]:
    return list(match.dialect.routes) if "shares" in match.offer else match.dialect.routes_of("whole")


def _larger_offers(match: Match) -> Iterator[Written]:
    """With a little more, and with the most there can be, of each kind that has no upper bound."""
    has = match.offer["resources"]
    little, most = dict(has), dict(has)
    for name, kind in match.dialect.kinds.items():
        capped = any(
            bounds and bounds.high is not None for bounds in (each.bounds[name] for each in match.wanted)
        )
        # A first GPU would bring a vendor with it, which is more than more capacity.
        brings_details = not has.get(name) and match.dialect.details(name)
        if not capped and not brings_details and is_present(kind, has):
            step = kind.step * (match.offer.get("shares", 1) if kind.divided else 1)
            most[name] = exact(kind.most // step * step)
            little[name] = min(exact(has.get(name, 0) + step), most[name])
    yield from ({**match.offer, "resources": larger} for larger in (little, most) if larger != has)


def routes_agree(exchange: Exchange) -> LawResult:
    match: Match = exchange.facts
    main, *others = match.dialect.routes_of("whole")
    for route in others:
        if exchange.answer[route] != match.fits:
            detail = f"the offer {_verdict(match.fits)} by {main}, but {_verdict(not match.fits)} by {route}"
            return Violation(route, detail, "the same answer")
    return None


def shares_agree(exchange: Exchange) -> FollowUp:
    match: Match = exchange.facts
    if "shares" not in match.offer:
        return UNTESTED
    shares, main = match.offer["shares"], match.dialect.main_route
    enough = shares if match.fits else None
    for taken in range(1, shares) if enough is None else ():
        portion = _portion(match.offer, Fraction(taken, shares), match.dialect)
        if (other := (yield from _ask(match.specs, portion))) is None:
            return UNTESTED
        if other[main]:
            enough = taken
            break
    for route in match.dialect.routes_of("share"):
        if exchange.answer[route] and enough is None:
            detail = f"the offer fits by {route}, but by {main} no number of its {shares} shares does"
            return Violation(route, detail, False)
        if not exchange.answer[route] and enough is not None:
            detail = f"the offer does not fit by {route}, but by {main} {enough} of its {shares} shares do"
            return Violation(route, detail, True)
    return None


def _portion(offer: Written, portion: Fraction, dialect: SpecDialect) -> Written:
    resources = {
        name: exact(amount * portion) if dialect.kinds[name].divided else amount
        for name, amount in offer["resources"].items()
    }
    return {"resources": resources, "attributes": offer["attributes"]}


def combined_means_both(exchange: Exchange) -> FollowUp:
    match: Match = exchange.facts
    if len(match.specs) == 1 or not match.meaningful:
        return UNTESTED
    alone = []
    for spec, wanted in zip(match.specs, match.wanted, strict=True):
        answer = yield from _ask([spec], match.offer)
        fits = objection(wanted, match.offer, match.dialect) is None
        if answer is None or answer[match.dialect.main_route] != fits:
            return UNTESTED  # Whatever is wrong here needs no second spec.
        alone.append(fits)
    if match.fits and not all(alone):
        return Violation(
            "fits", f"the offer fits the two combined, but not spec {alone.index(False) + 1}", False
        )
    if all(alone) and not match.fits:
        return Violation("does not fit", "the offer fits each spec, but not the two combined", True)
    return None


def _if_answered(
    check: Callable[[Exchange], LawResult | FollowUp],
) -> Callable[[Exchange], LawResult | FollowUp]:
    return lambda exchange: UNTESTED if isinstance(exchange.answer, Failure) else check(exchange)


def _unless(has: Callable[[SpecDialect], object], reason: str) -> Callable[[Dialect], str | None]:
    return lambda dialect: None if has(spec_dialect(dialect)) else reason


LAWS = (
    no_crash("match", "An accepted spec with gpu null is matched, and raises nothing."),
    Law(
        "match.accepts-valid",
        "A spec is matched, not refused, if it has no features but those that the system says it accepts.",
        "cpu 1 against an offer of no CPU is false, and no error.",
        accepts_valid,
    ),
    Law(
        "match.is-as-written",
        "An offer fits exactly when its amounts are within the spec's bounds and its attributes are allowed.",
        "cpu from 2 to 4 fits 4 CPUs, and neither 1 nor 5.",
        _if_answered(is_as_written),
    ),
    Law(
        "match.spellings-agree",
        "Specs that mean the same fit the same offers.",
        "gpu up to 2 fits a machine without GPUs if gpu from 0 to 2 does.",
        _if_answered(spellings_agree),
    ),
    Law(
        "match.is-monotone",
        "An offer that fits still fits with more of any kind that has no upper bound.",
        "If 16 GB will do for at least 8, so will 65,536.",
        _if_answered(is_monotone),
    ),
    Law(
        "match.routes-agree",
        "All of a system's routes to matching a whole machine give the same answer.",
        "A spec that fits a machine on offer fits that machine once it is in the pool.",
        _if_answered(routes_agree),
        _unless(
            lambda dialect: dialect.routes_of("whole")[1:], "the system has one route to a whole machine"
        ),
    ),
    Law(
        "match.shares-agree",
        "A shared machine fits exactly when some number of its shares would fit as a whole machine.",
        "A spec that fits an ARM machine fits that machine split in two.",
        _if_answered(shares_agree),
        _unless(lambda dialect: dialect.routes_of("share"), "the system does not share machines"),
    ),
    Law(
        "match.combined-means-both",
        "Two specs combined fit exactly the offers that each fits.",
        "cpu from 2 and cpu up to 4 make cpu from 2 to 4.",
        _if_answered(combined_means_both),
        _unless(lambda dialect: dialect.combine, "the system does not combine specs"),
    ),
)

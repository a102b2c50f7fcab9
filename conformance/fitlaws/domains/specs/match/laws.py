"""Laws of matching a spec against an offer."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from fractions import Fraction
from functools import wraps
from typing import TypeAlias

from fitlaws.core.dialect import Dialect
from fitlaws.core.exchange import Exchange
from fitlaws.core.law import UNTESTED, Failure, FollowUp, LawResult, Skip, Violation, only_if
from fitlaws.core.operation import Case
from fitlaws.core.registry import law, no_crash
from fitlaws.core.wire import exact, show
from fitlaws.domains.specs.cases import Match
from fitlaws.domains.specs.dialect import SpecDialect, spec_dialect
from fitlaws.domains.specs.meaning import features, is_present, meaning, objection
from fitlaws.domains.specs.neutral import Written
from fitlaws.domains.specs.spellings import spellings

Fits: TypeAlias = dict[str, bool]


class Matched(Exchange[Match, Fits | Failure]):
    """What the specs of a case mean, and what the main route made of them."""

    def __init__(self, case: Match, answer: Fits | Failure, dialect: Dialect) -> None:
        super().__init__(case, answer, dialect)
        self.chosen, self.specs, self.offer = spec_dialect(dialect), case.specs, case.offer
        self.by = {} if isinstance(answer, Failure) else answer
        self.fits = self.by.get(self.chosen.main_route, False)
        self.wanted = [meaning(spec, self.chosen) for spec in self.specs]
        self.meaningful = all(None not in each.bounds.values() for each in self.wanted)


def _ask(specs: list[Written], offer: Written) -> Generator[Case, Fits | Failure, Fits | None]:
    answer = yield Match(specs, offer)
    return None if isinstance(answer, Failure) else answer


def _verdict(fits: bool) -> str:
    return "fits" if fits else "does not fit"


def _routes(match: Matched) -> list[str]:
    return list(match.chosen.routes) if "shares" in match.offer else match.chosen.routes_of("whole")


def _larger_offers(match: Matched) -> Iterator[Written]:
    """With a little more, and with the most there can be, of each kind that has no upper bound."""
    has = match.offer["resources"]
    little, most = dict(has), dict(has)
    for name, kind in match.chosen.kinds.items():
        capped = any(
            bounds and bounds.high is not None for bounds in (each.bounds[name] for each in match.wanted)
        )
        # A first GPU would bring a vendor with it, which is more than more capacity.
        brings_details = not has.get(name) and match.chosen.details(name)
        if not capped and not brings_details and is_present(kind, has):
            step = kind.step * (match.offer.get("shares", 1) if kind.divided else 1)
            most[name] = exact(kind.most // step * step)
            little[name] = min(exact(has.get(name, 0) + step), most[name])
    yield from ({**match.offer, "resources": larger} for larger in (little, most) if larger != has)


def _portion(offer: Written, portion: Fraction, dialect: SpecDialect) -> Written:
    resources = {
        name: exact(amount * portion) if dialect.kinds[name].divided else amount
        for name, amount in offer["resources"].items()
    }
    return {"resources": resources, "attributes": offer["attributes"]}


def _if_answered(
    check: Callable[[Matched], LawResult | FollowUp],
) -> Callable[[Matched], LawResult | FollowUp]:
    return wraps(check)(lambda match: check(match) if match.by else UNTESTED)


def _unless(has: Callable[[SpecDialect], object], reason: str) -> Skip:
    return only_if(lambda dialect: has(spec_dialect(dialect)), reason)


no_crash("match", "An accepted spec with gpu null is matched, and raises nothing.")


@law("match.accepts-valid", "cpu 1 against an offer of no CPU is false, and no error.")
def accepts_valid(match: Matched) -> LawResult:
    """A spec is matched, not refused, if it has no features but those that the system says it accepts."""
    if not all(features(spec, match.chosen).keys() <= set(match.chosen.accepts) for spec in match.specs):
        return UNTESTED
    if isinstance(match.answer, Failure):
        return Violation("refused", f"refused a valid spec: {match.answer.message}", "an answer")
    return None


@law("match.is-as-written", "cpu from 2 to 4 fits 4 CPUs, and neither 1 nor 5.")
@_if_answered
def is_as_written(match: Matched) -> LawResult:
    """An offer fits exactly when its amounts are within the spec's bounds and its attributes are allowed."""
    if len(match.specs) > 1 or not match.meaningful:
        return UNTESTED
    reason = objection(match.wanted[0], match.offer, match.chosen)
    if match.fits and reason:
        return Violation(reason[0], f"the offer fits, but its {reason[1]}", False)
    if not match.fits and not reason:
        return Violation("turned down", "the offer does not fit, but has all that the spec asks for", True)
    return None


@law("match.spellings-agree", "gpu up to 2 fits a machine without GPUs if gpu from 0 to 2 does.")
@_if_answered
def spellings_agree(match: Matched) -> FollowUp:
    """Specs that mean the same fit the same offers."""
    outcome: LawResult = UNTESTED
    if len(match.specs) > 1 or not match.meaningful:
        return outcome
    for word, spelling in spellings(match.specs[0], match.chosen):
        if (other := (yield from _ask([spelling], match.offer))) is None:
            continue
        outcome = None
        if other[match.chosen.main_route] != match.fits:
            detail = f"the offer {_verdict(match.fits)}, but {_verdict(not match.fits)} {show(spelling)}"
            return Violation(word, detail, "the same answer")
    return outcome


@law("match.is-monotone", "If 16 GB will do for at least 8, so will 65,536.")
@_if_answered
def is_monotone(match: Matched) -> FollowUp:
    """An offer that fits still fits with more of any kind that has no upper bound."""
    outcome: LawResult = UNTESTED
    routes = [route for route in _routes(match) if match.by[route]]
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


@law(
    "match.routes-agree",
    "A spec that fits a machine on offer fits that machine once it is in the pool.",
    _unless(lambda dialect: dialect.routes_of("whole")[1:], "the system has one route to a whole machine"),
)
@_if_answered
def routes_agree(match: Matched) -> LawResult:
    """All of a system's routes to matching a whole machine give the same answer."""
    main, *others = match.chosen.routes_of("whole")
    for route in others:
        if match.by[route] != match.fits:
            detail = f"the offer {_verdict(match.fits)} by {main}, but {_verdict(not match.fits)} by {route}"
            return Violation(route, detail, "the same answer")
    return None


@law(
    "match.shares-agree",
    "A spec that fits an ARM machine fits that machine split in two.",
    _unless(lambda dialect: dialect.routes_of("share"), "the system does not share machines"),
)
@_if_answered
def shares_agree(match: Matched) -> FollowUp:
    """A shared machine fits exactly when some number of its shares would fit as a whole machine."""
    if "shares" not in match.offer:
        return UNTESTED
    shares, main = match.offer["shares"], match.chosen.main_route
    enough = shares if match.fits else None
    for taken in range(1, shares) if enough is None else ():
        portion = _portion(match.offer, Fraction(taken, shares), match.chosen)
        if (other := (yield from _ask(match.specs, portion))) is None:
            return UNTESTED
        if other[main]:
            enough = taken
            break
    for route in match.chosen.routes_of("share"):
        if match.by[route] and enough is None:
            detail = f"the offer fits by {route}, but by {main} no number of its {shares} shares does"
            return Violation(route, detail, False)
        if not match.by[route] and enough is not None:
            detail = f"the offer does not fit by {route}, but by {main} {enough} of its {shares} shares do"
            return Violation(route, detail, True)
    return None


@law(
    "match.combined-means-both",
    "cpu from 2 and cpu up to 4 make cpu from 2 to 4.",
    _unless(lambda dialect: dialect.combine, "the system does not combine specs"),
)
@_if_answered
def combined_means_both(match: Matched) -> FollowUp:
    """Two specs combined fit exactly the offers that each fits."""
    if len(match.specs) == 1 or not match.meaningful:
        return UNTESTED
    alone = []
    for spec, wanted in zip(match.specs, match.wanted, strict=True):
        answer = yield from _ask([spec], match.offer)
        fits = objection(wanted, match.offer, match.chosen) is None
        if answer is None or answer[match.chosen.main_route] != fits:
            return UNTESTED  # Whatever is wrong here needs no second spec.
        alone.append(fits)
    if match.fits and not all(alone):
        return Violation(
            "fits", f"the offer fits the two combined, but not spec {alone.index(False) + 1}", False
        )
    if all(alone) and not match.fits:
        return Violation("does not fit", "the offer fits each spec, but not the two combined", True)
    return None

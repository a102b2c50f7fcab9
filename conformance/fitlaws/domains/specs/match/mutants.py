"""Faults in how a spec is matched against an offer."""

from __future__ import annotations

from fractions import Fraction

from attrs import evolve

from fitlaws.core.registry import mutant
from fitlaws.domains.specs.neutral import Written, section
from fitlaws.domains.specs.reference import SpecSystem
from fitlaws_models import specs
from fitlaws_models.specs import Offer, Range, Request, Spec


@mutant("upper-bound-exclusive", "an upper bound excluded its own amount", "absent, zero, unlimited")
class UpperBoundExclusive(SpecSystem):
    def fits(self, request: Request, offer: Offer, route: str) -> bool:
        needs = request.resources.items()
        at_the_top = any(need and need.min < offer.amount(kind) == need.max for kind, need in needs)
        return not at_the_top and super().fits(request, offer, route)


@mutant("zero-bound-unlimited", "an upper bound of 0 meant no bound", "absent, zero, unlimited")
class ZeroBoundUnlimited(SpecSystem):
    def fits(self, request: Request, offer: Offer, route: str) -> bool:
        needs = {kind: need and Range(need.min, need.max or None) for kind, need in request.resources.items()}
        return super().fits(evolve(request, resources=needs), offer, route)


@mutant("offer-wraps", "an offer's amounts were kept in 16 bits", "overflow, rounding")
class OfferWraps(SpecSystem):
    def fits(self, request: Request, offer: Offer, route: str) -> bool:
        wrapped = {kind: amount % 2**16 for kind, amount in offer.resources.items()}
        return super().fits(request, evolve(offer, resources=wrapped), route)


@mutant(
    "vendor-needs-a-device", "a machine without a device had to have its vendor", "absent, zero, unlimited"
)
class VendorNeedsADevice(SpecSystem):
    def fits(self, request: Request, offer: Offer, route: str) -> bool:
        return specs.fits(request, offer, evolve(self.rules, describes={}))


@mutant("missing-attribute-crashes", "a missing attribute were compared as text", "absent, zero, unlimited")
class MissingAttributeCrashes(SpecSystem):
    def fits(self, request: Request, offer: Offer, route: str) -> bool:
        for name, condition in request.attributes.items():
            if condition and condition.negated:
                offer.attributes[name].lower()
        return super().fits(request, offer, route)


@mutant("second-route-ignores-attributes", "only the main route looked at attributes", "spec field dropped")
class SecondRouteIgnoresAttributes(SpecSystem):
    def fits(self, request: Request, offer: Offer, route: str) -> bool:
        seen = request if route == self.dialect.main_route else evolve(request, attributes={})
        return super().fits(seen, offer, route)


@mutant("shares-forget-attributes", "a share of a machine had the default attributes", "spec field dropped")
class SharesForgetAttributes(SpecSystem):
    def fits_shares(self, request: Request, offer: Offer, shares: int) -> bool:
        defaults = {name: each.values[0] for name, each in self.dialect.attributes.items() if not each.of}
        return super().fits_shares(
            request, evolve(offer, attributes={**offer.attributes, **defaults}), shares
        )


@mutant("never-all-shares", "a task could not take all of a machine's shares", "wrong sums")
class NeverAllShares(SpecSystem):
    def fits_shares(self, request: Request, offer: Offer, shares: int) -> bool:
        fewer = {
            kind: amount * Fraction(shares - 1, shares) if self.rules.kinds[kind].divided else amount
            for kind, amount in offer.resources.items()
        }
        return super().fits_shares(request, evolve(offer, resources=fewer), shares - 1)


@mutant("combine-keeps-looser-bound", "combined specs kept the higher of two upper bounds", "wrong sums")
class CombineKeepsLooserBound(SpecSystem):
    def combine(self, first: Request, second: Request) -> Request:
        both = super().combine(first, second)
        needs = dict(both.resources)
        for kind, need in first.resources.items():
            other = second.resources.get(kind)
            if need and other:
                high = None if need.max is None or other.max is None else max(need.max, other.max)
                needs[kind] = Range(max(need.min, other.min), high)
        return evolve(both, resources=needs)


@mutant(
    "combine-overwrites-attributes", "the second spec's attribute replaced the first's", "spec field dropped"
)
class CombineOverwritesAttributes(SpecSystem):
    def combine(self, first: Request, second: Request) -> Request:
        return evolve(super().combine(first, second), attributes={**first.attributes, **second.attributes})


class _Open(Fraction):
    """A lower bound of 0 that was not written."""


@mutant(
    "open-minimum-is-not-zero",
    "only a written minimum of 0 made a device optional",
    "absent, zero, unlimited",
)
class OpenMinimumIsNotZero(SpecSystem):
    def parse(self, written: Written) -> Spec:
        spec = super().parse(written)
        needs = dict(spec.request.resources)
        for kind, need in section(written, "resources").items():
            if isinstance(need, dict) and need.get("min") is None and (parsed := needs[kind]):
                needs[kind] = Range(_Open(0), parsed.max)
        return evolve(spec, request=evolve(spec.request, resources=needs))

    def combine(self, first: Request, second: Request) -> Request:
        both = super().combine(first, second)
        needs = dict(both.resources)
        for kind, need in both.resources.items():
            if need and not (self._is_open(first, kind) and self._is_open(second, kind)):
                needs[kind] = Range(Fraction(need.min), need.max)
        return evolve(both, resources=needs)

    def _is_open(self, request: Request, kind: str) -> bool:
        need = request.resources.get(kind)
        return need is not None and type(need.min) is _Open

    def _details_fit(self, request: Request, offer: Offer) -> bool:
        """Holds what describes a missing kind against the offer, unless a 0 was written for that kind."""
        described = self.rules.describes.items()
        held = {name for name, kind in described if self._is_open(request, kind) and not offer.amount(kind)}
        details = Request(
            {name: need for name, need in request.resources.items() if name in held},
            {name: condition for name, condition in request.attributes.items() if name in held},
        )
        return specs.fits(details, offer, evolve(self.rules, describes={}))

    def fits(self, request: Request, offer: Offer, route: str) -> bool:
        return self._details_fit(request, offer) and super().fits(request, offer, route)

    def fits_shares(self, request: Request, offer: Offer, shares: int) -> bool:
        return self._details_fit(request, offer) and super().fits_shares(request, offer, shares)


@mutant(
    "optional-devices-conflict",
    "specs that describe different optional devices could not be combined",
    "absent, zero, unlimited",
)
class OptionalDevicesConflict(SpecSystem):
    def combine(self, first: Request, second: Request) -> Request:
        both = super().combine(first, second)
        empty = [need.min not in need for need in both.resources.values() if need]
        single = [each for name, each in both.attributes.items() if not self.dialect.attributes[name].forms]
        if any(empty) or any(each and not each.values for each in single):
            return Request(dict.fromkeys(both.resources, Range(Fraction(1), Fraction(0))), {})
        return both

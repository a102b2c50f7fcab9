"""Faults in how a spec is matched against an offer."""

from __future__ import annotations

from fractions import Fraction

from attrs import evolve

from fitlaws.adapters.reference_specs import SpecSystem
from fitlaws.mutants.catalogue import mutant
from fitlaws_models import specs
from fitlaws_models.specs import Offer, Range, Request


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

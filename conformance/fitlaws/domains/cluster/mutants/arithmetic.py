"""Faults in comparing resources."""

from __future__ import annotations

import struct

from fitlaws.core.registry import mutant
from fitlaws.domains.cluster.contents import BUILTIN_KINDS
from fitlaws_models.resources import Amount, Arithmetic, Count, Ids, Resources, count_of, ids_of


def wrapped(number: Count, bits: int) -> Count:
    """A number as a signed integer of that many bits would hold it."""
    half = 1 << bits - 1
    return (number + half) % (2 * half) - half


def _is_number(amount: Amount | None) -> bool:
    return amount is not None and not isinstance(amount, (list, tuple))


@mutant("exact-fit-refused", "an exact fit were refused (< for ≤), unless it is for zero", "comparison")
class ExactFitRefused(Arithmetic):
    def at_least(self, have: Count, want: Count) -> bool:
        return super().at_least(have, want) and (want != have or not want)


@mutant("equality-only", "amounts had to be equal", "comparison")
class EqualityOnly(Arithmetic):
    def at_least(self, have: Count, want: Count) -> bool:
        return want in (0, have)


@mutant("amount-ignored", "any amount of a kind that is there would do", "comparison")
class AmountIgnored(Arithmetic):
    def at_least(self, have: Count, want: Count) -> bool:
        return bool(have) or not want


@mutant("compared-as-text", "amounts were compared as text, so that 9 > 10", "comparison")
class ComparedAsText(Arithmetic):
    def at_least(self, have: Count, want: Count) -> bool:
        if have.denominator == want.denominator == 1:
            return str(want) <= str(have)
        return super().at_least(have, want)


@mutant("any-kind-suffices", "one kind that fits were enough (any for all)", "comparison")
class AnyKindSuffices(Arithmetic):
    def has_resource(self, want: Resources, available: Resources) -> bool:
        return not want or any(self.covers(available.get(kind), amount) for kind, amount in want.items())


@mutant("first-kind-only", "only the first kind were checked", "comparison")
class FirstKindOnly(Arithmetic):
    def has_resource(self, want: Resources, available: Resources) -> bool:
        return super().has_resource(dict(list(want.items())[:1]), available)


@mutant("search-stops-early", "the search for a kind gave up at the first other kind", "comparison")
class SearchStopsEarly(Arithmetic):
    def has_resource(self, want: Resources, available: Resources) -> bool:
        reached = {}
        for kind, amount in available.items():
            if kind not in want:
                break
            reached[kind] = amount
        return super().has_resource(want, reached)


@mutant("kinds-ignore-case", "kinds that differ in case were one kind", "comparison")
class KindsIgnoreCase(Arithmetic):
    def has_resource(self, want: Resources, available: Resources) -> bool:
        folded = {kind.lower(): amount for kind, amount in available.items()}
        return all(self.covers(folded.get(kind.lower()), amount) for kind, amount in want.items())


@mutant("absent-is-unlimited", "an absent kind were unlimited", "absent and zero")
class AbsentIsUnlimited(Arithmetic):
    def covers(self, have: Amount | None, want: Amount) -> bool:
        return have is None or super().covers(have, want)


@mutant("absent-crashes", "an absent kind were looked up without a check", "absent and zero")
class AbsentCrashes(Arithmetic):
    def covers(self, have: Amount | None, want: Amount) -> bool:
        if have is None:
            raise KeyError("the kind is absent")
        return super().covers(have, want)


@mutant("zero-is-unlimited", "a capacity of zero meant unlimited", "absent and zero")
class ZeroIsUnlimited(Arithmetic):
    def covers(self, have: Amount | None, want: Amount) -> bool:
        return (have == 0 and _is_number(want)) or super().covers(have, want)


@mutant("zero-needs-the-kind", "zero of a kind needed a number of that kind to be left", "absent and zero")
class ZeroNeedsTheKind(Arithmetic):
    def covers(self, have: Amount | None, want: Amount) -> bool:
        return (want != 0 or _is_number(have)) and super().covers(have, want)


@mutant("wraps-at-32-bits", "amounts were kept in 32 bits", "overflow and rounding")
class WrapsAt32Bits(Arithmetic):
    def at_least(self, have: Count, want: Count) -> bool:
        return super().at_least(wrapped(have, 32), wrapped(want, 32))


@mutant(
    "thousandths-wrap",
    "kinds other than cpu and memory were kept as thousandths in 64 bits",
    "overflow and rounding",
)
class ThousandthsWrap(Arithmetic):
    def has_resource(self, want: Resources, available: Resources) -> bool:
        def stored(resources: Resources) -> Resources:
            custom = [kind for kind, it in resources.items() if _is_number(it) and kind not in BUILTIN_KINDS]
            return {**resources, **{kind: wrapped(count_of(resources[kind]) * 1000, 64) for kind in custom}}

        return super().has_resource(stored(want), stored(available))


@mutant("compared-as-doubles", "amounts were compared as 64-bit floats", "overflow and rounding")
class ComparedAsDoubles(Arithmetic):
    def at_least(self, have: Count, want: Count) -> bool:
        return float(want) <= float(have)


@mutant("compared-as-singles", "amounts were compared as 32-bit floats", "overflow and rounding")
class ComparedAsSingles(Arithmetic):
    def at_least(self, have: Count, want: Count) -> bool:
        have_, want_ = struct.unpack("2f", struct.pack("2f", have, want))
        return bool(want_ <= have_)


@mutant("fractions-cut-off", "fractions were cut off before comparing", "overflow and rounding")
class FractionsCutOff(Arithmetic):
    def at_least(self, have: Count, want: Count) -> bool:
        return super().at_least(int(have), int(want))


@mutant("ids-matched-by-count", "devices were counted and their ids ignored", "device identity")
class IdsMatchedByCount(Arithmetic):
    def includes(self, have: Ids, want: Ids) -> bool:
        return len(want) <= len(have)


@mutant(
    "ids-matched-by-prefix", "ids were matched by prefix, so that GPU-1 is found in GPU-10", "device identity"
)
class IdsMatchedByPrefix(Arithmetic):
    def includes(self, have: Ids, want: Ids) -> bool:
        return all(any(other.startswith(each) for other in have) for each in want)


@mutant("ids-ignore-case", "ids that differ in case were one device", "device identity")
class IdsIgnoreCase(Arithmetic):
    def includes(self, have: Ids, want: Ids) -> bool:
        return super().includes([each.lower() for each in have], [each.lower() for each in want])


@mutant("first-id-only", "only a node's first device were looked at", "device identity")
class FirstIdOnly(Arithmetic):
    def includes(self, have: Ids, want: Ids) -> bool:
        return super().includes(have[:1], want)


@mutant("any-id-suffices", "one of several wanted devices were enough", "device identity")
class AnyIdSuffices(Arithmetic):
    def includes(self, have: Ids, want: Ids) -> bool:
        return not want or not set(want).isdisjoint(have)


@mutant("types-interchangeable", "a number and as many ids were the same thing", "device identity")
class TypesInterchangeable(Arithmetic):
    def covers(self, have: Amount | None, want: Amount) -> bool:
        if _is_number(have) != _is_number(want):
            return self.at_least(count_of(have) + len(ids_of(have)), count_of(want) + len(ids_of(want)))
        return super().covers(have, want)

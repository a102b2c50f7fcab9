"""Faults in how a spec is parsed, normalised and stored."""

from __future__ import annotations

import json
from collections.abc import Callable
from fractions import Fraction

from attrs import evolve

from fitlaws.core.registry import mutant
from fitlaws.core.wire import Data
from fitlaws.domains.specs.neutral import Need, Written, amounts, needs, parts, section
from fitlaws.domains.specs.reference import SpecSystem
from fitlaws_models import specs
from fitlaws_models.specs import Condition, InvalidSpec, Request, Spec

NOTHING = Request({}, {})


def rewritten(written: Written, change: Callable[[str, Need], Need]) -> Written:
    """A copy of a written spec with each need changed."""
    changed = {kind: change(kind, need) for kind, need in section(written, "resources").items()}
    groups = [rewritten(group, change) for group in written.get("groups") or ()]
    return {**written, "resources": changed, "groups": groups}


def inferred(request: Request, system: SpecSystem, only_for_stated: bool = False) -> Request:
    """The request with the first value of each attribute that the system may infer."""
    attributes = dict(request.attributes)
    for name, attribute in system.dialect.attributes.items():
        skipped = only_for_stated and attribute.of not in request.resources
        if attribute.inferred and attributes.get(name) is None and not skipped:
            attributes[name] = Condition(frozenset(attribute.values[:1]), negated=False)
    return evolve(request, attributes=attributes)


@mutant(
    "null-compared-with-zero", "explaining a wait compared a null amount with 0", "absent, zero, unlimited"
)
class NullComparedWithZero(SpecSystem):
    """Ray Serve's fault: a kind without a default keeps its null, which only the diagnostic path reads."""

    def normalise(self, spec: Spec) -> Spec:
        filled = super().normalise(spec)
        nulls = {
            kind: None
            for kind, need in spec.request.resources.items()
            if need is None and self.dialect.kinds[kind].default is None
        }
        return evolve(filled, request=evolve(filled.request, resources={**filled.request.resources, **nulls}))

    def explain(self, spec: Spec) -> str:
        least: Data = {kind: need and need.min for kind, need in spec.request.resources.items()}
        return str([kind for kind, amount in least.items() if amount > 0])


@mutant(
    "set-means-not-default",
    "a field counted as set whenever it differed from its default",
    "spec field dropped",
)
class SetMeansNotDefault(SpecSystem):
    """dstack's fault: the system's own filling-in looks like a user's top-level resources beside groups."""

    def normalise(self, spec: Spec) -> Spec:
        filled = super().normalise(spec)
        return evolve(filled, request=inferred(filled.request, self))

    def validate(self, spec: Spec) -> None:
        super().validate(spec)
        own, default = (self.demand(Spec(request, ())) for request in (spec.request, NOTHING))
        if spec.groups and own != default:
            raise InvalidSpec("top-level resources are not allowed with groups")


@mutant("infinity-crashes-parser", "an infinite amount were converted to an integer", "overflow, rounding")
class InfinityCrashesParser(SpecSystem):
    def parse(self, written: Written) -> Spec:
        for _, need in needs(written):
            for amount in amounts(need):
                if amount in ("inf", "-inf"):
                    int(float(amount))
        return super().parse(written)


@mutant("equal-bounds-refused", "a range had to end above its start", "absent, zero, unlimited")
class EqualBoundsRefused(SpecSystem):
    def parse(self, written: Written) -> Spec:
        for kind, need in needs(written):
            if isinstance(need, dict) and len(amounts(need)) == 2 and need["min"] == need["max"]:
                raise InvalidSpec(f"the range of {kind} is empty")
        return super().parse(written)


@mutant("groups-not-validated", "only the top level's amounts were validated", "spec field dropped")
class GroupsNotValidated(SpecSystem):
    def parse(self, written: Written) -> Spec:
        spec = super().parse({**written, "groups": None})
        return evolve(spec, groups=tuple(map(self._unchecked, written.get("groups") or ())))

    def _unchecked(self, group: Written) -> Request:
        needs = {
            kind: None
            if need is None
            else specs.parse_need(need, self.rules.kinds[kind].units, self.rules.exact)
            for kind, need in section(group, "resources").items()
        }
        return evolve(super().parse({**group, "resources": None}).request, resources=needs)


@mutant("zero-means-default", "an amount of 0 were taken for an unset one", "absent, zero, unlimited")
class ZeroMeansDefault(SpecSystem):
    def parse(self, written: Written) -> Spec:
        return super().parse(rewritten(written, lambda kind, need: None if need == 0 else need))


@mutant("null-means-zero", "a null amount were taken for 0, not the default", "absent, zero, unlimited")
class NullMeansZero(SpecSystem):
    def parse(self, written: Written) -> Spec:
        return super().parse(rewritten(written, lambda kind, need: 0 if need is None else need))


@mutant("units-of-a-thousand", "a unit of 1,024 were read as 1,000", "overflow, rounding")
class UnitsOfAThousand(SpecSystem):
    def parse(self, written: Written) -> Spec:
        kinds = {
            name: evolve(
                kind,
                units={unit: Fraction(1000) if size == 1024 else size for unit, size in kind.units.items()},
            )
            for name, kind in self.rules.kinds.items()
        }
        return specs.parse(written, evolve(self.rules, kinds=kinds))


@mutant(
    "inferred-before-defaults", "attributes were inferred before the defaults were in", "spec field dropped"
)
class InferredBeforeDefaults(SpecSystem):
    def normalise(self, spec: Spec) -> Spec:
        return super().normalise(evolve(spec, request=inferred(spec.request, self, only_for_stated=True)))


@mutant("inference-overrides", "an inferred attribute replaced the stated one", "spec field dropped")
class InferenceOverrides(SpecSystem):
    def normalise(self, spec: Spec) -> Spec:
        filled = super().normalise(spec)
        attributes = {**filled.request.attributes, **inferred(NOTHING, self).attributes}
        return evolve(filled, request=evolve(filled.request, attributes=attributes))


@mutant("groups-inherit", "groups inherited the top level's resources", "wrong sums")
class GroupsInherit(SpecSystem):
    def parse(self, written: Written) -> Spec:
        spec = super().parse(written)
        groups = (
            evolve(group, resources={**spec.request.resources, **group.resources}) for group in spec.groups
        )
        return evolve(spec, groups=tuple(groups))


@mutant("equal-groups-merged", "equal groups were counted once", "wrong sums")
class EqualGroupsMerged(SpecSystem):
    def demand(self, spec: Spec) -> tuple[Request, ...]:
        requests = super().demand(spec)
        return tuple(request for index, request in enumerate(requests) if request not in requests[:index])


class _LossyDump(SpecSystem):
    def lose(self, part: Written, is_group: bool) -> None:
        raise NotImplementedError

    def dump(self, spec: Spec) -> str:
        stored = json.loads(super().dump(spec))
        for index, part in enumerate(parts(stored)):
            self.lose(part, is_group=index > 0)
        return json.dumps(stored)


@mutant("dump-omits-zero", "an upper bound of 0 were left out when stored", "absent, zero, unlimited")
class DumpOmitsZero(_LossyDump):
    def lose(self, part: Written, is_group: bool) -> None:
        for need in filter(None, part["resources"].values()):
            if need["max"] == "0":
                del need["max"]


@mutant("dump-omits-null", "a null amount were left out when stored", "absent, zero, unlimited")
class DumpOmitsNull(_LossyDump):
    def lose(self, part: Written, is_group: bool) -> None:
        part["resources"] = {kind: need for kind, need in part["resources"].items() if need is not None}


@mutant("dump-drops-group-attributes", "a group's attributes were not stored", "spec field dropped")
class DumpDropsGroupAttributes(_LossyDump):
    def lose(self, part: Written, is_group: bool) -> None:
        if is_group:
            del part["attributes"]


@mutant("dump-truncates", "amounts were stored as whole numbers", "overflow, rounding")
class DumpTruncates(_LossyDump):
    def lose(self, part: Written, is_group: bool) -> None:
        for need in filter(None, part["resources"].values()):
            need["min"] = int(Fraction(need["min"]))


@mutant(
    "dump-writes-infinity",
    "an open bound were stored as an infinity that does not load",
    "absent, zero, unlimited",
)
class DumpWritesInfinity(_LossyDump):
    def lose(self, part: Written, is_group: bool) -> None:
        for need in filter(None, part["resources"].values()):
            need["max"] = need["max"] or "inf"

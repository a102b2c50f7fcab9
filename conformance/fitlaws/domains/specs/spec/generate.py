"""Generates neutral specs, and the steps to take them through.

Each case first decides which features it may use, and then uses them freely. So an oddity often stands in
an otherwise clean spec, where the system's validation has no other reason to turn it away.
"""

from __future__ import annotations

from copy import deepcopy
from fractions import Fraction

from fitlaws.core.dialect import Dialect
from fitlaws.core.source import Source
from fitlaws.core.wire import Data, Number, exact
from fitlaws.domains.specs.cases import SpecSteps
from fitlaws.domains.specs.dialect import Attribute, Kind, SpecDialect, spec_dialect
from fitlaws.domains.specs.neutral import NON_FINITE, Step, Written, amounts
from fitlaws.domains.specs.spellings import with_unit

SMALL = (1, 2, 3, 4, 8, 16)
FRACTIONS = tuple(Fraction(text) for text in ("0.5", "0.25", "1.5", "0.1", "0.9", "0.00001"))
OPTIONAL = (0, {"min": 0}, {"max": 0}, {"max": 1}, {"min": 0, "max": 2})
HUGE = (2**31, 2**53 + 1, 2**63, 10**30)

CHANCES = {
    "null": 0.25,
    "empty": 0.12,
    "zero": 0.3,
    "fraction": 0.25,
    "large": 0.15,
    "unit": 0.35,
    "range": 0.6,
    "attributes": 0.5,
    "options": 0.35,
}
NONSENSE = {"negative": 0.08, "non-finite": 0.08, "inverted": 0.08, "inexact": 0.1, "huge": 0.06}


class SpecWriter:
    """Writes specs with one choice of features. `nonsense` scales the chance of those that systems refuse."""

    def __init__(self, source: Source, dialect: SpecDialect, nonsense: float = 1.0) -> None:
        self.source = source
        self.dialect = dialect
        chances = CHANCES | {name: chance * nonsense for name, chance in NONSENSE.items()}
        self.features = {name for name, chance in chances.items() if source.feature(name, chance)}
        self.density = source.pick((0.25, 0.5, 0.95))
        # To describe a device that one can do without is a boundary of its own: a vendor, for 0 GPUs or more.
        described = [kind for kind in dialect.kinds if dialect.details(kind) and source.chance(0.2)]
        self.optional = {kind: source.pick(dialect.details(kind)) for kind in described}

    def uses(self, feature: str, chance: float) -> bool:
        return feature in self.features and self.source.chance(chance)

    def spec(self) -> Written:
        spec = self.request() | self.options()
        if self.dialect.groups == "unsupported":
            return spec
        if not self.source.feature("groups", 0.35):
            return spec | self.gap("groups", [])
        groups = [self.request()]
        for _ in range(self.source.below(self.source.size(3))):
            groups.append(deepcopy(groups[0]) if self.source.chance(0.15) else self.request())
        return (spec if self.source.feature("both-levels", 0.35) else self.options()) | {"groups": groups}

    def request(self) -> Written:
        kinds = [name for name in self.dialect.kinds if self.source.chance(self.density)]
        attributes = [name for name in self.dialect.attributes if self.uses("attributes", 0.5)]
        return self.about([*kinds, *attributes])

    def about(self, names: list[str]) -> Written:
        """A request that mentions these kinds and attributes."""
        kinds, attributes = self.dialect.kinds, self.dialect.attributes
        names = list(dict.fromkeys([*names, *self.optional.values()]))
        needs = {name: self.need(kinds[name]) for name in names if name in kinds}
        conditions = {name: self.condition(attributes[name]) for name in names if name in attributes}
        for name in self.optional:
            needs[name] = deepcopy(self.source.pick(OPTIONAL)) if self.dialect.ranges else 0
        return self.section("resources", needs) | self.section("attributes", conditions)

    def options(self) -> Written:
        chosen = {
            name: None if self.uses("null", 0.2) else self.source.pick(values)
            for name, values in self.dialect.options.items()
            if self.uses("options", 0.6)
        }
        return self.section("options", chosen)

    def section(self, name: str, entries: Data) -> Written:
        if self.uses("null", 0.15):
            return {name: None}
        if self.uses("empty", 0.15):
            return {name: {}}
        return {name: entries} if entries else self.gap(name, {})

    def gap(self, name: str, empty: object) -> Written:
        """One of the ways to say nothing."""
        if self.uses("empty", 0.3):
            return {name: empty}
        return {name: None} if self.uses("null", 0.1) else {}

    def condition(self, attribute: Attribute) -> object:
        if self.uses("null", 0.2):
            return None
        if not attribute.forms or not self.source.chance(0.6):
            return self.source.pick(attribute.values)
        count = 0 if self.uses("empty", 0.3) else self.source.between(1, 3)
        return {self.source.pick(attribute.forms): self.source.sample(attribute.values, count)}

    def need(self, kind: Kind) -> object:
        if self.uses("null", 0.25):
            return None
        if not (self.dialect.ranges and self.uses("range", 0.75)):
            return self.spell(self.value(kind), kind)
        if self.uses("empty", 0.1):
            return {}
        if only := self.source.pick(("min", None, "max")):
            unstated = {"min": None, "max": None} if self.uses("null", 0.4) else {}
            return unstated | {only: self.spell(self.value(kind), kind)}
        low, high = sorted([self.value(kind), self.value(kind)], reverse=self.uses("inverted", 0.5))
        return {"min": self.spell(low, kind), "max": self.spell(high, kind)}

    def value(self, kind: Kind) -> Number:
        source = self.source
        if self.uses("zero", 0.4):
            return 0
        if self.uses("negative", 0.3):
            return -source.pick((1, 2, kind.step))
        if self.uses("huge", 0.3):
            return source.pick(HUGE)
        if self.uses("inexact", 0.3):
            return exact(source.pick((0, 1)) + kind.step * source.pick(FRACTIONS))
        if self.uses("fraction", 0.5):
            return on_step(source.pick((*FRACTIONS, 1 + kind.step)), kind)
        if self.uses("large", 0.4):
            return on_step(source.pick((100, 1000, 1024, kind.most - kind.step, kind.most)), kind)
        return on_step(
            source.pick((*SMALL, *(it for it in amounts(kind.default) if it and not isinstance(it, str)))),
            kind,
        )

    def spell(self, value: Number, kind: Kind) -> object:
        if self.uses("non-finite", 0.25):
            return self.source.pick(NON_FINITE)
        if kind.units and self.uses("unit", 0.7):
            return with_unit(value, kind, self.source.pick(list(kind.units))) or value
        return value


def on_step(value: Number, kind: Kind) -> Number:
    """The next amount up that the kind can have."""
    if type(value) is not int or kind.step.numerator != 1:
        value = exact(-(-value // kind.step) * kind.step)
    return min(value, kind.most)


def spec_case(source: Source, dialect: Dialect) -> SpecSteps:
    chosen = spec_dialect(dialect)
    return SpecSteps(spec=SpecWriter(source, chosen).spec(), steps=_steps(source, chosen))


def _steps(source: Source, dialect: SpecDialect) -> list[Step]:
    """A spec may be stored before it is normalised, but is only used afterwards."""
    steps: list[Step] = ["parse"]
    if source.chance(0.3):
        steps += ["dump", "load"]
    steps.append("normalise")
    later: tuple[list[Step], ...] = (
        ["demand"],
        ["explain"],
        ["validate"],
        ["normalise"],
        ["dump", "load"],
        ["demand"],
    )
    for chosen in source.sample(later, source.between(2, len(later))):
        steps += chosen
    return [step for step in steps if step in dialect.steps]

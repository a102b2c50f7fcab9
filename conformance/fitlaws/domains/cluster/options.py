"""The kinds, amounts and ids that one case draws on.

Each case switches a few features on and leaves the rest off, so that every feature is often seen alone and
one fault does not stand in front of the next.
"""

from __future__ import annotations

from functools import lru_cache
from typing import Final

from mypy_extensions import mypyc_attr

from fitlaws.core.dialect import MAX_AMOUNT, Dialect
from fitlaws.core.source import Source
from fitlaws.core.wire import Number
from fitlaws.domains.cluster.choices import FRACTIONS, KINDS, NAMED, ZERO_REQUEST
from fitlaws.domains.cluster.contents import BUILTIN_KINDS
from fitlaws.domains.cluster.declared_kind import DeclaredKind
from fitlaws.domains.cluster.ratios import quotient, terms
from fitlaws_models.resources import Amount

USUAL_KINDS: Final = ("gpu", "vram", "fpga", "nic", "ssd", "license")
LOOKALIKE_KINDS: Final = ("gpu", "GPU", "gpu2")
IDS: Final = tuple("ABCDEFGHJKLMNPQRSTUVWXYZ")
LOOKALIKE_IDS: Final = ("GPU-1", "GPU-10", "gpu-1", "GPU-01", "1", "01", "10", "GPU-11", "gpu-10", "GPU-1a")

_MEGABYTES: Final = (400, 256, 1000, 1024, 10500, 11000, 16384, 24576, 65536, 81920)
_WORD_LIMITS: Final = (2**31, 2**32, 2**53, 2**62, 2**63 - 1)


_CORES: Final = (1, 2, 4, 5, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128)
_GIBIBYTES: Final = (1, 2, 4, 8, 16, 24, 32, 64, 80, 128, 256, 512, 1024, 2048, 6144)
_ANY_KIND: Final = DeclaredKind()


@lru_cache(maxsize=256)
def _bounds(least: Number, most: Number, numerator: int, denominator: int) -> tuple[int, int]:
    """In whole steps of a unit."""
    return int(-(-least * denominator // numerator)), int(most * denominator // numerator)


@mypyc_attr(acyclic=True, free_list_len=1)
class Kind:
    """A kind of resource, with the scale of its amounts. Amounts are counted in whole steps of `unit`."""

    def __init__(self, options: CaseOptions, name: str, named: bool, first: bool) -> None:
        source, dialect = options.source, options.dialect
        declared = dialect[KINDS].get(name, _ANY_KIND)
        places = dialect[FRACTIONS] if declared.fractions is None else declared.fractions
        most = declared.max or dialect[MAX_AMOUNT]
        self._source, self.name, self.named, self.required = source, name, named, declared.required
        self.may_change_type = options.type_change and name not in BUILTIN_KINDS
        self.ids = LOOKALIKE_IDS if options.lookalike else IDS
        self.scale = "small"
        self.unit: Number = 1
        if options.everyday and not (named or self.may_change_type):
            in_bytes = most >= 2**36 and name != "cpu" and (name == "memory" or source.chance(0.4))
            self.scale = "bytes" if in_bytes else "cores"
            self.unit = source.pick((2**30, 2**20)) if in_bytes else quotient(1, 10) if places else 1
        elif not named and not self.may_change_type and (first or source.chance(0.5)):
            if options.huge and most >= 2**31 - 1:
                self.scale = "huge"
            elif options.fraction and places:
                self.scale = "fine" if options.many_digits else "tenths"
                self.unit = quotient(1, 10 ** (places if options.many_digits else 1))
            elif options.many_digits:
                self.scale = "thousands"
        self._top, self._bottom = terms(self.unit)
        if self.scale == "small" and type(most) is int and not declared.min:
            self.least, self.largest = 0, most
        else:
            self.least, self.largest = _bounds(declared.min, most, self._top, self._bottom)
        if self.largest < (self.least or 1):
            self.unit, self._top, self._bottom = quotient(1, 10**places), 1, 10**places
            self.least, self.largest = _bounds(declared.min, most, 1, 10**places)
        self._usual_most = min(self.largest, 2**60)  # Compiled, a larger number is slow to compare with.

    def steps(self) -> int:
        """An amount above zero."""
        source, scale = self._source, self.scale
        if source.constant and not (self.named or self.may_change_type) and source.chance(0.4):
            steps = self.near(source.constant // self.unit)
        elif scale == "small":
            steps = 1 + source.below(6)
        elif scale == "cores":
            steps = source.pick(_CORES) * self._bottom
        elif scale == "bytes":
            steps = source.pick(_GIBIBYTES) * 2**30 // self.unit
        elif scale == "tenths":
            steps = 1 + source.below(20)
        elif scale == "fine":
            steps = 1 + source.below(3 * self._bottom)
        elif scale == "thousands":
            steps = source.pick(_MEGABYTES) if source.chance(0.5) else source.between(1, 100_000)
        elif source.chance(0.25):
            steps = 1 + source.below(6 if source.chance(0.5) else self.largest)
        else:
            steps = source.pick(_WORD_LIMITS) + source.pick((0, 1, -1, 2, -2))
        return self.bounded(steps if steps >= self.least else self.least * (1 + steps % 6))

    def bounded(self, steps: int) -> int:
        if self.least <= steps <= self._usual_most:
            return steps
        return self.largest if steps > self.largest else self.least if steps < self.least else steps

    def near(self, steps: int) -> int:
        """At, one below or one above an amount, and above zero."""
        return max(1, steps + self._source.pick((0, -1, 1)))

    def up_to(self, steps: int) -> int:
        """From one step to `steps`, often all of it or one less."""
        if steps <= 1:
            return 1
        source = self._source
        return steps - source.below(2) if source.chance(0.5) else 1 + source.below(steps)

    def above(self, steps: int) -> int:
        """More than `steps`, often by just one."""
        return steps + (self.steps() if self._source.chance(0.5) else 1)

    def amount(self, steps: int) -> Number:
        """Steps as they go on the wire."""
        if not self.least <= steps <= self._usual_most:
            steps = self.bounded(steps)
        return steps * self._top if self._bottom == 1 else quotient(steps, self._bottom)

    def other_type(self, amount: Amount, most: int) -> Amount:
        """A count for ids, or some ids for a count."""
        return (
            self.amount(len(amount))
            if isinstance(amount, (list, tuple))
            else self.some_ids(min(int(amount), most))
        )

    def some_ids(self, count: int) -> list[str]:
        return self._source.sample(self.ids[: count + 2], self.bounded(count))


@mypyc_attr(acyclic=True, free_list_len=1)
class CaseOptions:
    def __init__(self, source: Source, dialect: Dialect, *, device_kinds: tuple[str, ...] = ()) -> None:
        self.source = source
        self.dialect = dialect
        several = source.feature("several-kinds", 0.4)
        self.named = dialect[NAMED] and source.feature("named", 0.4)
        self.many_digits = source.feature("many-digits", 0.3)
        self.huge = dialect[MAX_AMOUNT] >= 2**31 - 1 and source.feature("huge", 0.2)
        self.everyday = not self.huge and source.feature("everyday", 0.2)
        """Amounts as people write them: tenths of cores, and GiB or MiB of memory, on machines of today."""
        self.fraction = dialect[FRACTIONS] > 0 and source.feature("fraction", 0.3)
        self.zero_request = dialect[ZERO_REQUEST] != "unsupported" and source.feature("zero-request", 0.15)
        self.zero_capacity = source.feature("zero-capacity", 0.12)
        self.absent_kind = source.feature("absent-kind", 0.15)
        self.type_change = (
            self.named and not device_kinds and not dialect[KINDS] and source.feature("type-change", 0.2)
        )
        self.lookalike = source.feature("lookalike", 0.2)
        builtin = source.feature("builtin-kind", 0.3)
        count = source.between(2, source.size(3)) if several else 1
        self.kinds = self._declared(count) if dialect[KINDS] else self._kinds(count, builtin, device_kinds)

    def _declared(self, count: int) -> list[Kind]:
        """Every required kind, and some of the others."""
        source, declared = self.source, self.dialect[KINDS]
        names = [name for name, kind in declared.items() if kind.required]
        named = [name for name, kind in declared.items() if kind.named and not kind.required]
        counted = [name for name in declared if name not in names + named]
        more = source.sample(named, source.between(1, 2)) if self.named else []
        more += source.sample(counted, count - len(more) - bool(names))
        names = [*names, *more] or source.sample(named, 1)
        names = source.sample(names, len(names))
        return [Kind(self, name, declared[name].named, first=name == names[0]) for name in names]

    def is_absent(self, kind: Kind, odds: float) -> bool:
        return self.absent_kind and not kind.required and self.source.chance(odds)

    def is_zero(self, kind: Kind, odds: float, of_node: bool = False) -> bool:
        return (
            (self.zero_capacity if of_node else self.zero_request)
            and not kind.least
            and self.source.chance(odds)
        )

    def _kinds(self, count: int, builtin: bool, device_kinds: tuple[str, ...]) -> list[Kind]:
        source = self.source
        names = list(LOOKALIKE_KINDS if self.lookalike else USUAL_KINDS)
        if device_kinds:
            names = [name for name in names if name not in device_kinds]
        builtins = source.sample(BUILTIN_KINDS, source.between(1, 2)) if builtin else []
        kinds = []
        if self.named:
            name = source.pick(device_kinds) if device_kinds else names.pop(0)
            kinds.append(Kind(self, name, named=True, first=False))
        first = True
        while len(kinds) < count and (builtins or names):
            name = builtins.pop() if builtins else names.pop(0)
            may_be_named = self.named and not device_kinds and name not in BUILTIN_KINDS
            named = may_be_named and source.chance(0.4)
            kinds.append(Kind(self, name, named, first))
            first = first and named
        return source.sample(kinds, len(kinds)) if len(kinds) > 1 else kinds

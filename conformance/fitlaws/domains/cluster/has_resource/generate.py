"""Cases of `has_resource`."""

from __future__ import annotations

from fitlaws.core.dialect import Dialect
from fitlaws.core.source import Source
from fitlaws.domains.cluster.cases import HasResource
from fitlaws.domains.cluster.options import CaseOptions, Kind
from fitlaws_models.resources import Amount


def generate(source: Source, dialect: Dialect) -> HasResource:
    options = CaseOptions(source, dialect)
    want: dict[str, Amount] = {}
    available: dict[str, Amount] = {}
    # With several kinds, most must fit, or a fault in one of them would rarely decide the answer.
    short = 0.45 if len(options.kinds) == 1 else 0.25
    for kind in options.kinds:
        wanted, have = (_ids if kind.named else _numbers)(source, kind, source.chance(short))
        if kind.may_change_type and source.chance(0.6):
            if source.chance(0.5):
                wanted = kind.other_type(wanted, 4)
            else:
                have = kind.other_type(have, 6)
        if options.is_zero(kind, 0.6):
            wanted = [] if isinstance(wanted, list) else 0
        if options.is_zero(kind, 0.6, of_node=True):
            have = [] if isinstance(have, list) else 0
        if not want or kind.required or not source.chance(0.2):
            want[kind.name] = wanted
        if not (options.is_absent(kind, 0.6)):
            available[kind.name] = have
    return HasResource(want, available)


def _numbers(source: Source, kind: Kind, short: bool) -> tuple[Amount, Amount]:
    have = kind.steps()
    if source.chance(0.2):
        return kind.amount(kind.steps()), kind.amount(have)
    return kind.amount(kind.above(have) if short else kind.up_to(have)), kind.amount(have)


def _ids(source: Source, kind: Kind, short: bool) -> tuple[Amount, Amount]:
    count = kind.bounded(source.between(1, source.size(5) - 1)) + 1
    *have, stranger = source.sample(kind.ids[: count + 2], count)
    want = source.sample(have, source.between(1, len(have)))
    if short:
        want = want[: min(source.below(len(want) + 1), kind.largest - 1)]
        want.insert(source.below(len(want) + 1), stranger)
    return want, have

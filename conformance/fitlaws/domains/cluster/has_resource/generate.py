"""Cases of `has_resource`."""

from __future__ import annotations

from typing import Any

from fitlaws.core.dialect import Dialect
from fitlaws.core.source import Source
from fitlaws.core.wire import Case
from fitlaws.domains.cluster.options import CaseOptions, Kind


def generate(source: Source, dialect: Dialect) -> Case:
    options = CaseOptions(source, dialect)
    want: dict[str, Any] = {}
    available: dict[str, Any] = {}
    # With several kinds, most must fit, or a fault in one of them would rarely decide the answer.
    short = 0.45 if len(options.kinds) == 1 else 0.25
    for kind in options.kinds:
        wanted, have = (_ids if kind.named else _numbers)(source, kind, source.chance(short))
        if kind.may_change_type and source.chance(0.6):
            if source.chance(0.5):
                wanted = kind.amount(len(wanted)) if kind.named else kind.some_ids(min(wanted, 4))
            else:
                have = kind.amount(len(have)) if kind.named else kind.some_ids(min(have, 6))
        if options.zero_request and source.chance(0.6):
            wanted = [] if isinstance(wanted, list) else 0
        if options.zero_capacity and source.chance(0.6):
            have = [] if isinstance(have, list) else 0
        if not want or not source.chance(0.2):
            want[kind.name] = wanted
        if not (options.absent_kind and source.chance(0.6)):
            available[kind.name] = have
    return {"op": "has_resource", "want": want, "available": available}


def _numbers(source: Source, kind: Kind, short: bool) -> tuple[Any, Any]:
    have = kind.steps()
    if source.chance(0.2):
        return kind.amount(kind.steps()), kind.amount(have)
    return kind.amount(kind.above(have) if short else kind.up_to(have)), kind.amount(have)


def _ids(source: Source, kind: Kind, short: bool) -> tuple[Any, Any]:
    *have, stranger = kind.some_ids(source.between(2, source.size(5)))
    want = source.sample(have, source.between(1, len(have)))
    if short:
        want = want[: source.below(len(want) + 1)]
        want.insert(source.below(len(want) + 1), stranger)
    return want, have

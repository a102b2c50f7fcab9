"""The reference's answer to `quantity`."""

from __future__ import annotations

from collections.abc import Callable

from fitlaws.core.dialect import Dialect
from fitlaws.core.registry import compose
from fitlaws.domains.quantities.cases import Counts, Quantity
from fitlaws_models.quantities import QuantityError, QuantityReader


def reference(changes: tuple[type, ...], playing: Dialect | None) -> Callable[[Quantity], Counts]:
    reader = compose(QuantityReader, changes)(overflow="saturate", sum_overflow="saturate")
    return lambda case: answer_with(reader, case.texts, case.places)


def answer_with(reader: QuantityReader, texts: list[str], places: int) -> Counts:
    counts = [_unless_refused(reader.count, text, places) for text in texts]
    return {
        "counts": counts,
        "printed": [None if count is None else reader.show(count, places) for count in counts],
        "sum": _unless_refused(reader.total, [count for count in counts if count is not None]),
    }


def _unless_refused(step: Callable[..., int], *arguments: object) -> int | None:
    try:
        return step(*arguments)
    except QuantityError:
        return None

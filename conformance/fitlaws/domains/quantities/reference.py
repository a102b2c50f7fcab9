"""The reference's answer to `quantity`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from fitlaws_models.quantities import QuantityError, QuantityReader

QUANTITY_CHOICES = {"overflow": "saturate", "sum": "saturate"}


def answer_quantity(model: type[QuantityReader], texts: list[str], places: int) -> dict[str, Any]:
    reader = model(overflow=QUANTITY_CHOICES["overflow"], sum_overflow=QUANTITY_CHOICES["sum"])
    return answer_with(reader, texts, places)


def answer_with(reader: QuantityReader, texts: list[str], places: int) -> dict[str, Any]:
    counts = [_unless_refused(reader.count, text, places) for text in texts]
    return {
        "counts": counts,
        "printed": [None if count is None else reader.show(count, places) for count in counts],
        "sum": _unless_refused(reader.total, [count for count in counts if count is not None]),
    }


def _unless_refused(step: Callable[..., int], *arguments: Any) -> int | None:
    try:
        return step(*arguments)
    except QuantityError:
        return None

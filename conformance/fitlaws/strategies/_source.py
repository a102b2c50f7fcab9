"""Hypothesis as a source of choices."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from hypothesis import strategies as st

from fitlaws.core.source import Source

Draw = Callable[[st.SearchStrategy[Any]], Any]


@lru_cache(maxsize=1024)
def _below(limit: int) -> st.SearchStrategy[int]:
    return st.integers(0, limit - 1)


class HypothesisSource(Source):
    def __init__(self, draw: Draw, pins: Mapping[str, bool] | None = None) -> None:
        self.draw, self._pins = draw, pins or {}

    def below(self, limit: int) -> int:
        return int(self.draw(_below(limit)))

    def chance(self, probability: float) -> bool:
        return self.below(100) >= 100 * (1 - probability)

    def feature(self, name: str, probability: float) -> bool:
        return self._pins[name] if name in self._pins else self.chance(probability)

"""Hypothesis as a source of choices."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from hypothesis import strategies as st

from fitlaws.core.source import Source

Draw = Callable[[st.SearchStrategy[Any]], Any]


@lru_cache(maxsize=1024)
def _below(limit: int) -> st.SearchStrategy[int]:
    return st.integers(0, limit - 1)


class HypothesisSource(Source):
    def __init__(self, draw: Draw) -> None:
        self.draw = draw

    def below(self, limit: int) -> int:
        return int(self.draw(_below(limit)))

    def chance(self, probability: float) -> bool:
        return self.below(100) >= 100 * (1 - probability)

"""Adds up what of a system has run."""

from __future__ import annotations

from collections import Counter, defaultdict

from fitlaws.adapters.lines import Functions, Lines


class Account:
    """Files go by their paths."""

    def __init__(self) -> None:
        self.functions: Functions = {}
        self.lines = defaultdict[str, Counter[int]](Counter)

    def add(self, lines: Lines, functions: Functions) -> None:
        self.functions |= functions
        for file, counts in lines.items():
            self.lines[file].update(counts)

"""Finds the names in an adapter that were probably meant for an operation."""

from __future__ import annotations

import inspect
from collections.abc import Collection, Iterable, Mapping
from difflib import SequenceMatcher

from fitlaws.core.registry import OPERATIONS
from fitlaws.shimkit.runner import FACTORY


def public_methods(system: object) -> list[str]:
    """Found without running a property."""
    members = {name: inspect.getattr_static(system, name, None) for name in dir(system)}
    found = [name for name, it in members.items() if inspect.isroutine(it) or _nearly_spells(name, FACTORY)]
    return [name for name in found if not name.startswith("_")]


def find_lookalikes(answered: Collection[str], names: Iterable[str]) -> dict[str, str]:
    """For each operation that is not answered, the first of `names` that nearly spells it."""
    others = [name for name in names if name not in (*OPERATIONS, FACTORY)]
    lacking = [op for op in OPERATIONS if op not in answered]
    return {op: name for op in lacking for name in reversed(others) if _meant(name, op)}


def hint(lookalikes: Mapping[str, str]) -> str:
    """Ready to append to a message."""
    return "".join(f"; is {name!r} meant to be {_meant(name, op)!r}?" for op, name in lookalikes.items())


def _meant(name: str, op: str) -> str | None:
    """Which of the methods that answer `op` the name nearly spells."""
    methods = [op, FACTORY] if op == "history" else [op]
    return next((it for it in methods if _nearly_spells(name, it)), None)


def _nearly_spells(name: str, op: str) -> bool:
    written, meant = ("".join(filter(str.isalnum, it.casefold())) for it in (name, op))
    if len(meant) < 6 and len(written) > len(meant):
        return False  # `specs` and `matcher` are words of their own.
    likeness = SequenceMatcher(None, written, meant).ratio()
    return likeness >= (0.75 if sorted(written) == sorted(meant) else 0.85)

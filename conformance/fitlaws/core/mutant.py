"""What a mutant is, and the register of them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from attrs import frozen

Change = TypeVar("Change", bound=type)


@frozen
class Mutant:
    name: str
    as_if: str
    """Completes the sentence "Behaves as if …"."""
    family: str
    changes: tuple[type, ...]
    """Subclasses of the reference's classes. Several mutants combine by inheritance."""
    parts: tuple[str, ...] = ()
    """For a combination, the mutants that it is made of."""


MUTANTS: dict[str, Mutant] = {}


def mutant(name: str, as_if: str, family: str) -> Callable[[Change], Change]:
    """Registers a subclass of a class in `fitlaws_models` that has one realistic fault."""

    def register(change: Change) -> Change:
        assert name not in MUTANTS, name
        MUTANTS[name] = Mutant(name, as_if, family, (change,))
        return change

    return register


def combination(name: str, *parts: str) -> None:
    """Registers faults that are known to occur together."""
    members = [MUTANTS[part] for part in parts]
    changes = tuple(change for member in members for change in member.changes)
    as_if = " and ".join(member.as_if for member in members)
    MUTANTS[name] = Mutant(name, as_if, members[0].family, changes, parts)

"""The reference with one realistic fault each. Mutants prove the laws, and explain findings."""

from fitlaws.mutants import (
    allocator,
    arithmetic,
    comparisons,
    enforcer,
    ledger,
    matching,
    parts,
    quantities,
    specs,
    terms,
)  # noqa: F401
from fitlaws.mutants.catalogue import MUTANTS, Mutant

__all__ = ["MUTANTS", "Mutant"]

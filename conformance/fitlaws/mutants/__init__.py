"""The reference with one realistic fault each. Mutants prove the laws, and explain findings."""

from fitlaws.mutants import (  # noqa: F401 - importing them registers their mutants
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
)
from fitlaws.mutants.catalogue import MUTANTS, Mutant

__all__ = ["MUTANTS", "Mutant"]

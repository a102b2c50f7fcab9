"""Preemption: evicting a task for one of higher priority, or to take back what its queue borrowed."""

from fitlaws.domains.cluster.features.preemption import cases, generate, laws, mutants, promises

__all__ = ["cases", "generate", "laws", "mutants", "promises"]

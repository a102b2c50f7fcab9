"""Gangs: tasks of which at least a minimum start together, or none does."""

from fitlaws.domains.cluster.features.gangs import cases, generate, laws, mutants

__all__ = ["cases", "generate", "laws", "mutants"]

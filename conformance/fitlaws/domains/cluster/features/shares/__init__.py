"""Shared devices: a task takes a fraction of one device, or some of its memory."""

from fitlaws.domains.cluster.features.shares import cases, generate, laws, mutants

__all__ = ["cases", "generate", "laws", "mutants"]

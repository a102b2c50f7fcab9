"""Quotas: a tree of queues, each with a guarantee and a limit."""

from fitlaws.domains.cluster.features.quotas import cases, generate, laws, mutants

__all__ = ["cases", "generate", "laws", "mutants"]

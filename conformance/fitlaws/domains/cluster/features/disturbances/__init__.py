"""Histories that do not wait for the system: bursts, slow stops, spoilt calls and news, and foreign tasks."""

from fitlaws.domains.cluster.features.disturbances import (
    bursts,
    endings,
    generate,
    mutants,
    outside,
    stand_ins,
    troubles,
)

__all__ = ["bursts", "endings", "generate", "mutants", "outside", "stand_ins", "troubles"]

"""Strategies for histories with quotas, priorities, gangs, shares or disturbances, and for their pieces."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from hypothesis import strategies as st

from fitlaws.core import codec
from fitlaws.core.dialect import CHOICES
from fitlaws.core.shape import one_of
from fitlaws.core.wire import Data
from fitlaws.domains.cluster.cases import History
from fitlaws.domains.cluster.contents import Contents
from fitlaws.domains.cluster.features.disturbances.declared import DISTURBANCES, WORDS
from fitlaws.domains.cluster.history.generate import generate
from fitlaws.errors import Invalid
from fitlaws.strategies._cluster import Declared, dialect_for
from fitlaws.strategies._source import HypothesisSource
from fitlaws_models.events import GangEvent, QuotasEvent

_FEATURES: dict[str, tuple[str, Data]] = {
    "quotas": ("quota", {"quotas": "tree"}),
    "preemption": ("priority", {"preemption": ["priority"]}),
    "gangs": ("gang", {"gangs": "greedy", "gang_shapes": ["mixed", "elastic"]}),
    "shares": ("share", {"shares": ["fraction", "memory"]}),
}
"""Each with its trait, and a dialect that has it."""


def _histories(features: Collection[str], declared: Declared) -> st.SearchStrategy[History]:
    disturbances = [it for it in features if one_of(it, "features", [*_FEATURES, *WORDS]) in WORDS]
    chosen = [_FEATURES.get(it, (it, {"disturbances": disturbances})) for it in features]
    own = {choice: value for _, choices in chosen for choice, value in choices.items()}
    dialect, traits = dialect_for("history", own if declared is None else declared), {it for it, _ in chosen}
    for name in features:
        value: Any = name in dialect[DISTURBANCES] if name in WORDS else dialect[CHOICES[name]]
        if value == "unsupported" or not value or (name == "preemption" and "priority" not in value):
            raise Invalid("dialect", f"does not declare {name}" + " by priority" * (name == "preemption"))
    pins = dict.fromkeys(traits, True) | ({"named": True, "type-change": False} if "share" in traits else {})
    drawn = st.composite(lambda draw: generate(HypothesisSource(draw, pins), dialect))()
    return drawn.filter(lambda case: traits <= Contents(case).traits)


def histories(*features: str, dialect: Declared = None) -> st.SearchStrategy[Data]:
    """Whole histories that each use all of these: "quotas", "preemption", "gangs", "shares", disturbances.

    Without a dialect they have these features and the basics.
    """
    return _histories(features, dialect).map(lambda case: case.data)


def _first(feature: str, declared: Declared, kind: type) -> st.SearchStrategy[Data]:
    events = _histories([feature], declared).map(lambda case: case.events)
    return events.map(lambda each: codec.write(next(it for it in each if isinstance(it, kind))))


def queues(dialect: Declared = None) -> st.SearchStrategy[list[Data]]:
    """Trees of queues with guarantees and limits, parents first, as a `quotas` event has them."""
    return _first("quotas", dialect, QuotasEvent).map(lambda event: event["queues"])


def gangs(dialect: Declared = None) -> st.SearchStrategy[Data]:
    """Gangs, each with its minimum and its tasks."""
    return _first("gangs", dialect, GangEvent).map(lambda event: event["gang"])

"""Nodes and tasks, as plain values."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Literal, TypeAlias

from attrs import field, frozen

from fitlaws_models.resources import Ids, Reservation, Resources

Positive: TypeAlias = Annotated[int, "1 or more"]
Availability: TypeAlias = Literal["active", "pause", "drain"]
State: TypeAlias = Literal["pending", "starting", "running", "finished", "failed"]
Phase: TypeAlias = Literal["main", "init", "sidecar", "overhead"]


@frozen
class Node:
    id: str
    resources: Resources
    labels: Mapping[str, str] = field(factory=dict)
    availability: Availability = "active"
    reserved: Reservation = field(factory=dict)
    """Set aside for the system itself."""
    max_tasks: Positive | None = None
    unhealthy: Mapping[str, Ids] = field(factory=dict)
    """Devices that no task may be given. A task that holds one keeps it."""


@frozen
class Constraint:
    """A demand on one label of the node. A missing label equals nothing."""

    label: str
    op: Literal["==", "!="]
    value: str


@frozen
class Part:
    """One container of a task, or its overhead."""

    phase: Phase
    reservation: Reservation


@frozen
class Task:
    id: str
    reservation: Reservation = field(factory=dict)
    state: State = "pending"
    assignment: Resources = field(factory=dict)
    """What the task was given. It holds this only while it is starting or running."""
    constraints: tuple[Constraint, ...] = ()
    parts: tuple[Part, ...] = ()
    """If there are any, they stand in place of the reservation."""
    node: str | None = None

"""Nodes, tasks, queues and gangs, as plain values."""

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
    device_memory: Reservation = field(factory=dict)
    """How much memory each device of a kind has."""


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
    queue: str | None = None
    priority: int = 0
    device_memory: Reservation = field(factory=dict)
    """Of the one device that it reserves of such a kind, the task takes only this much memory."""


@frozen
class Queue:
    """Its amounts bound the tasks in it, and in all queues below it, together."""

    id: str
    parent: str | None = None
    guarantee: Reservation = field(factory=dict)
    """What the queue may take back from others. Of a kind that is not listed, nothing."""
    limit: Reservation = field(factory=dict)
    """A kind that is not listed has no limit."""


@frozen
class Gang:
    """Tasks of which at least `min` must start together."""

    id: str
    min: Positive
    tasks: tuple[Task, ...]

"""What the scheduler is told about nodes and tasks."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

Amount = int | Fraction
Counts = dict[str, Amount]
Resources = dict[str, Amount | list[str]]
Json = dict[str, Any]


@dataclass(slots=True)
class Node:
    id: str
    resources: Resources
    labels: dict[str, str] = field(default_factory=dict)
    availability: str = "active"
    reserved: Counts = field(default_factory=dict)
    max_tasks: int | None = None
    unhealthy: dict[str, list[str]] = field(default_factory=dict)


@dataclass(slots=True)
class Task:
    id: str
    reservation: Counts
    constraints: list[Json] = field(default_factory=list)
    state: str = "pending"
    assignment: Resources = field(default_factory=dict)
    node: str = ""

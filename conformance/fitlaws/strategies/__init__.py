"""Hypothesis strategies for your own tests. They yield plain data in the protocol's form.

`dialect` is always a declaration such as `{"fractions": 3}`; without one, only the basics are generated.
"""

from fitlaws.strategies._cluster import assignments, cases, nodes, reservations
from fitlaws.strategies._features import gangs, histories, queues
from fitlaws.strategies._machine import SchedulerMachine
from fitlaws.strategies._quantities import quantities
from fitlaws.strategies._specs import offers, specs

__all__ = [
    "SchedulerMachine",
    "assignments",
    "cases",
    "gangs",
    "histories",
    "nodes",
    "offers",
    "quantities",
    "queues",
    "reservations",
    "specs",
]

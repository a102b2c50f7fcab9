"""The log that outlives a restart."""

from dataclasses import replace
from math import ceil
from typing import Any

from .model import Node, Task


class Store:
    def __init__(self, faults: frozenset[str]) -> None:
        self.faults = faults
        self.log: list[tuple[str, Any]] = []

    def put_node(self, node: Node) -> None:
        if "health-not-stored" in self.faults:
            node = replace(node, unhealthy={})
        if "availability-not-stored" in self.faults:
            node = replace(node, availability="active")
        self.log.append(("node", node))

    def drop_node(self, node_id: str) -> None:
        self.log.append(("remove", node_id))

    def put_task(self, task: Task) -> None:
        held = task.assignment
        if "stored-amounts-rounded-up" in self.faults:
            held = {kind: it if isinstance(it, list) else ceil(it) for kind, it in held.items()}
        constraints = [] if "constraints-not-stored" in self.faults else task.constraints
        row = (task.id, task.reservation, constraints, task.state, held, task.node)
        self.log.append(("task", row))

    def replay(self) -> tuple[dict[str, Node], dict[str, Task]]:
        nodes: dict[str, Node] = {}
        tasks: dict[str, Task] = {}
        for what, record in self.log:
            if what == "task":
                tasks[record[0]] = Task(*record)
            elif what == "remove":
                nodes.pop(record, None)
            elif "replay-keeps-first-description" in self.faults:
                nodes.setdefault(record.id, record)
            else:
                nodes[record.id] = record
        return nodes, tasks

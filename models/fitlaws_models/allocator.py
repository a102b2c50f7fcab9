"""A whole scheduler: it places tasks on several nodes, and keeps a ledger of what is free."""

from __future__ import annotations

from collections.abc import Iterable

from attrs import evolve

from fitlaws_models import events
from fitlaws_models.cluster import Node, Task
from fitlaws_models.demand import Demand
from fitlaws_models.enforcer import Enforcer
from fitlaws_models.resources import Reservation, Resources


class Allocator(Enforcer, Demand):
    """Give each event to `handle`; or tell it what happened, and then call `schedule`.

    `nodes` and `tasks` are its storage and survive a restart. `free` is its memory, and is rebuilt.
    """

    def __init__(self) -> None:
        self.nodes: dict[str, Node] = {}
        self.tasks: dict[str, Task] = {}
        self.free: dict[str, Resources] = {}

    def handle(self, event: events.Event) -> events.Observation:
        self.apply(event)
        self.schedule()
        tasks = self.tasks.values()
        places = {
            it.id: events.Placement(it.node or "", it.assignment) for it in tasks if it.state == "running"
        }
        return events.Observation(places, [it.id for it in tasks if it.state == "pending"])

    def apply(self, event: events.Event) -> None:
        match event:
            case events.SubmitEvent():
                self.submit(event.task)
            case events.NodeEvent():
                self.set_node(event.node)
            case events.FinishEvent():
                self.finish(event.task)
            case events.RemoveEvent():
                self.remove_node(event.node)
            case events.ResizeEvent():
                self.resize(event.task, event.reservation)
            case events.RestartEvent():
                self.restart()

    def set_node(self, node: Node) -> None:
        """Add a node or change one. Tasks that may not stay go back to waiting."""
        self.nodes[node.id] = node
        for task_id in self.victims(node):
            self.evict(self.tasks[task_id])
        self.free[node.id] = self.room(node, self.tasks_on(node.id))

    def remove_node(self, node_id: str) -> None:
        for task in self.tasks_on(node_id):
            self.evict(task)
        del self.nodes[node_id], self.free[node_id]

    def submit(self, task: Task) -> None:
        self.tasks[task.id] = task

    def finish(self, task_id: str) -> None:
        task = self.tasks[task_id]
        if self.holds_resources(task):
            self.release(task)
        self.tasks[task_id] = evolve(task, state="finished")

    def resize(self, task_id: str, reservation: Reservation) -> None:
        """Change what a task reserves. A running task changes only if the new size fits where it is."""
        task = self.tasks[task_id]
        if task.node is None:
            self.tasks[task_id] = evolve(task, reservation=reservation)
            return
        node = self.nodes[task.node]
        room = self.room(node, [other for other in self.tasks_on(node.id) if other is not task])
        assignment = self.claim(reservation, room)
        if assignment is not None:
            self.tasks[task_id] = evolve(task, reservation=reservation, assignment=assignment)
            self.free[node.id] = self.consume(room, assignment)

    def restart(self) -> None:
        self.free = {node.id: self.room(node, self.tasks_on(node.id)) for node in self.nodes.values()}

    def schedule(self) -> None:
        """Start every waiting task that fits somewhere."""
        for task in self.waiting():
            self.place(task)

    def place(self, task: Task) -> bool:
        """Start the task, if it fits somewhere."""
        for node in self.candidates(task):
            assignment = self.offer(node, task)
            if assignment is not None:
                self.start(task, node, assignment)
                return True
        return False

    def waiting(self) -> list[Task]:
        """The queue. Any order is right."""
        return [task for task in self.tasks.values() if task.state == "pending"]

    def candidates(self, task: Task) -> Iterable[Node]:
        """The nodes to try for a task. Any order is right; this one is first fit."""
        return self.nodes.values()

    def offer(self, node: Node, task: Task) -> Resources | None:
        """What the node would assign to the task, or None if it cannot take it."""
        if not (self.is_active(node) and self.allows(node, task)):
            return None
        if node.max_tasks and not self.has_slot(node, len(self.tasks_on(node.id))):
            return None
        return self.claim(self.demand(task), self.usable(node))

    def usable(self, node: Node) -> Resources:
        return self.consume(self.free[node.id], node.unhealthy)

    def start(self, task: Task, node: Node, assignment: Resources) -> None:
        self.tasks[task.id] = evolve(task, state="running", node=node.id, assignment=assignment)
        self.free[node.id] = self.consume(self.free[node.id], assignment)

    def release(self, task: Task) -> None:
        assert task.node is not None
        self.free[task.node] = self.reclaim(self.free[task.node], task.assignment)

    def victims(self, node: Node) -> list[str]:
        tasks = self.tasks_on(node.id)
        if node.availability == "drain":
            return [task.id for task in tasks]
        return self.enforce(node, tasks)

    def evict(self, task: Task) -> None:
        self.tasks[task.id] = evolve(task, state="pending", node=None)

    def tasks_on(self, node_id: str) -> list[Task]:
        return [task for task in self.tasks.values() if task.node == node_id and self.holds_resources(task)]

    def room(self, node: Node, tasks: Iterable[Task]) -> Resources:
        """What the node has left beside these tasks."""
        left = self.capacity(node)
        for task in tasks:
            left = self.consume(left, task.assignment)
        return left

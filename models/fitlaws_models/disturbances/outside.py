"""Tasks whose node was chosen by something else."""

from fitlaws_models import events
from fitlaws_models.allocator import Allocator
from fitlaws_models.cluster import Node, Task


class Outside(Allocator):
    """A pinned task waits for room on its node. A bound one runs there, and if evicted is like any other."""

    def __init__(self) -> None:
        super().__init__()
        self.pinned: dict[str, str] = {}
        self.bound: dict[str, str] = {}
        """Those whose node is not known yet."""
        self.crowded: set[str] = set()
        """Nodes that may hold more than they have."""

    def apply(self, event: events.Event) -> None:
        if isinstance(event, events.PinnedEvent):
            self.pinned[event.task.id] = event.node
        elif isinstance(event, events.BoundEvent):
            self.bound[event.task.id] = event.node
        super().apply(event)
        for name in [name for name, node in self.bound.items() if node in self.nodes]:
            task, node = self.tasks[name], self.nodes[self.bound.pop(name)]
            if task.state == "pending" and node.availability != "drain":
                self.adopt(task, node)

    def adopt(self, task: Task, node: Node) -> None:
        self.crowded.add(node.id)
        self.start(task, node, self.demand(task))

    def allows(self, node: Node, task: Task) -> bool:
        elsewhere = task.id in self.bound or self.pinned.get(task.id, node.id) != node.id
        return not elsewhere and super().allows(node, task)

    def release(self, task: Task) -> None:
        """A ledger stops at zero, so it does not know by how much a node is over."""
        super().release(task)
        if task.node is not None and task.node in self.crowded:
            others = [it for it in self.tasks_on(task.node) if it.id != task.id]
            self.free[task.node] = self.room(self.nodes[task.node], others)

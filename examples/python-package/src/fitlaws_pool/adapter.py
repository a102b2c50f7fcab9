"""The pool's adapter. It needs nothing from fitlaws."""

from typing import Any, ClassVar

from fitlaws_pool import Pool


class LivePool:
    """One for each history. The dialect below keeps away the events that have no method here."""

    def __init__(self) -> None:
        self.pool, self.node = Pool(), None

    def on_node(self, node: dict[str, Any]) -> None:
        self.node = node["id"]
        self.pool.set_capacity(node["resources"])

    def on_submit(self, task: dict[str, Any]) -> None:
        self.pool.submit(task["id"], task["reservation"])

    def on_finish(self, task: str) -> None:
        self.pool.finish(task)

    def observe(self) -> dict[str, object]:
        running = {job: {"node": self.node, "assignment": held} for job, held in self.pool.running.items()}
        return {"running": running, "pending": self.pool.queue.keys()}


class Adapter:
    name = "pool"
    new_system = LivePool
    dialect: ClassVar = {
        "named": False,
        "max_nodes": 1,
        "restart": False,
        "node_update": "keep",
        "node_remove": "unsupported",
        "queue": "fifo",
        "sources": {
            "named": "Pool: resources are counters",
            "max_nodes": "Pool: there is one pool, and it stands for the node",
            "restart": "Pool: nothing is stored",
            "node_update": "Pool.set_capacity leaves running jobs alone",
            "node_remove": "Pool: the pool cannot go away",
            "queue": "Pool._dispatch: strictly in order",
        },
    }

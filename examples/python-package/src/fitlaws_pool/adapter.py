"""The pool's adapter. It needs nothing from fitlaws."""

from collections.abc import Iterator
from typing import Any, ClassVar

from fitlaws_pool import Pool


class Adapter:
    name = "pool"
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

    def history(self, events: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
        pool, node = Pool(), None
        for event in events:
            if event["event"] == "node":
                node = event["node"]["id"]
                pool.set_capacity(event["node"]["resources"])
            elif event["event"] == "submit":
                pool.submit(event["task"]["id"], event["task"]["reservation"])
            else:
                pool.finish(event["task"])
            running = {job: {"node": node, "assignment": dict(held)} for job, held in pool.running.items()}
            yield {"running": running, "pending": list(pool.queue)}

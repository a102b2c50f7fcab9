"""Dask's `Scheduler` and its workers' state machines, joined by a queue of messages instead of sockets.

Nothing here runs on a timer or a thread, so the cluster has settled exactly when the queue is empty.
"""

from __future__ import annotations

import inspect
import itertools
from functools import cache
from typing import Any

from distributed import worker_state_machine as machine
from distributed.scheduler import Scheduler
from distributed.security import Security
from distributed.stealing import WorkStealing
from distributed.versions import get_versions

from .mail import Mail, Nonsense
from .node import Node

CLIENT = "client"
MAX_TICKS = 20
SECURITY = Security()
VERSIONS = get_versions()
ANNOUNCED_THREADS = 1  # Nothing is stolen from a worker that has announced more threads than it has tasks.


class SocketlessScheduler(Scheduler):  # type: ignore[misc]
    """The real scheduler, less the two methods that hold a connection open."""

    def start_http_server(self, *args: Any, **kwargs: Any) -> None:
        """There is no dashboard."""

    async def handle_worker(self, comm: Node, worker: str) -> None:
        comm.send(*self.stream_comms[worker].buffer)
        self.stream_comms[worker] = comm


class Cluster:
    """Must be created, used and closed inside one running event loop."""

    def __init__(self, scratch: str) -> None:
        self.scheduler = SocketlessScheduler(
            extensions={"stealing": WorkStealing},
            local_directory=scratch,
            needs_workdir=False,
            security=SECURITY,
        )
        self.nodes: dict[str, Node] = {}
        self.names: dict[str, str] = {}
        self.mail = Mail()
        self.clock = itertools.count(1)
        self.ended: set[str] = set()
        """If one of these starts all the same, because a message is late, it returns at once."""
        self.cancelled: set[str] = set()

    def stimulus(self) -> str:
        return f"event-{next(self.clock)}"

    def _name(self, node_id: str) -> str:
        """Not the id itself, which Dask might take for an address and look up."""
        return self.names.setdefault(node_id, f"worker-{len(self.names)}")

    def _new_node(self, name: str, resources: dict[str, float]) -> Node:
        address = f"tcp://127.0.0.1:{next(self.clock)}"  # Only ever a key in the scheduler's tables.
        return Node(self, name, address, resources)

    async def set_node(self, node_id: str, resources: dict[str, float]) -> None:
        if node := self.nodes.get(node_id):
            # No call removes a resource, so one that is gone is set to 0.
            await node.set_resources(**{**dict.fromkeys(node.state.total_resources, 0), **resources})
            return
        node = self.nodes[node_id] = self._new_node(self._name(node_id), resources)
        node.tell(
            self.scheduler.add_worker,
            node,
            address=node.contact_address,
            name=node.name,
            server_id=node.contact_address,
            status="running",
            nthreads=ANNOUNCED_THREADS,
            resources=resources,
            now=0,
            memory_limit=0,
            metrics=idle_metrics(),
            services={},
            local_directory="",
            versions=VERSIONS,
            nanny=None,
            extra={},
            stimulus_id=self.stimulus(),
        )

    def remove_node(self, node_id: str) -> None:
        if node := self.nodes.pop(node_id, None):
            node.is_alive = False
            orderly = known_to(Scheduler.remove_worker, expected=True, safe=True)
            remove = self.scheduler.remove_worker
            node.tell(remove, node.contact_address, close=False, stimulus_id=self.stimulus(), **orderly)

    def submit(self, key: str, resources: dict[str, float], node_id: str | None = None) -> None:
        """The second half of `update_graph`. The first unpickles the graph on another thread."""
        annotations: dict[str, Any] = {"resources": {key: resources}}
        if node_id is not None:
            annotations["workers"] = {key: [self._name(node_id)]}
        newer = {"dependencies": {key: set()}, "span_metadata": {"collections": []}}
        self.scheduler._create_taskstate_from_graph(
            dsk={key: machine.ComputeTaskEvent.dummy(key, stimulus_id="").run_spec},
            keys={key},
            ordered={key: 0},
            client=CLIENT,
            annotations_by_type=annotations,
            global_annotations=None,
            start=next(self.clock),
            submitting_task=None,
            stimulus_id=self.stimulus(),
            **known_to(Scheduler._create_taskstate_from_graph, **newer),
        )

    def _host(self, key: str) -> Node | None:
        return next((it for it in self.nodes.values() if it.runs(key)), None)

    def end(self, key: str, fails: bool) -> None:
        """The client drops its future when it hears that the function has ended, or now if that waits."""
        self.ended.add(key)
        if node := self._host(key):
            node.end(key, fails)
            node.tell(self._release, key)
        else:
            self._release(key)

    def cancel(self, key: str) -> None:
        self.cancelled.add(key)
        self._release(key)

    def _release(self, key: str) -> None:
        self.scheduler.client_releases_keys(keys=[key], client=CLIENT, stimulus_id=self.stimulus())

    def misreport(self, key: str) -> None:
        """From another worker, or else from one that the scheduler has dropped while it was still talking."""
        if host := self._host(key):
            other = next((it for it in self.nodes.values() if it is not host), None)
            (other or self._new_node("dropped", {})).report_earlier_runs(key)

    def disturb(self, how: str) -> None:
        if how == "slow-call":
            self.mail.slow_calls += 1
        else:
            self.mail.news_trouble = how

    async def settle(self) -> None:
        """The timer that steals work ticks until it finds none to ask for."""
        stealing = self.scheduler.extensions["stealing"]
        await self.mail.settle()
        for _ in range(MAX_TICKS):
            if not 0 < len(self.scheduler.idle) < len(self.scheduler.workers):
                return  # `balance` would come to the same, more slowly.
            rounds = stealing.count
            stealing.balance()
            if stealing.count == rounds:
                return
            await self.mail.settle()

    def observe(self) -> dict[str, Any]:
        running: dict[str, Any] = {}
        pending = [key for key, task in self.scheduler.tasks.items() if task.state in ("no-worker", "queued")]
        for name, node in self.nodes.items():
            for key, task in node.state.tasks.items():
                if task in node.state.executing:
                    if key in running:
                        raise Nonsense(f"{key} runs on both {running[key]['node']} and {name}")
                    running[key] = {"node": name, "assignment": dict(task.resource_restrictions)}
                elif task.state in ("ready", "constrained"):
                    pending.append(key)
        return {
            "running": {k: it for k, it in running.items() if not self._is_abandoned(k)},
            "pending": pending,
        }

    def _is_abandoned(self, key: str) -> bool:
        """A thread cannot be stopped, so this is Dask's way to evict: it no longer waits for the result."""
        if key in self.cancelled or key in self.ended:
            return False
        return key not in self.scheduler.tasks or self.scheduler.tasks[key].state != "processing"

    async def close(self) -> None:
        """The scheduler was never started, so it has only its delayed clean-up calls to cancel."""
        await self.scheduler._ongoing_background_tasks.stop()


signature = cache(inspect.signature)


def known_to(function: Any, **arguments: Any) -> dict[str, Any]:
    """Those of `arguments` that `function` takes in this release."""
    return {name: value for name, value in arguments.items() if name in signature(function).parameters}


def idle_metrics() -> dict[str, Any]:
    """What the scheduler reads from a worker's first heartbeat."""
    return {
        "bandwidth": {"total": 100_000_000, "workers": {}, "types": {}},
        "digests_total_since_heartbeat": {},
        "managed_bytes": 0,
        "memory": 0,
        "spilled_bytes": {"memory": 0, "disk": 0},
    }

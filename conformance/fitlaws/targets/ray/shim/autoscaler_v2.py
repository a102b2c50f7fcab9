"""The bin packing and label selectors of Ray's second autoscaler."""

from __future__ import annotations

import inspect
from typing import Any

import ray
from ray.autoscaler.v2.instance_manager.config import NodeTypeConfig
from ray.autoscaler.v2.scheduler import (
    ResourceDemandScheduler,
    ResourceRequestSource,
    SchedulingNode,
    SchedulingRequest,
)
from ray.autoscaler.v2.schema import AutoscalerInstance
from ray.autoscaler.v2.utils import ResourceRequestUtil
from ray.core.generated import common_pb2
from ray.core.generated.autoscaler_pb2 import NodeState, NodeStatus
from ray.core.generated.instance_manager_pb2 import Instance, NodeKind

from .wire import AdapterError, Json, Nonsense, bundle, read_dialect, totals

HAS_LABELS = "label_selectors" in inspect.signature(ResourceRequestUtil.make).parameters

NODE_TYPE = "worker"
CASES = {"has_resource": 300, "history": 600}


def make_request(resources: dict[str, float], conditions: list[tuple[str, bool, list[str]]]) -> Any:
    """Each condition is a label, whether it is negated, and its values."""
    if not conditions:
        return ResourceRequestUtil.make(resources)
    selector = [
        (label, common_pb2.LABEL_OPERATOR_NOT_IN if negated else common_pb2.LABEL_OPERATOR_IN, values)
        for label, negated, values in conditions
    ]
    return ResourceRequestUtil.make(resources, label_selectors=[selector])


def is_feasible(request: Any, resources: dict[str, float], labels: dict[str, str]) -> bool:
    """A whole scheduling round on a cluster of one idle node that may not grow."""
    cluster = SchedulingRequest(
        disable_launch_config_check=True,
        node_type_configs={NODE_TYPE: NodeTypeConfig(NODE_TYPE, min_worker_nodes=0, max_worker_nodes=1)},
        current_instances=[_instance("node", resources, labels)],
        resource_requests=ResourceRequestUtil.group_by_count([request]),
    )
    return not ResourceDemandScheduler().schedule(cluster).infeasible_resource_requests


def _instance(node_id: str, resources: dict[str, float], labels: dict[str, str]) -> Any:
    state = NodeState(total_resources=resources, available_resources=resources, status=NodeStatus.RUNNING)
    if labels:
        state.labels.update(labels)
    record = Instance(
        instance_id=node_id, instance_type=NODE_TYPE, status=Instance.RAY_RUNNING, node_kind=NodeKind.WORKER
    )
    return AutoscalerInstance(ray_node=state, im_instance=record)


class Packing:
    """One scheduling context, kept from event to event. It has no node types, so it launches nothing."""

    def __init__(self) -> None:
        empty = SchedulingRequest(disable_launch_config_check=True)
        self.context = ResourceDemandScheduler.ScheduleContext.from_schedule_request(empty)
        self.waiting: dict[str, Any] = {}
        self.placed: dict[str, list[str]] = {}

    def play(self, event: Json) -> Json:
        if event["event"] == "node":
            node = event["node"]
            instance = _instance(node["id"], totals(node), node.get("labels", {}))
            self.context.update([*self.context.get_nodes(), SchedulingNode.new(instance, {}, True)])
        elif event["event"] == "submit":
            task = event["task"]
            conditions = [(c["label"], c["op"] == "!=", [c["value"]]) for c in task.get("constraints", [])]
            self.waiting[task["id"]] = make_request(bundle(task["reservation"]), conditions)
        else:
            raise AdapterError(f"the autoscaler only packs, and has no event {event['event']!r}")
        if self.waiting:
            ResourceDemandScheduler._sched_resource_requests(self.context, list(self.waiting.values()))
            self._name_new_placements()
        running = {task: {"node": node_id} for node_id, tasks in self.placed.items() for task in tasks}
        return {"running": running, "pending": list(self.waiting)}

    def _name_new_placements(self) -> None:
        """A node lists the requests that it took, without names. Equal requests are interchangeable."""
        for node in self.context.get_nodes():
            tasks = self.placed.setdefault(node.im_instance_id, [])
            for request in node.get_sched_requests(ResourceRequestSource.PENDING_DEMAND)[len(tasks) :]:
                task = next((name for name, waiting in self.waiting.items() if waiting == request), None)
                if task is None:
                    raise Nonsense(f"{node.im_instance_id} took a request that was not waiting")
                tasks.append(task)
                del self.waiting[task]


def _dialect() -> Json:
    dialect = read_dialect("ray_autoscaler_v2")
    if not HAS_LABELS:
        del dialect["labels"], dialect["sources"]["labels"]
    return dialect


class Autoscaler:
    name = "ray-autoscaler-v2"
    version = ray.__version__
    operations = ("has_resource", "history")
    dialect = _dialect()
    cases = CASES

    def has_resource(self, want: Json, available: Json) -> bool:
        return is_feasible(make_request(bundle(want), []), bundle(available), {})

    def history(self, events: list[Json]) -> list[Json]:
        packing = Packing()
        return [packing.play(event) for event in events]


ADAPTER = Autoscaler()

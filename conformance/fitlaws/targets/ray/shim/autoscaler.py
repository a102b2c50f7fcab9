"""The bin packing of Ray's first autoscaler."""

from __future__ import annotations

import ray
from ray._raylet import IMPLICIT_RESOURCE_PREFIX
from ray.autoscaler._private.resource_demand_scheduler import get_bin_pack_residual

from .wire import AdapterError, Json, Nonsense, bundle, one_node_each, read_dialect, totals

CASES = {"has_resource": 1000, "history": 1000}


class Autoscaler:
    name = "ray-autoscaler"
    version = ray.__version__
    operations = ("has_resource", "history")
    dialect = read_dialect("ray_autoscaler")
    cases = CASES

    def has_resource(self, want: Json, available: Json) -> bool:
        unfulfilled, _ = get_bin_pack_residual([bundle(available)], [bundle(want)])
        return not unfulfilled

    def history(self, events: list[Json]) -> list[Json]:
        """Each round packs what the last one left over into the room that the last one left.

        The packer does not say where a demand went. So each also asks for an implicit resource named
        after its task: every node has one of those, and lists it once it has been used.
        """
        node_ids: list[str] = []
        room: list[dict[str, float]] = []
        waiting: list[dict[str, float]] = []
        observations = []
        for event in events:
            if event["event"] == "node":
                node_ids.append(event["node"]["id"])
                room.append(totals(event["node"]))
            elif event["event"] == "submit":
                task = event["task"]
                waiting.append({**bundle(task["reservation"]), IMPLICIT_RESOURCE_PREFIX + task["id"]: 1.0})
            else:
                raise AdapterError(f"the autoscaler only packs, and has no event {event['event']!r}")
            waiting, room = get_bin_pack_residual(room, waiting)
            if len(room) != len(node_ids):
                raise Nonsense(f"the packer was given {len(node_ids)} nodes, and gave back {len(room)}")
            placed = one_node_each(
                (task_id, node_id)
                for node_id, resources in zip(node_ids, room, strict=True)
                for task_id in _tasks(resources)
            )
            running = {task_id: {"node": node_id} for task_id, node_id in placed.items()}
            pending = [task_id for demand in waiting for task_id in _tasks(demand)]
            observations.append({"running": running, "pending": pending})
        return observations


def _tasks(resources: dict[str, float]) -> list[str]:
    marks = [name for name in resources if name.startswith(IMPLICIT_RESOURCE_PREFIX)]
    return [name.removeprefix(IMPLICIT_RESOURCE_PREFIX) for name in marks]


ADAPTER = Autoscaler()

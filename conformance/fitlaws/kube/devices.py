"""How named devices are advertised, asked for and read back: by DRA, or in one of Volcano's pools."""

from __future__ import annotations

from collections.abc import Callable, Collection
from fractions import Fraction

from fitlaws.core.wire import Data, show, show_number
from fitlaws.domains.cluster.arithmetic import demand, ids_in
from fitlaws.kube.names import DOMAIN, name
from fitlaws_models import Node, Task
from fitlaws_models.resources import Reservation

DRA = "resource.k8s.io/v1"
Make = Callable[[str, str, str], Data]
"""Begins an object of the history's from its apiVersion, kind and name."""


class Pool:
    """One history's devices. `shared` has the kinds of which some task wants a part."""

    def __init__(self, kinds: Collection[str], shared: dict[str, str], make: Make) -> None:
        self.kinds, self._shared, self._make = kinds, shared, make
        self._ids: dict[tuple[str, str], list[str]] = {}

    def classes(self) -> list[Data]:
        """What all histories have in common."""
        return []

    def advertise(self, node: Node, manifest: Data) -> list[Data]:
        """Adds to the node's manifest, and returns any further objects."""
        raise NotImplementedError

    def request(self, reservation: Reservation, device_memory: Reservation) -> dict[str, str]:
        """The devices among a container's resources, or a queue's."""
        raise NotImplementedError

    def claims(self, task: Task, pod: Data) -> list[Data]:
        """Adds to the pod's manifest, and returns any further objects."""
        return []

    def held(self, pod: Data, claims: list[Data]) -> dict[str, list[str]]:
        raise NotImplementedError

    def _numbered(self, node: Node, node_name: str, kind: str) -> list[str]:
        """All the ids that the node has had, in order of first appearance."""
        known = self._ids.setdefault((node_name, kind), [])
        known += [it for it in ids_in(node.resources, kind) if it not in known]
        return known

    def _id(self, node_name: str, kind: str, number: int) -> str:
        known = self._ids.get((node_name, kind), [])
        return known[number] if 0 <= number < len(known) else f"number {number}"


class Claims(Pool):
    """Dynamic resource allocation: a slice for each node and kind, and one claim for each pod."""

    def classes(self) -> list[Data]:
        return [
            {
                "apiVersion": DRA,
                "kind": "DeviceClass",
                "metadata": {"name": _driver(kind)},
                "spec": {"selectors": [{"cel": {"expression": f'device.driver == "{_driver(kind)}"'}}]},
            }
            for kind in self.kinds
        ]

    def advertise(self, node: Node, manifest: Data) -> list[Data]:
        node_name, slices = manifest["metadata"]["name"], []
        for kind in self.kinds:
            known = self._numbered(node, node_name, kind)
            if devices := [
                self._device(node, kind, it, known.index(it)) for it in ids_in(node.resources, kind)
            ]:
                pool = {"name": node_name, "generation": 1, "resourceSliceCount": 1}
                spec = {"driver": _driver(kind), "nodeName": node_name, "pool": pool, "devices": devices}
                slices.append(
                    self._make(DRA, "ResourceSlice", f"{name(node.id)}.{name(kind)}") | {"spec": spec}
                )
        return slices

    def _device(self, node: Node, kind: str, device_id: str, number: int) -> Data:
        device: Data = {"name": f"device-{number}"}
        if device_id in node.unhealthy.get(kind, ()):
            device["taints"] = [{"key": f"{DOMAIN}/unhealthy", "effect": "NoSchedule"}]
        if capacity := self._shared.get(kind):
            whole = node.device_memory.get(kind, 0) if capacity == "memory" else 1
            device |= {"allowMultipleAllocations": True, "capacity": {capacity: {"value": str(whole)}}}
        return device

    def request(self, reservation: Reservation, device_memory: Reservation) -> dict[str, str]:
        return {}

    def claims(self, task: Task, pod: Data) -> list[Data]:
        requests = []
        for kind, count in demand(task).items():
            if count and kind in self.kinds:
                wanted: Data = {"deviceClassName": _driver(kind), "count": max(1, int(count))}
                if share := task.device_memory.get(kind) or (type(count) is Fraction and count):
                    wanted["capacity"] = {"requests": {self._shared[kind]: show_number(share)}}
                requests.append({"name": name(kind), "exactly": wanted})
        if not requests:
            return []
        claim = self._make(DRA, "ResourceClaim", "") | {"metadata": {**pod["metadata"]}}
        pod["spec"]["resourceClaims"] = [{"name": "devices", "resourceClaimName": claim["metadata"]["name"]}]
        return [claim | {"spec": {"devices": {"requests": requests}}}]

    def held(self, pod: Data, claims: list[Data]) -> dict[str, list[str]]:
        held: dict[str, list[str]] = {}
        kinds, node_name = {_driver(kind): kind for kind in self.kinds}, pod["spec"]["nodeName"]
        for claim in claims:
            for it in claim.get("status", {}).get("allocation", {}).get("devices", {}).get("results", []):
                kind, number = kinds.get(it["driver"], it["driver"]), it["device"].removeprefix("device-")
                here = it["pool"] == node_name and number.isdecimal()
                device = self._id(node_name, kind, int(number)) if here else f"{it['pool']}/{it['device']}"
                held.setdefault(kind, []).append(device)
        return held


def _driver(kind: str) -> str:
    return f"{name(kind)}.example.com"


class GPUNumbers(Pool):
    """Volcano's whole cards, known by index. One that has gone from below the highest counts as unhealthy."""

    def advertise(self, node: Node, manifest: Data) -> list[Data]:
        for kind in self.kinds & node.resources.keys():
            known, present = (
                self._numbered(node, manifest["metadata"]["name"], kind),
                ids_in(node.resources, kind),
            )
            count = max((known.index(it) + 1 for it in present), default=0)
            _offer(manifest, {"volcano.sh/gpu-number": count, "volcano.sh/gpu-memory": 0})
            usable = set(present) - set(node.unhealthy.get(kind, ()))
            if unusable := [str(index) for index, it in enumerate(known[:count]) if it not in usable]:
                manifest["metadata"]["annotations"]["volcano.sh/gpu-unhealthy-ids"] = ",".join(unusable)
        return []

    def request(self, reservation: Reservation, device_memory: Reservation) -> dict[str, str]:
        count = next((reservation[it] for it in self.kinds if it in reservation), None)
        return {} if count is None else {"volcano.sh/gpu-number": str(count)}

    def held(self, pod: Data, claims: list[Data]) -> dict[str, list[str]]:
        indexes = pod["metadata"].get("annotations", {}).get("volcano.sh/gpu-index", "").split(",")
        numbers = [int(it) for it in indexes if it.isdecimal()]
        return {
            kind: [self._id(pod["spec"]["nodeName"], kind, it) for it in numbers]
            for kind in self.kinds
            if numbers
        }


class VirtualGPUs(Pool):
    """Volcano's vGPUs in hami-core mode. A whole card is asked for by all of its cores."""

    _SLOTS, _CORES = 1000, 100

    def advertise(self, node: Node, manifest: Data) -> list[Data]:
        for kind in self.kinds & node.resources.keys():
            known, present = (
                self._numbered(node, manifest["metadata"]["name"], kind),
                ids_in(node.resources, kind),
            )
            memory, unhealthy = int(node.device_memory.get(kind, 1)), node.unhealthy.get(kind, ())
            manifest["metadata"]["annotations"]["volcano.sh/node-vgpu-register"] = "".join(
                f"GPU-{known.index(it)}-,{self._SLOTS},{memory},NVIDIA,{show(it not in unhealthy)},hami-core:"
                for it in present
            )
            each = {"number": self._SLOTS, "memory": memory, "cores": self._CORES}
            _offer(manifest, {f"volcano.sh/vgpu-{what}": it * len(present) for what, it in each.items()})
        return []

    def request(self, reservation: Reservation, device_memory: Reservation) -> dict[str, str]:
        wanted = {}
        for kind in filter(reservation.get, self.kinds):
            part = ("memory", device_memory[kind]) if kind in device_memory else ("cores", self._CORES)
            wanted = {
                f"volcano.sh/vgpu-{what}": str(it) for what, it in (("number", reservation[kind]), part)
            }
        return wanted

    def held(self, pod: Data, claims: list[Data]) -> dict[str, list[str]]:
        cards = pod["metadata"].get("annotations", {}).get("volcano.sh/vgpu-ids-new", "").split("GPU-")[1:]
        numbers = [int(it.partition("-")[0]) for it in cards]
        return {
            kind: [self._id(pod["spec"]["nodeName"], kind, it) for it in numbers]
            for kind in self.kinds
            if numbers
        }


def _offer(node: Data, amounts: dict[str, int]) -> None:
    for key in ("capacity", "allocatable"):
        node["status"][key] |= {resource: str(amount) for resource, amount in amounts.items()}


POOLS: dict[str, type[Pool]] = {"dra": Claims, "volcano-gpu-number": GPUNumbers, "volcano-vgpu": VirtualGPUs}

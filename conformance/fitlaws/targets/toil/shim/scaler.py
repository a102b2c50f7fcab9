"""The bin packing of Toil's cluster scaler. No provisioner is made, so no cloud is asked anything."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from toil.options.common import defaultTargetTime
from toil.provisioners.abstractProvisioner import Shape
from toil.provisioners.clusterScaler import BinPackedFit, binPacking
from toil.version import baseVersion

HOUR = 3600  # Each job lasts as long as a node's reservation, so none is planned to follow another.


def shape(resources: dict[str, Any]) -> Any:
    cores = float(resources.get("cpu", 0))
    return Shape(HOUR, resources.get("memory", 0), cores, resources.get("disk", 0), preemptible=False)


class Live:
    """The node is the first that the scaler plans. A task waits if the scaler plans another for it."""

    def __init__(self) -> None:
        self.packer: Any = None
        self.early: list[dict[str, Any]] = []  # Submitted before there is a node type to pack them into.
        self.running: dict[str, dict[str, str]] = {}
        self.elsewhere: list[str] = []
        self.rejected: list[str] = []

    def on_node(self, node: dict[str, Any]) -> None:
        self.node, self.packer = node["id"], BinPackedFit([shape(node["resources"])])
        while self.early:
            self.on_submit(self.early.pop(0))

    def on_submit(self, task: dict[str, Any]) -> None:
        if not self.packer:
            self.early.append(task)
            return
        # The packer does not say where a job went, but the reservation that takes it gets a new shape.
        (planned,) = self.packer.nodeReservations.values()
        before = planned[0].shape if planned else None
        if self.packer.binPack([shape(task["reservation"])]):
            self.rejected.append(task["id"])
        elif planned and planned[0].shape is not before:
            self.running[task["id"]] = {"node": self.node}
        else:
            self.elsewhere.append(task["id"])

    def observe(self) -> dict[str, Any]:
        pending = [task["id"] for task in self.early] + self.elsewhere
        return {"running": self.running, "pending": pending, "rejected": self.rejected}


class Scaler:
    name, version, operations, new_system = "toil-scaler", baseVersion, ("has_resource", "history"), Live
    dialect = json.loads(Path(__file__).with_name("dialect-scaler.json").read_text(encoding="utf-8"))

    def has_resource(self, want: dict[str, Any], available: dict[str, Any]) -> bool:
        _, could_not_fit = binPacking([shape(available)], [shape(want)], defaultTargetTime)
        return not could_not_fit


ADAPTER = Scaler()

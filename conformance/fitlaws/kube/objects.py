"""One history's nodes, tasks, gangs and queues as Kubernetes objects."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

from fitlaws.core.wire import Data
from fitlaws.domains.cluster.choices import DEVICE_KINDS, KINDS, NAMED
from fitlaws.kube.devices import POOLS
from fitlaws.kube.names import OWNER, label, name, quantities, word
from fitlaws.kube.settings import KubeSettings
from fitlaws.kube.templates import filled, merged
from fitlaws_models import Node, Part, Queue, Task
from fitlaws_models.resources import Reservation

MANY_PODS = 1 << 20
_IMAGE = "registry.k8s.io/pause:3.10"


def priority_class(priority: int) -> Data:
    metadata = {"name": f"fitlaws{priority:+}".replace("+", ".")}
    return {
        "apiVersion": "scheduling.k8s.io/v1",
        "kind": "PriorityClass",
        "metadata": metadata,
        "value": priority,
    }


def _class_name(priority: int) -> str | None:
    return priority_class(priority)["metadata"]["name"] if priority else None


class Objects:
    """Each method gives manifests in the order in which they are to be made, with the main one last."""

    def __init__(self, settings: KubeSettings, owner: str, tasks: Sequence[Task] = ()) -> None:
        self._settings, self.owner, dialect = settings, owner, settings.dialect
        kinds = dialect[DEVICE_KINDS] or [kind for kind, it in dialect[KINDS].items() if it.named]
        shared = {
            kind: "fraction"
            for it in tasks
            for kind, count in it.reservation.items()
            if type(count) is Fraction
        }
        shared |= {kind: "memory" for it in tasks for kind in it.device_memory}
        self.pool = POOLS[settings.devices](
            dict.fromkeys(kinds if dialect[NAMED] else ()).keys(), shared, self._make
        )
        self._priorities = sorted({it.priority for it in tasks} - {0})

    def common(self) -> list[Data]:
        """What it needs and may share with other histories."""
        return [*self.pool.classes(), *map(priority_class, self._priorities)]

    def name_of(self, own_id: str) -> str:
        return f"{self.owner}-{name(own_id)}"

    def _make(self, version: str, kind: str, own_name: str) -> Data:
        metadata = {"name": f"{self.owner}-{own_name}", "labels": {OWNER: self.owner}}
        return {"apiVersion": version, "kind": kind, "metadata": metadata}

    def _amounts(self, amounts: Reservation, device_memory: Reservation | None = None) -> dict[str, str]:
        discrete = {kind: it for kind, it in amounts.items() if kind not in self.pool.kinds}
        return quantities(discrete) | self.pool.request(amounts, device_memory or {})

    def node(self, node: Node) -> list[Data]:
        """As its kubelet would describe it, which always lists cpu and memory."""
        capacity = {"cpu": 0, "memory": 0} | {
            kind: it for kind, it in node.resources.items() if type(it) is int
        }
        capacity = {kind: it for kind, it in capacity.items() if kind not in self.pool.kinds}
        left = {kind: it - node.reserved.get(kind, 0) for kind, it in capacity.items()}
        pods = {"pods": str(node.max_tasks or MANY_PODS)}
        manifest = self._make("v1", "Node", name(node.id))
        labels = {label(key): word(value) for key, value in node.labels.items()}
        manifest["metadata"]["labels"] |= labels | {"kubernetes.io/hostname": self.name_of(node.id)}
        manifest["metadata"]["annotations"] = {"kwok.x-k8s.io/node": "fake"}
        manifest["spec"] = {"unschedulable": node.availability == "pause"}
        manifest["status"] = {
            "capacity": quantities(capacity) | pods,
            "allocatable": quantities(left) | pods,
            "conditions": [{"type": "Ready", "status": "True"}],
        }
        return [*self.pool.advertise(node, manifest), manifest]

    def queue(self, queue: Queue) -> Data:
        template = self._settings.queue
        assert template
        values = {
            "queue": self.name_of(queue.id),
            "parent": template.root if queue.parent is None else self.name_of(queue.parent),
            "guarantee": self._amounts(queue.guarantee),
            "limit": self._amounts(queue.limit),
        }
        return self._own(filled(template.manifest, values), name(queue.id))

    def _own(self, manifest: Data, own_name: str) -> Data:
        return merged(manifest, self._make(manifest["apiVersion"], manifest["kind"], own_name))

    def _values(self, task: Task, group: Data | None, least: int) -> dict[str, object]:
        default = self._settings.queue and self._settings.queue.default
        return {
            "group": group and group["metadata"]["name"],
            "min": least,
            "queue": default if task.queue is None else self.name_of(task.queue),
            "priority": task.priority,
            "priority_class": _class_name(task.priority),
        }

    def group(self, task: Task, gang: str | None = None, least: int = 1) -> Data | None:
        """That of a gang with this member, or of the task alone if the scheduler wants one."""
        template = self._settings.group
        if not template or (gang is None and not template.every_task):
            return None
        own_name = f"task-{name(task.id)}" if gang is None else f"gang-{name(gang)}"
        values = self._values(task, self._make("", "", own_name), least)
        return self._own(filled(template.manifest, values), own_name)

    def pod(
        self, task: Task, life: int, group: Data | None, least: int = 1, pinned: str | None = None
    ) -> list[Data]:
        """`life` counts the task's earlier pods."""
        own_name = name(task.id) + (f".{life}" if life else "")
        pod, before = self._make("v1", "Pod", own_name), []
        pod["spec"] = spec = {
            "schedulerName": self._settings.scheduler_name,
            "nodeSelector": {OWNER: self.owner},
            **self.containers(task),
        }
        if task.priority:
            spec["priorityClassName"] = _class_name(task.priority)
        if term := self._requirements(task, pinned):
            required = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}
            spec["affinity"] = {"nodeAffinity": required}
        overheads = (Counter(it.reservation) for it in task.parts if it.phase == "overhead")
        if overhead := self._amounts(sum(overheads, Counter[str]())):  # Admission copies it to the pod.
            runtime = self._make("node.k8s.io/v1", "RuntimeClass", own_name)
            before.append(runtime | {"handler": "runc", "overhead": {"podFixed": overhead}})
            spec["runtimeClassName"] = runtime["metadata"]["name"]
        before += self.pool.claims(task, pod)
        for template in (group and self._settings.group, self._settings.queue):
            pod = merged(pod, filled(template.pod, self._values(task, group, least))) if template else pod
        return [*before, merged(self._settings.pod, pod)]

    def containers(self, task: Task) -> Data:
        lists: Data = {}
        for number, part in enumerate(task.parts or [Part("main", task.reservation)]):
            if part.phase != "overhead":
                requests = self._amounts(part.reservation, task.device_memory)
                limits = {resource: it for resource, it in requests.items() if "/" in resource}
                resources = {key: it for key, it in (("requests", requests), ("limits", limits)) if it}
                container = {"name": f"{part.phase}-{number}", "image": _IMAGE, "resources": resources}
                container |= {"restartPolicy": "Always"} if part.phase == "sidecar" else {}
                lists.setdefault("containers" if part.phase == "main" else "initContainers", []).append(
                    container
                )
        return lists

    def _requirements(self, task: Task, pinned: str | None) -> Data:
        term: Data = {}
        for it in task.constraints:
            wanted = {
                "key": label(it.label),
                "operator": "In" if it.op == "==" else "NotIn",
                "values": [word(it.value)],
            }
            term.setdefault("matchExpressions", []).append(wanted)
        if pinned is not None:
            term["matchFields"] = [
                {"key": "metadata.name", "operator": "In", "values": [self.name_of(pinned)]}
            ]
        return term

"""The users, kubelets and controllers of one history. They turn its events into writes to the API."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto
from typing import Protocol

from attrs import define, evolve, field

from fitlaws.core.wire import Data
from fitlaws.errors import Refused
from fitlaws.kube.objects import Objects
from fitlaws.kube.templates import changes
from fitlaws_models import Node, Task, events


class Writer(Protocol):
    """Objects are named by their manifests. To change or delete one that has gone is no error."""

    def create(self, manifest: Data) -> None: ...

    def patch(self, manifest: Data, patch: Data, subresource: str = "") -> None: ...

    def delete(self, manifest: Data, gracefully: bool = False) -> None: ...


def put(api: Writer, old: Data | None, new: Data) -> None:
    if old is None:
        api.create(new)
        if "status" in new and new["kind"] != "Node":  # Only a node is made with its status.
            api.patch(new, {"status": new["status"]}, "status")
    elif patch := changes(old, new):
        api.patch(new, patch)


class Need(Enum):
    """What must happen before a history goes on."""

    HEARD = auto()
    """The scheduler has heard of all that was written."""
    TIME = auto()
    """Likewise, but there is no hurry."""
    RESTART = auto()


@define(eq=False)
class Job:
    """A task that has not ended, and its present pod."""

    task: Task
    group: Data | None
    least: int = 1
    pinned: str | None = None
    lives: int = 0
    manifests: list[Data] = field(factory=list)
    node: str | None = None
    cancelled: bool = False

    @property
    def pod(self) -> Data:
        return self.manifests[-1]


class Actors:
    def __init__(self, objects: Objects, api: Writer) -> None:
        self.objects, self._api = objects, api
        self.jobs: dict[str, Job] = {}
        self._nodes: dict[str, list[Data]] = {}
        self._queues: dict[str, Data] = {}

    def play(self, event: events.Event) -> Iterator[Need]:
        match event:
            case events.BurstEvent():
                for each in event.events:
                    yield from self.play(each)
            case events.NodeEvent():
                yield from self._describe(event.node)
            case events.RemoveEvent():
                yield from self._remove(event.node)
            case events.RestartEvent():
                yield Need.RESTART
            case events.QuotasEvent():
                for queue in event.queues:
                    put(self._api, self._queues.get(queue.id), manifest := self.objects.queue(queue))
                    self._queues[queue.id] = manifest
            case events.GangEvent(gang):
                group = self._made(self.objects.group(gang.tasks[0], gang.id, gang.min))
                for task in gang.tasks:
                    self._start(Job(task, group, gang.min))
            case events.SubmitEvent(task):
                pinned = event.node if isinstance(event, events.PinnedEvent) else None
                job = Job(task, self._made(self.objects.group(task)), pinned=pinned)
                self._start(job, event.node if isinstance(event, events.BoundEvent) else None)
            case events.FinishEvent(name) if name in self.jobs:
                self._end(self.jobs[name], "Failed" if isinstance(event, events.FailEvent) else "Succeeded")
            case events.CancelEvent(name) if name in self.jobs:
                self._cancel(self.jobs[name])
            case events.ResizeEvent(name) if name in self.jobs:
                self._resize(
                    self.jobs[name], evolve(self.jobs[name].task, reservation=event.reservation, parts=())
                )

    def run(self, job: Job, node: str) -> None:
        """The kubelet starts a pod that was bound."""
        job.node = node
        self._api.patch(job.pod, {"status": {"phase": "Running"}}, "status")

    def replace(self, job: Job) -> None:
        """The job's pod ends at once, and its controller makes another unless it was cancelled."""
        self._delete(job.manifests)
        if job.cancelled:
            self._forget(job)
        else:
            self._start(job)

    def _made(self, manifest: Data | None) -> Data | None:
        if manifest:
            put(self._api, None, manifest)
        return manifest

    def _delete(self, manifests: list[Data]) -> None:
        for manifest in reversed(manifests):
            self._api.delete(manifest)

    def _describe(self, node: Node) -> Iterator[Need]:
        """A node is cordoned while several of its objects change, lest a pod be bound to a mixture."""
        *slices, new = self.objects.node(node)
        *old_slices, old = self._nodes.get(node.id) or [{}]
        self._nodes[node.id] = [*slices, new]
        rewritten = changes(old, new) | {"spec": None}
        mixed = (
            old
            and old_slices != slices
            and (len(rewritten) > 1 or old["spec"] != new["spec"] or len(slices + old_slices) > 2)
        )
        if old and (mixed or new["spec"]["unschedulable"]):
            put(self._api, old, old := old | {"spec": {"unschedulable": True}})
        if mixed:
            yield Need.HEARD
        gone = {it["metadata"]["name"]: it for it in old_slices}
        for each in slices:
            put(self._api, gone.pop(each["metadata"]["name"], None), each)
        self._delete(list(gone.values()))
        if old and old_slices != slices:
            yield Need.HEARD
        if not old:
            put(self._api, None, new)
            return
        del rewritten["spec"]
        self._api.patch(new, rewritten, "status")  # Labels may go with the status, and so in one write.
        put(self._api, new | {"spec": old["spec"]}, new)

    def _remove(self, node: str) -> Iterator[Need]:
        """Its pods are collected once the scheduler knows, or their successors could be bound there."""
        if manifests := self._nodes.pop(node, None):
            self._delete(manifests[-1:])
            yield Need.HEARD
            self._delete(manifests[:-1])
            for job in [it for it in self.jobs.values() if it.node == node]:
                self.replace(job)

    def _start(self, job: Job, node: str | None = None) -> None:
        self.jobs[job.task.id] = job
        job.manifests = self.objects.pod(job.task, job.lives, job.group, job.least, job.pinned)
        job.lives, job.node = job.lives + 1, None
        if node is not None:
            job.pod["spec"]["nodeName"] = self.objects.name_of(node)
        for manifest in job.manifests:
            self._api.create(manifest)
        if node is not None:
            self.run(job, node)

    def _end(self, job: Job, phase: str) -> None:
        """A pod that ran stays in the API, as a Job's does, unless it is being deleted."""
        if job.node is not None:
            self._api.patch(job.pod, {"status": {"phase": phase}}, "status")
        self._delete(job.manifests if job.node is None or job.cancelled else job.manifests[:-1])
        self._forget(job)

    def _forget(self, job: Job) -> None:
        del self.jobs[job.task.id]
        if job.group and not any(it.group is job.group for it in self.jobs.values()):
            self._api.delete(job.group)

    def _cancel(self, job: Job) -> None:
        if job.node is None:
            self._end(job, "")
        else:
            job.cancelled = True
            self._api.delete(job.pod, gracefully=True)

    def _resize(self, job: Job, task: Task) -> None:
        """In place, where the API allows that. Otherwise a waiting pod is made anew."""
        job.task = task
        try:
            self._api.patch(
                job.pod, {"spec": {"initContainers": None} | self.objects.containers(task)}, "resize"
            )
            if any(it["kind"] == "RuntimeClass" for it in job.manifests):
                raise Refused("a pod's overhead cannot change")
        except Refused:
            if job.node is not None:
                raise
            self.replace(job)

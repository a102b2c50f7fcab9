"""Evidence that the scheduler has heard all that was written.

Each watch keeps its order. So a pod that is made last, and fits only by the last change to a node, can be
bound only by a scheduler that has caught up on both. Likewise for devices, groups and queues.
"""

from __future__ import annotations

import time
from collections.abc import Callable

from attrs import evolve

from fitlaws.core.wire import Data
from fitlaws.domains.cluster.choices import QUEUE
from fitlaws.kube.actors import put
from fitlaws.kube.api import Api
from fitlaws.kube.names import label
from fitlaws.kube.objects import MANY_PODS, Objects
from fitlaws.kube.settings import KubeSettings
from fitlaws.kube.view import Pods
from fitlaws_models import Node, Queue, Task

_BEACON = "beacon"
_FIRST_RETRY = 1.0


class Beacon:
    def __init__(self, settings: KubeSettings, api: Api, pods: Pods) -> None:
        self._settings, self._api, self._pods = settings, api, pods
        # It goes last, so that all other pods have had their turn, unless one of them may block the queue.
        self._task = Task("", {_BEACON: 1}, priority=-(10**9) if settings.dialect[QUEUE] == "any" else 10**9)
        self.objects = Objects(settings, _BEACON, [self._task])
        self._round = 0
        self._node: Data | None = None
        self._sent: list[Data] = []

    def shine(self, check: Callable[[float], None]) -> None:
        """Returns once a pod is bound. Meanwhile `check` is told the seconds so far, and may raise."""
        self._round += 1
        mark, task, written = str(self._round), self._task, self._api.written
        node = Node("node", {_BEACON: MANY_PODS}, {_BEACON: mark})
        if "ResourceSlice" in written:  # Those of earlier rounds are still held, so only this device will do.
            kind = next(iter(self.objects.pool.kinds))
            task = evolve(task, reservation={**task.reservation, kind: 1})
            devices, _ = self.objects.node(evolve(node, resources={kind: ["A"]}))
            devices["spec"]["pool"]["name"] = devices["metadata"]["name"] = self.objects.name_of(mark)
            put(self._api, None, devices)
        if self._settings.queue and self._settings.queue.manifest["kind"] in written:
            task = evolve(task, queue=mark)
            put(self._api, None, self.objects.queue(Queue(mark)))
        (described,) = self.objects.node(node)
        put(self._api, self._node, described)
        self._node, self._sent = described, []
        # A pod that came before the news of its node may be set aside for long, so others follow it.
        started, due = time.monotonic(), 0.0
        while not (self._sent and self._pods.wait_for(self._is_bound, 0.1)):
            check(waited := time.monotonic() - started)
            if waited >= due:
                self._send(evolve(task, id=f"{mark}try{len(self._sent)}"), mark)
                due = 2 * due or _FIRST_RETRY
        written.clear()

    def _send(self, task: Task, mark: str) -> None:
        group = self.objects.group(task)
        *others, pod = self.objects.pod(task, 0, group)
        pod["spec"]["nodeSelector"][label(_BEACON)] = mark
        for manifest in filter(None, [group, *others, pod]):
            put(self._api, None, manifest)
        self._sent.append(pod)

    def _is_bound(self) -> bool:
        return any(it and it["spec"].get("nodeName") for it in map(self._pods.get, self._sent))

    def withdraw(self) -> None:
        for manifest in filter(None, [self._node, *self._sent]):
            self._api.delete(manifest)
        self._node, self._sent = None, []

"""One history in play: when it goes on to its next event, and what is seen before that."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator

from fitlaws.core.wire import Data
from fitlaws.domains.cluster.arithmetic import demand
from fitlaws.domains.cluster.cases import History
from fitlaws.domains.cluster.choices import ASSIGNMENTS, PREEMPTION
from fitlaws.domains.cluster.contents import contents
from fitlaws.domains.cluster.history.laws import Played, is_about_a_start
from fitlaws.kube.actors import Actors, Job, Need
from fitlaws.kube.api import Api
from fitlaws.kube.objects import Objects
from fitlaws.kube.settings import KubeSettings
from fitlaws.kube.view import Pods
from fitlaws_models import events, preemption
from fitlaws_models.events import Observation, Placement

Symptom = tuple[str, str]
"""A law, and the way in which it broke."""

_TAKE_NO_ROOM = (
    events.SubmitEvent,
    events.PinnedEvent,
    events.GangEvent,
    events.FinishEvent,
    events.FailEvent,
    events.RestartEvent,
)
"""After one of these, a decision that was slow to arrive is as right as it was before."""


class Trespass(Exception):
    """A pod was bound to a node that is not of its history."""


class Scene:
    """The laws decide only how long to look. What is seen comes from the API."""

    def __init__(
        self,
        case: History,
        owner: str,
        settings: KubeSettings,
        api: Api,
        pods: Pods,
        patience: Callable[[Symptom], float],
    ) -> None:
        self.case, self._dialect, self._api, self._pods, self._patience = (
            case,
            settings.dialect,
            api,
            pods,
            patience,
        )
        self.objects = Objects(settings, owner, contents(case).tasks)
        self._actors = Actors(self.objects, api)
        self._node_ids = {self.objects.name_of(node.id): node.id for node in contents(case).nodes}
        self._nominated: dict[str, str | None] = {}
        self._devices: dict[str, tuple[str, dict[str, list[str]]]] = {}
        self._preempted: list[str] = []
        self.seen: list[Observation] = []
        self.broken: Symptom | None = None
        self.certain = False
        """Whether no slowness can account for what is broken."""
        self.delays: list[float] = []
        """For each task that started after it had waited, how long that took once the scheduler knew."""

    def play(self) -> Iterator[Need]:
        for event in self.case.events:
            for need in self._actors.play(event):
                yield need
                self._respond()
            yield from self._settle(event)

    def _settle(self, event: events.Event) -> Iterator[Need]:
        """Ends when a whole round brings no change, and no law is broken or patience has run out."""
        waited = set(self.seen[-1].pending if self.seen else ())
        need, since, expired = Need.HEARD, None, False
        while True:
            yield need
            restless = preemption.restless(self._preempted)
            if not restless and self._respond():
                self.delays += [time.monotonic() - since] if since else []
                need, since, expired = Need.HEARD, None, False
                if any(job.node is None for job in self._actors.jobs.values()):
                    continue
            seen = self._observe()
            symptom = None if self.broken else self._judge(seen)
            lasting = symptom is not None and is_about_a_start(symptom[0])
            if not symptom or lasting or restless or expired or not seen.pending:
                break
            need, since = Need.TIME, since or time.monotonic()
            expired = time.monotonic() - since >= self._patience(symptom)  # One more round follows.
        if symptom:
            self.broken, self.certain = symptom, lasting and type(event) in _TAKE_NO_ROOM
        self.delays += [0.0] * len(waited & seen.running.keys())
        self.seen.append(seen)
        self._preempted = []

    def _judge(self, seen: Observation) -> Symptom | None:
        played = Played(History(self.case.events[: len(self.seen) + 1]), [*self.seen, seen], self._dialect)
        return next(((law, it.symptom) for law, it in played.results.items() if it), None)

    def _respond(self) -> bool:
        """Acts on what the scheduler has done, and says whether there was anything."""
        return sum(map(self._follow, list(self._actors.jobs.values()))) > 0

    def _follow(self, job: Job) -> bool:
        pod, name = self._pods.get(job.pod), job.pod["metadata"]["name"]
        if pod is None or (pod["metadata"].get("deletionTimestamp") and not job.cancelled):
            self._preempted.append(job.task.id)
            self._actors.replace(job)
            return True
        if job.node is None and (node := pod["spec"].get("nodeName")):
            if node not in self._node_ids:
                raise Trespass(
                    f"the pod of {job.task.id} was bound to {node}, a node that is not of its history"
                )
            self._actors.run(job, self._node_ids[node])
            return True
        nominated, self._nominated[name] = self._nominated.get(name), pod["status"].get("nominatedNodeName")
        return job.node is None and nominated != self._nominated[name]

    def _observe(self) -> Observation:
        jobs = self._actors.jobs
        running = {
            name: Placement(job.node, self._held(job)) for name, job in jobs.items() if job.node is not None
        }
        preempted = tuple(self._preempted) if self._dialect[PREEMPTION] else ()
        return Observation(running, [name for name in jobs if name not in running], preempted=preempted)

    def _held(self, job: Job) -> Data | None:
        if not self._dialect[ASSIGNMENTS]:
            return None
        pool, pod = self.objects.pool, self._pods.get(job.pod)
        name = job.pod["metadata"]["name"]
        if pod and self._devices.get(name, [None])[0] != (version := pod["metadata"]["resourceVersion"]):
            claims = [self._api.get(it) or {} for it in job.manifests if it["kind"] == "ResourceClaim"]
            self._devices[name] = version, pool.held(pod, claims)
        asked: Data = {kind: it for kind, it in demand(job.task).items() if kind not in pool.kinds}
        return asked | self._devices.get(name, ("", {}))[1]

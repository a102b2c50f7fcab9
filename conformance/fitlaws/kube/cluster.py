"""The control plane with the user's scheduler on it, playing several histories in step.

In each round every history takes its next step, and one beacon then serves them all. One that has come to a
`restart` waits until all the others have too, or have ended, so that no history meets another's restart.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import count

from fitlaws.core.law import Failure
from fitlaws.domains.cluster.cases import History
from fitlaws.domains.cluster.choices import QUEUE
from fitlaws.errors import AdapterError, Refused, SetupError
from fitlaws.formats.files import naming
from fitlaws.kube.actors import Need
from fitlaws.kube.api import POD, WRITERS, Api
from fitlaws.kube.beacon import Beacon
from fitlaws.kube.manifests import apply_manifests, checked, read_manifests
from fitlaws.kube.objects import Objects
from fitlaws.kube.plane import ControlPlane
from fitlaws.kube.program import Program
from fitlaws.kube.scene import Scene, Symptom, Trespass
from fitlaws.kube.settings import KUBECONFIG, PLACE, KubeSettings
from fitlaws.kube.view import Pods

_IDLE = 0.2
"""Seconds between rounds while every history only lets time pass."""


class Crashed(Exception):
    """The scheduler's program ended by itself."""

    def __init__(self, ending: str, program: Program) -> None:
        super().__init__(f"the scheduler {ending}.{program.log_tail()}")
        self.uncaught = program.uncaught()

    def as_finding(self, context: str = "") -> Failure:
        """The kind of error comes first and its place last, as these tell one crash from another."""
        if not self.uncaught:
            return Failure("crash", f"{context}{self}")
        error, place = self.uncaught
        return Failure("crash", f"{error}; {context}{self}\n(in {place})")


class Cluster:
    def __init__(
        self,
        argv: Sequence[str],
        settings: KubeSettings,
        timeout: float,
        exits: ExitStack,
        say: Callable[[str], None],
    ) -> None:
        self._settings, self._timeout, self._numbers = settings, timeout, count(1)
        manifests = read_manifests(settings.manifests)
        with naming(PLACE):
            manifests += [(PLACE, checked(it, f"objects[{at}]")) for at, it in enumerate(settings.objects)]
        self._plane = ControlPlane(settings.apiserver_args, exits)
        self.api = Api(self._plane, timeout)
        exits.callback(self.api.close)
        apply_manifests(self.api, manifests, say)
        self._pods = Pods(self.api)
        self._beacon = Beacon(settings, self.api, self._pods)
        self._writers = exits.enter_context(ThreadPoolExecutor(WRITERS))
        self._shared: set[str] = set()
        self._moment = ""
        self.heeds_selectors = True
        """If not, histories cannot be kept apart, and the beacon's node is there only while it is needed."""
        path = str(self._plane.kubeconfig)
        # With these variables, a client library would take the cluster that we run in for its own.
        env = {key: it for key, it in os.environ.items() if not key.startswith("KUBERNETES_")}
        env = {"PYTHONHASHSEED": "0", "PYTHONUNBUFFERED": "1", **env, "KUBECONFIG": path}
        self.program = Program(
            [it.replace(KUBECONFIG, path) for it in argv], env, self._plane.folder / "scheduler.log"
        )
        exits.callback(self.program.stop)
        try:
            self._share(self._beacon.objects)
            self._restart()
        except (Crashed, Refused) as error:
            raise SetupError(f"before the first history, {error}") from None

    @property
    def at_once(self) -> int:
        return (
            self._settings.at_once if self.heeds_selectors and self._settings.dialect[QUEUE] == "any" else 1
        )

    def scene(self, case: History, patience: Callable[[Symptom], float]) -> Scene:
        return Scene(case, f"h{next(self._numbers)}", self._settings, self.api, self._pods, patience)

    def play(self, scenes: Sequence[Scene]) -> dict[Scene, Failure]:
        """Returns those that could not be played. It leaves the cluster empty, after a crash too."""
        refused: dict[Scene, Failure] = {}
        try:
            try:
                self._play_rounds(scenes, refused)
            except Trespass:
                self.heeds_selectors = False
                self._sweep()
                raise
            self._sweep()
            self._moment = " as its pods and nodes were deleted, after the last event"
            self._shine()
        except Crashed:
            self.program.stop()
            self._sweep()
            try:
                self._restart()
            except Crashed as error:
                raise AdapterError(f"on an empty cluster, {error}") from None
            raise
        finally:
            self._moment = ""
        for program in (self.program, *self._plane.servers.values()):
            program.clear_log()
        return refused

    def _play_rounds(self, scenes: Sequence[Scene], refused: dict[Scene, Failure]) -> None:
        def steps(scene: Scene) -> Iterator[Need]:
            try:
                yield from scene.play()
            except Refused as error:
                refused[scene] = Failure("refused", str(error))

        for scene in scenes:
            try:
                self._share(scene.objects)
            except Refused as error:
                refused[scene] = Failure("refused", str(error))
        needs = {steps(scene): Need.HEARD for scene in scenes if scene not in refused}
        while needs:
            if due := [it for it, need in needs.items() if need is not Need.RESTART]:
                futures = [self._writers.submit(next, it, None) for it in due]
                for future in futures:
                    future.exception()  # All must have stopped writing before one's error is raised.
                moved = needs | {it: future.result() for it, future in zip(due, futures, strict=True)}
                needs = {it: need for it, need in moved.items() if need}
                if Need.HEARD not in needs.values() and Need.TIME in needs.values():
                    time.sleep(_IDLE)
                if set(needs.values()) - {Need.RESTART}:
                    self._shine()
            else:
                self._restart()
                needs = dict.fromkeys(needs, Need.HEARD)

    def _share(self, objects: Objects) -> None:
        """Makes the classes that histories share. Admission learns of a priority class by a watch."""
        for manifest in objects.common():
            if (name := manifest["metadata"]["name"]) not in self._shared:
                self.api.apply(manifest)
                self._shared.add(name)
                if manifest["kind"] == "PriorityClass":
                    spec = {"priorityClassName": name, "containers": [{"name": "main", "image": "none"}]}
                    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "trial"}, "spec": spec}
                    self.api.eventually(partial(self.api.admits, pod), "kube-apiserver admitted no pod")

    def _restart(self) -> None:
        self._check_alive()
        self.program.stop()
        self.api.delete_all(
            ("coordination.k8s.io/v1", "Lease"), owned=False
        )  # Or a leader would wait for its old self.
        self.program.start()
        self._shine()

    def _shine(self) -> None:
        self._beacon.shine(self._check)
        self._check_alive()
        if not self.heeds_selectors:
            self._beacon.withdraw()

    def _check_alive(self) -> None:
        if ending := self.program.ending():
            raise Crashed(ending + self._moment, self.program)

    def _check(self, waited: float) -> None:
        self._plane.check()
        self._check_alive()
        if waited > self._timeout:
            raise AdapterError(
                f"in {self._timeout:g} s the scheduler bound no pod, though one fits. Pods ask for "
                f"{self._settings.scheduler_name!r}: set `scheduler_name` in [{PLACE}] if it is not that, "
                f"or raise --timeout if it is slow.{self.program.log_tail()}"
            )

    def _sweep(self) -> None:
        self._beacon.withdraw()
        for kind in sorted(self.api.created, key=lambda it: (it != POD, it)):
            self.api.delete_all(kind)
        self.api.delete_all(("v1", "Event"), owned=False)
        self.api.created.clear()

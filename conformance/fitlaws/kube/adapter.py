"""Answers `history` on a real control plane, and keeps slowness and neighbours from causing a finding."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import cast

from fitlaws.adapters.base import Adapter, read_hello
from fitlaws.core.codec import write
from fitlaws.core.law import Failure
from fitlaws.core.operation import Case
from fitlaws.domains.cluster.cases import History
from fitlaws.errors import AdapterError
from fitlaws.kube.cluster import Cluster, Crashed
from fitlaws.kube.scene import Scene, Symptom, Trespass
from fitlaws.kube.settings import KubeSettings
from fitlaws_models.events import RestartEvent

TIMEOUT = 60.0
_CASES = 320
"""The API server turns a few down, which leaves 300 to judge."""
_ENOUGH_STARTS = 20
"""Starts of waiting tasks that show how long a scheduler takes over them."""


class KubeAdapter(Adapter):
    costly = True

    def __init__(
        self, argv: Sequence[str], settings: KubeSettings, timeout: float | None, say: Callable[[str], None]
    ) -> None:
        self._settings, self._say = settings, say
        self._proven: set[Symptom] = set()
        """Those that have shown again, on a cluster to themselves and with all patience."""
        self._starts, self._slowest = 0, 0.0
        with ExitStack() as exits:
            self._cluster = Cluster(argv, settings, timeout or TIMEOUT, exits, say)
            hello = {
                "name": settings.scheduler_name,
                "version": f"on Kubernetes {self._cluster.api.version}",
                "operations": ["history"],
                "dialect": settings.declared,
                "cases": {"history": _CASES},
            }
            self.hello = read_hello(hello)
            self._exits = exits.pop_all()

    def close(self) -> None:
        self._exits.close()

    def stderr_tail(self) -> str:
        return self._cluster.program.log_tail()

    def ask(self, cases: Sequence[Case]) -> list[object]:
        first = self._play(cast(Sequence[History], cases))
        doubtful = [it for it in first if isinstance(it, Scene) and it.broken and not it.certain]
        again: dict[Scene, Scene | Failure] = {}
        for scene in sorted(doubtful, key=lambda it: len(it.case.events)):
            if scene.broken not in self._proven:
                (again[scene],) = (alone,) = self._play([scene.case], hurry=False)
                if isinstance(alone, Scene) and alone.broken:
                    self._proven.add(alone.broken)
        rest = [it for it in doubtful if it not in again]
        again |= zip(rest, self._play([it.case for it in rest]), strict=True)
        return [_answer(it, again.get(it) if isinstance(it, Scene) else None) for it in first]

    def _patience(self, symptom: Symptom) -> float:
        """Less, once the fault is proven and the scheduler has shown that it does not dawdle."""
        if symptom in self._proven and self._starts >= _ENOUGH_STARTS:
            return min(self._settings.patience, 4 * self._slowest)
        return self._settings.patience

    def _play(self, cases: Sequence[History], hurry: bool = True) -> list[Scene | Failure]:
        """Those with as many restarts, and about as long, go together."""
        results: dict[int, Scene | Failure] = {}
        left = sorted(
            range(len(cases)), key=lambda at: (cases[at].events.count(RestartEvent()), len(cases[at].events))
        )
        while left:
            some, left = left[: self._cluster.at_once], left[self._cluster.at_once :]
            results |= zip(some, self._together([cases[at] for at in some], hurry), strict=True)
        return [results[at] for at in range(len(cases))]

    def _together(self, cases: list[History], hurry: bool) -> list[Scene | Failure]:
        patience = self._patience if hurry else lambda _: self._settings.patience
        scenes = [self._cluster.scene(case, patience) for case in cases]
        kept_apart = self._cluster.heeds_selectors
        try:
            refused = self._cluster.play(scenes)
        except Trespass as trespass:
            if not kept_apart:
                return [Failure("refused", str(trespass))]
            self._say(
                "The scheduler does not keep to a pod's nodeSelector, so histories now run one at a time."
            )
            return self._play(cases, hurry)
        except Crashed as crash:
            return self._blame(cases, crash, hurry)
        except AdapterError as error:
            raise AdapterError(str(error), cases[0].data if len(cases) == 1 else None) from None
        for scene in scenes:
            self._starts += len(scene.delays)
            self._slowest = max([self._slowest, *scene.delays])
        return [refused.get(it, it) for it in scenes]

    def _blame(self, cases: list[History], crash: Crashed, hurry: bool) -> list[Scene | Failure]:
        """Halves the histories until one crashes alone.

        An end that does not recur counts only if it was a panic or an exception: a starved program may also
        lose its lease, or be killed for want of memory.
        """
        if len(cases) == 1 and crash.uncaught:
            return [crash.as_finding()]
        if len(cases) == 1:
            try:
                self._cluster.play([self._cluster.scene(cases[0], self._patience)])
            except Crashed:
                return [crash.as_finding()]
            except Trespass:
                pass
            return [Failure("refused", f"once, and not again, {crash}")]
        half = len(cases) // 2
        results = self._together(cases[:half], hurry) + self._together(cases[half:], hurry)
        if not any(isinstance(it, Failure) and it.type == "crash" for it in results):
            context = "beside other histories, and not again, "
            results[0] = (
                crash.as_finding(context) if crash.uncaught else Failure("refused", f"{context}{crash}")
            )
        return results


def _answer(first: Scene | Failure, again: Scene | Failure | None) -> object:
    if isinstance(first, Scene) and isinstance(again, Scene) and not again.broken:
        assert first.broken
        return Failure(
            "refused", f"{first.broken[0]} broke once and not again, so the scheduler may only have been slow"
        )
    final = again or first
    return final if isinstance(final, Failure) else [write(it) for it in final.seen]

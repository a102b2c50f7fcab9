"""The histories' pods, as a watch last showed them."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import suppress

from fitlaws.core.wire import Data
from fitlaws.errors import FitlawsError
from fitlaws.kube.api import POD, Api


class Pods:
    """Changes arrive in order. So once one is seen, so are all that came before it."""

    def __init__(self, api: Api) -> None:
        self._pods: dict[str, Data] = {}
        self._changed = threading.Condition()
        threading.Thread(target=self._follow, args=(api,), daemon=True).start()

    def get(self, manifest: Data) -> Data | None:
        return self._pods.get(manifest["metadata"]["name"])

    def wait_for(self, condition: Callable[[], object], seconds: float) -> bool:
        with self._changed:
            return bool(self._changed.wait_for(condition, seconds))

    def _follow(self, api: Api) -> None:
        with suppress(FitlawsError):  # The server has gone. Whoever waits here finds that out too.
            while True:
                listed, events = api.watch(POD)
                with self._changed:
                    self._pods = {it["metadata"]["name"]: it for it in listed}
                    self._changed.notify_all()
                for event in events:
                    if event["type"] == "ERROR":
                        break
                    self._note(event["type"] == "DELETED", event["object"])

    def _note(self, deleted: bool, pod: Data) -> None:
        with self._changed:
            if deleted:
                self._pods.pop(pod["metadata"]["name"], None)
            else:
                self._pods[pod["metadata"]["name"]] = pod
            self._changed.notify_all()

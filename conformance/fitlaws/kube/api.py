"""The private API server, through the Kubernetes client library."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

import msgspec
from kubernetes.client import ApiClient, Configuration
from kubernetes.dynamic import DynamicClient
from kubernetes.dynamic.exceptions import DynamicApiError, ResourceNotFoundError
from urllib3.exceptions import HTTPError

from fitlaws.core.wire import Data
from fitlaws.errors import AdapterError, Refused
from fitlaws.kube.names import NAMESPACE, OWNER
from fitlaws.kube.plane import ControlPlane

T = TypeVar("T")
Kind = tuple[str, str]
"""An apiVersion and a kind."""
POD: Kind = ("v1", "Pod")
WRITERS = 4
_MERGE = "application/merge-patch+json"


class Api:
    """Raises `Refused` for what validation or admission turns down."""

    def __init__(self, plane: ControlPlane, timeout: float) -> None:
        self._plane, self._timeout = plane, timeout
        self._resources: dict[Kind, Any] = {}
        self._discovering = threading.Lock()
        self.created: set[Kind] = set()
        self.written: set[str] = set()
        """The kinds of object that were changed since this was last cleared."""
        self._client = self.eventually(self._connect, "kube-apiserver did not become ready")
        self.version = self._client.version["kubernetes"]["gitVersion"]

    def _connect(self) -> Any:
        """The configuration is whole, so the library looks for no kubeconfig and no proxy."""
        configuration = Configuration(host=self._plane.url)
        configuration.proxy, configuration.retries = None, 0
        configuration.ssl_ca_cert = str(self._plane.certificate)
        configuration.connection_pool_maxsize = WRITERS + 2
        with suppress(HTTPError, DynamicApiError, OSError, Refused, AdapterError):
            transport = ApiClient(configuration, "Authorization", f"Bearer {self._plane.token}")
            client: Any = DynamicClient(transport, str(self._plane.folder / "discovery.json"))  # type: ignore[no-untyped-call]
            client.request("get", "/readyz")
            client.request("get", f"/api/v1/namespaces/{NAMESPACE}")
            return client
        return None

    def close(self) -> None:
        self._client.client.close()

    def eventually(self, attempt: Callable[[], T | None], failure: str) -> T:
        deadline = time.monotonic() + self._timeout
        while not (result := attempt()):
            self._plane.check()
            if time.monotonic() > deadline:
                log = self._plane.servers["kube-apiserver"].log_tail()
                raise AdapterError(
                    f"{failure} in {self._timeout:g} s; on a slow machine, raise --timeout.{log}"
                )
            time.sleep(0.1)
        return result

    def resource(self, kind: Kind) -> Any:
        """None if the server has no such kind."""
        with self._discovering:
            if kind not in self._resources:
                with suppress(ResourceNotFoundError, DynamicApiError):
                    self._resources[kind] = self._client.resources.get(api_version=kind[0], kind=kind[1])
            return self._resources.get(kind)

    def _path(self, manifest: Data, named: bool = True, everywhere: bool = False) -> str:
        version, kind = manifest["apiVersion"], manifest["kind"]
        if not (resource := self.resource((version, kind))):
            raise AdapterError(
                f"Kubernetes {self.version} has no {kind} in {version}. "
                "Add its CRD to `manifests`, or switch it on in `apiserver_args`."
            )
        metadata = manifest.get("metadata", {})
        namespace = None if everywhere or not resource.namespaced else metadata.get("namespace") or NAMESPACE
        return str(resource.path(name=metadata["name"] if named else None, namespace=namespace))

    def _request(self, method: str, path: str, body: object = None, **options: object) -> Data | None:
        """None if there is no such object."""
        try:
            response = self._client.request(
                method, path, body, serialize=False, _request_timeout=self._timeout, **options
            )
            answer: Data = msgspec.json.decode(response.data)
        except DynamicApiError as error:
            if error.status == 404 and method != "post":
                return None
            message = error.summary()  # type: ignore[no-untyped-call]
            if error.status in (400, 403, 404, 422):
                raise Refused(f"the API server turned it down: {message}") from None
            raise AdapterError(
                f"kube-apiserver answered {method} {path} with {error.status}: {message}"
            ) from None
        except HTTPError as error:
            self._plane.check()
            raise AdapterError(f"kube-apiserver did not answer {method} {path}: {error}") from None
        return answer

    def get(self, manifest: Data) -> Data | None:
        return self._request("get", self._path(manifest))

    def apply(self, manifest: Data) -> None:
        options = {
            "content_type": "application/apply-patch+yaml",
            "field_manager": "fitlaws",
            "force_conflicts": True,
        }
        if not self._request("patch", self._path(manifest), manifest, **options):
            raise Refused(f"there is no namespace {manifest['metadata'].get('namespace')!r}")
        if manifest.get("status") and manifest["kind"] != "CustomResourceDefinition":
            self.patch(manifest, {"status": manifest["status"]}, "status")

    def admits(self, manifest: Data) -> bool:
        with suppress(Refused):
            return bool(self._request("post", self._path(manifest, named=False), manifest, dry_run="All"))
        return False

    def create(self, manifest: Data) -> None:
        self.created.add((manifest["apiVersion"], manifest["kind"]))
        self.written.add(manifest["kind"])
        self._require_kept(manifest, self._request("post", self._path(manifest, named=False), manifest))

    def patch(self, manifest: Data, patch: Data, subresource: str = "") -> None:
        self.written.add(manifest["kind"])
        path = "/".join(filter(None, [self._path(manifest), subresource]))
        self._require_kept(
            manifest | {"spec": patch.get("spec")}, self._request("patch", path, patch, content_type=_MERGE)
        )

    def _require_kept(self, manifest: Data, stored: Data | None) -> None:
        """The server silently drops a field whose feature is off, and the scheduler would get the blame."""
        for field in _dropped(manifest.get("spec"), stored.get("spec"), "spec") if stored else ():
            raise AdapterError(
                f"Kubernetes {self.version} dropped {field} from a {manifest['kind']}. "
                "Switch its feature on in `apiserver_args`, or leave it out of the settings."
            )

    def delete(self, manifest: Data, gracefully: bool = False) -> None:
        self.written.add(manifest["kind"])
        left = self._request("delete", self._path(manifest), grace_period_seconds=None if gracefully else 0)
        if left and not gracefully and left["metadata"].get("finalizers"):
            self.patch(manifest, {"metadata": {"finalizers": None}})  # In the place of their controllers.

    def delete_all(self, kind: Kind, owned: bool = True) -> None:
        """Those that histories made or, if not `owned`, all in any namespace."""
        blank = {"apiVersion": kind[0], "kind": kind[1]}
        selector = OWNER if owned else None
        self._request(
            "delete", self._path(blank, named=False), label_selector=selector, grace_period_seconds=0
        )
        left = self._request("get", self._path(blank, named=False, everywhere=True), label_selector=selector)
        for manifest in left["items"] if left else ():
            self.delete(manifest | blank)

    def watch(self, kind: Kind) -> tuple[list[Data], Iterator[Data]]:
        """The objects that histories have made, and then each change, until the server ends the watch."""
        path = self._path({"apiVersion": kind[0], "kind": kind[1]}, named=False)
        listed = self._request("get", path, label_selector=OWNER)
        assert listed

        def events() -> Iterator[Data]:
            since = listed["metadata"]["resourceVersion"]
            with suppress(HTTPError, DynamicApiError, msgspec.DecodeError):
                lines = self._client.request(
                    "get", path, label_selector=OWNER, resource_version=since, watch=True, serialize=False
                )
                yield from map(msgspec.json.decode, lines)

        return listed["items"], events()


def _dropped(sent: object, kept: object, place: str) -> Iterator[str]:
    if isinstance(sent, dict) and isinstance(kept, dict):
        for key, value in sent.items():
            yield from _dropped(value, kept.get(key), f"{place}.{key}")
    elif isinstance(sent, list) and isinstance(kept, list):
        for pair in zip(sent, kept, strict=False):
            yield from _dropped(*pair, f"{place}[]")
    elif sent and kept is None and (not isinstance(sent, dict) or any(sent.values())):
        yield place

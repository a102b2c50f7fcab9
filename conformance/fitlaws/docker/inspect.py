"""Reads nodes, services, tasks and daemon settings, and tells them apart by their fields."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

from attrs import field, frozen

from fitlaws.core import shape
from fitlaws.docker.constraints import DockerConstraint, daemon_labels, node_labels, read_constraint
from fitlaws.docker.fields import Fields
from fitlaws.docker.notes import Notes
from fitlaws.docker.resources import Amounts, read_generic, read_reservation, read_resources
from fitlaws.errors import Invalid
from fitlaws.formats.files import name_of, naming, read_documents

_TERMS = "node-generic-resources"
_MODES = ("Replicated", "Global", "ReplicatedJob", "GlobalJob")
_EVICTED = "no longer meets constraints"
"""From the error with which the constraint enforcer rejects a task."""
_STATES = {
    **dict.fromkeys(["new", "allocated", "pending"], "pending"),
    **dict.fromkeys(["assigned", "accepted", "preparing", "ready", "starting", "running"], "running"),
    **dict.fromkeys(["shutdown", "failed", "rejected", "remove", "orphaned"], "gone"),
    "complete": "finished",
}


@frozen
class DockerNode:
    id: str
    version: int
    resources: Amounts
    labels: dict[str, str]
    availability: str
    ready: bool


@frozen
class Demand:
    reservation: dict[str, int]
    constraints: tuple[DockerConstraint, ...]


@frozen
class Service:
    id: str
    version: int
    name: str
    created: str
    demand: Demand
    replicas: int | None
    """None for one on each node."""
    is_job: bool


@frozen
class DockerTask:
    id: str
    version: int
    created: str
    service: str
    slot: int
    """A replicated service counts from 1, and a replicated job from 0. A global task has 0 too."""
    iteration: int | None
    """Which run of its job it belongs to; None if its service is no job."""
    node: str
    state: str
    """`pending`, `running`, `finished`, `evicted` by the enforcer, or `gone` in another way."""
    demand: Demand
    assigned: Amounts


@frozen
class Daemon:
    source: str = field(eq=False)
    terms: tuple[str, ...]
    labels: dict[str, str]


Versioned = TypeVar("Versioned", DockerNode, Service, DockerTask)


class Inventory:
    """All that the files hold. An object may be there in several versions, each under its `Version.Index`."""

    def __init__(self, paths: Iterable[Path], notes: Notes) -> None:
        self.nodes: dict[str, dict[int, DockerNode]] = {}
        self.services: dict[str, dict[int, Service]] = {}
        self.tasks: dict[str, dict[int, DockerTask]] = {}
        self.daemons: list[Daemon] = []
        self._notes = notes
        for path in dict.fromkeys(paths):
            documents = read_documents(path)
            if not documents:
                notes.left_out("files that list nothing", name_of(path))
            for number, document in enumerate(documents, 1):
                with naming(path if len(documents) == 1 else f"{name_of(path)}, object {number}"):
                    self._read(Fields(shape.mapping(document, "")), name_of(path))

    def _read(self, found: Fields, source: str) -> None:
        spec = found.section("Spec")
        if found.has("ServiceID") or found.has("DesiredState"):
            if not spec:
                raise Invalid("", "is a task without its Spec; use `docker inspect TASK`, not a listing")
            _keep(self.tasks, self._task(found))
        elif spec.has("TaskTemplate") or spec.has("Mode"):
            _keep(self.services, self._service(found))
        elif spec.has("Availability") or spec.has("Role") or isinstance(found.data.get("Description"), dict):
            _keep(self.nodes, _node(found))
        elif "op" in found.data:
            raise Invalid("", "is a case already; give it to `fitlaws replay`")
        elif all(key == key.lower() for key in found.data):
            self._daemon(found, source)
        else:
            self._notes.left_out(
                "objects that are not the `inspect` output of a node, service or task", source
            )

    def _daemon(self, daemon: Fields, source: str) -> None:
        if not daemon.has(_TERMS):
            for key in difflib.get_close_matches(_TERMS, daemon.data.keys() - {_TERMS}, n=1, cutoff=0.85):
                raise Invalid(key, f"Docker has no such setting; did you mean {_TERMS!r}?")
        read = Daemon(source, tuple(term for term, _ in daemon.texts(_TERMS)), daemon_labels(daemon))
        if not read.terms and not read.labels:
            self._notes.left_out(f"settings without {_TERMS} or labels", source)
        elif read not in self.daemons:
            self.daemons.append(read)

    def _service(self, service: Fields) -> Service:
        spec = service.section("Spec")
        name, mode = spec.text("Name") or _id(service), spec.section("Mode")
        shape.record(mode.data, mode.place, optional=_MODES)
        chosen, *others = [key for key in _MODES if mode.has(key)] or ["Replicated"]
        if others:
            raise Invalid(mode.place, f"is both {chosen} and {others[0]}")
        options = mode.section(chosen)
        replicas = None
        if chosen == "Replicated":
            shape.record(options.data, options.place, optional=["Replicas"])
            replicas = options.count("Replicas", 1)
        elif chosen == "ReplicatedJob":
            at_once = options.count("MaxConcurrent", 1)
            replicas = min(at_once, options.count("TotalCompletions", at_once))
        if any(it.text("PublishMode") == "host" for it in spec.section("EndpointSpec").sections("Ports")):
            self._notes.left_out("ports published on the host", name)
        demand = self._demand(spec.section("TaskTemplate"), name)
        created = service.text("CreatedAt")
        return Service(_id(service), _version(service), name, created, demand, replicas, "Job" in chosen)

    def _task(self, task: Fields) -> DockerTask:
        status = task.section("Status")
        word = status.text("State").lower() or ("running" if task.text("NodeID") else "pending")
        state = _STATES[shape.one_of(word, status.at("State"), _STATES)]
        if word == "rejected" and _EVICTED in status.text("Err") + status.text("Message"):
            state = "evicted"
        elif task.text("DesiredState").lower() in ("shutdown", "remove"):
            state = "gone"
        return DockerTask(
            id=_id(task),
            version=_version(task),
            created=task.text("CreatedAt"),
            service=task.text("ServiceID") or _id(task),
            slot=task.count("Slot"),
            iteration=task.section("JobIteration").count("Index") if task.has("JobIteration") else None,
            node=task.text("NodeID"),
            state=state,
            demand=self._demand(task.section("Spec"), _id(task)),
            assigned=read_generic(task),
        )

    def _demand(self, spec: Fields, owner: str) -> Demand:
        resources, placement = spec.section("Resources"), spec.section("Placement")
        ignored = {
            "limits, which play no part in placement": any(resources.section("Limits").data.values()),
            "the image's platforms": placement.sections("Platforms"),
            "placement preferences": placement.sections("Preferences"),
            "the most replicas for one node": placement.count("MaxReplicas"),
            "networks": spec.sections("Networks"),
            "mounts": spec.section("ContainerSpec").sections("Mounts"),
        }
        for what, present in ignored.items():
            if present:
                self._notes.left_out(what, owner)
        for key in resources.data.keys() - {"Limits", "Reservations"}:
            if resources.has(key):
                self._notes.left_out(f"Resources.{key}", owner)
        constraints = tuple(read_constraint(*item) for item in placement.texts("Constraints"))
        return Demand(read_reservation(resources.section("Reservations")), constraints)


def _node(node: Fields) -> DockerNode:
    spec = node.section("Spec")
    availability = spec.text("Availability").lower() or "active"
    return DockerNode(
        id=_id(node),
        version=_version(node),
        resources=read_resources(node.section("Description").section("Resources")),
        labels=node_labels(node),
        availability=shape.one_of(availability, spec.at("Availability"), ["active", "pause", "drain"]),
        ready=node.section("Status").text("State").lower() in ("", "ready"),
    )


def _id(found: Fields) -> str:
    """People cut the id before they post an object, so a name will do."""
    name = found.section("Description").text("Hostname") or found.section("Spec").text("Name")
    if not (found.text("ID") or name):
        raise Invalid("", "the field 'ID' is missing")
    return found.text("ID") or name


def _version(found: Fields) -> int:
    return found.section("Version").count("Index")


def _keep(known: dict[str, dict[int, Versioned]], found: Versioned) -> None:
    if known.setdefault(found.id, {}).setdefault(found.version, found) != found:
        cause = "another object has this ID and Version.Index but differs; give the later one a higher index"
        raise Invalid("", f"{found.id!r}: {cause}")

"""Joins what the files hold into one cluster: its nodes, and the tasks that want them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator

from attrs import evolve, frozen

from fitlaws.docker.constraints import NO_NODE, DockerConstraint, subnet_labels
from fitlaws.docker.inspect import Daemon, Demand, DockerNode, DockerTask, Inventory, Service, Versioned
from fitlaws.docker.notes import Notes
from fitlaws.docker.resources import BUILT_IN, Amounts, read_terms
from fitlaws.errors import InputError
from fitlaws.formats.files import naming

MAX_TASKS = 200_000
_STOPPED = ("gone", "evicted")


@frozen
class Work:
    """A task of the case: one that Docker showed, or a replica that a service calls for."""

    name: str
    """A task that Docker showed keeps its id, since ids set the order in which the enforcer charges tasks."""
    demand: Demand
    task: DockerTask | None = None
    home: str = ""
    """The only node for it, if its service is global."""


def _newest(known: dict[str, dict[int, Versioned]]) -> list[Versioned]:
    return [versions[max(versions)] for _, versions in sorted(known.items())]


def _short_names(names: dict[str, str]) -> dict[str, str]:
    """For each id its name, or the id itself if that name is missing or could mean another."""
    counts = Counter(name.lower() for name in names.values())
    return {
        key: name if name and counts[name.lower()] == 1 and name not in names else key
        for key, name in names.items()
    }


def _global_services(services: list[Service], tasks: list[DockerTask]) -> set[str]:
    """One that the files lack is global if no task has a slot; a job only if several share slot 0."""
    runs = Counter((task.service, task.iteration) for task in tasks if task.state not in _STOPPED)
    likely = {it.service for it in tasks if it.iteration is None or runs[it.service, it.iteration] > 1}
    likely -= {task.service for task in tasks if task.slot} | {service.id for service in services}
    return likely | {service.id for service in services if service.replicas is None}


class Cluster:
    def __init__(self, inventory: Inventory, notes: Notes) -> None:
        self._notes = notes
        self.nodes = {key: [it[index] for index in sorted(it)] for key, it in sorted(inventory.nodes.items())}
        """Each node's versions, oldest first."""
        self.unmeasured: tuple[str, ...] = ()
        """The kinds of which the files do not say how much there is."""
        self._apply_daemons(inventory.daemons)
        hostnames = {key: it[-1].labels.get("node.hostname", "") for key, it in self.nodes.items()}
        self.node_names = _short_names(hostnames)
        self._drop_absent_nodes()

        services = sorted(_newest(inventory.services), key=lambda it: (it.created, it.name))
        self._service_names = _short_names({it.id: it.name for it in services})
        for known in (inventory.services, inventory.tasks):
            for key, versions in known.items():
                if len(versions) > 1:
                    notes.left_out("all but the newest version", self._service_names.get(key, key))
        tasks = sorted(_newest(inventory.tasks), key=lambda it: it.created)
        self._global = _global_services(services, tasks)
        tasks = self._current(tasks)
        self._label_subnets([it.demand for it in services] + [it.demand for it in tasks])
        self.work: list[Work] = []
        for work in self._all_work(services, tasks):
            if len(self.work) >= MAX_TASKS:
                raise InputError(f"{work.name} is past the limit of {MAX_TASKS:,} tasks in one import")
            self.work.append(work)

    def _apply_daemons(self, daemons: list[Daemon]) -> None:
        """Settings do not say whose they are, so they are used only if there is no choice."""
        if len(daemons) > 1 or len(self.nodes) > 1:
            for daemon in daemons:
                self._notes.left_out("settings that cannot be matched to one node", daemon.source)
            return
        for daemon in daemons:
            with naming(daemon.source):
                generic = read_terms(daemon.terms)
            if not self.nodes:
                self.nodes["node"] = [DockerNode("node", 0, generic, daemon.labels, "active", True)]
                self.unmeasured = tuple(BUILT_IN.values())
                continue
            (versions,) = self.nodes.values()
            node = versions[-1]
            reported = {kind: it for kind, it in node.resources.items() if kind not in BUILT_IN.values()}
            if reported and generic and _unordered(reported) != _unordered(generic):
                self._notes.left_out(
                    "generic resources that differ from the node's own report", daemon.source
                )
            elif generic and not reported:
                self._notes.remark("The node reports no generic resources, so they come from", daemon.source)
            resources = node.resources if reported else node.resources | generic
            versions[-1] = evolve(node, resources=resources, labels=daemon.labels | node.labels)

    def _drop_absent_nodes(self) -> None:
        absent = [key for key, versions in self.nodes.items() if not versions[-1].ready]
        none_ready = len(absent) == len(self.nodes)
        for key in absent:
            if none_ready:
                self._notes.remark("No node is ready, so these were taken to be", self.node_names[key])
            else:
                self._notes.left_out("nodes that are not ready", self.node_names[key])
                del self.nodes[key]

    def _label_subnets(self, demands: list[Demand]) -> None:
        subnets = list({it: None for demand in demands for it in demand.constraints if it.subnet is not None})
        for versions in self.nodes.values():
            versions[:] = [
                evolve(it, labels=it.labels | subnet_labels(it.labels, subnets)) for it in versions
            ]

    def _current(self, tasks: list[DockerTask]) -> list[DockerTask]:
        """Those that count. An evicted task counts if nothing took its place, so that the case asks again."""

        def seat(task: DockerTask) -> tuple[str, int | None, str | int]:
            return task.service, task.iteration, task.node if task.service in self._global else task.slot

        taken = {seat(task) for task in tasks if task.state not in _STOPPED}
        evicted = {seat(task): task for task in tasks if task.state == "evicted" and seat(task) not in taken}
        current = []
        for task in tasks:
            if task.node and task.node not in self.nodes:
                self._notes.left_out("tasks on nodes that are not in the case", task.id)
            elif evicted.get(seat(task)) is task:
                self._notes.remark("Evicted tasks stand as they were just before", task.id)
                current.append(evolve(task, state="running"))
            elif task.state in _STOPPED:
                self._notes.left_out("tasks that failed or were shut down", task.id)
            else:
                current.append(task)
        return current

    def _all_work(self, services: list[Service], tasks: list[DockerTask]) -> Iterator[Work]:
        by_id = {service.id: service for service in services}
        shown: dict[str, list[DockerTask]] = defaultdict(list)
        for task in tasks:
            shown[task.service].append(task)
            demand = self._noted(self._demand(task, by_id.get(task.service)), task.id)
            yield Work(task.id, demand, task, task.node if task.service in self._global else "")
        for service in services:
            if not (service.is_job and shown[service.id]):
                yield from self._replicas(service, [it for it in shown[service.id] if it.state != "finished"])

    def _demand(self, task: DockerTask, service: Service | None) -> Demand:
        """The enforcer charges a task its own reservation, but holds it to its service's constraints."""
        if service is None:
            self._notes.remark("Without its service, a task's constraints and mode are a guess", task.id)
            return task.demand
        if set(task.demand.constraints) != set(service.demand.constraints):
            self._notes.left_out("a task's own constraints, since its service's count", task.id)
        return evolve(task.demand, constraints=service.demand.constraints)

    def _replicas(self, service: Service, shown: list[DockerTask]) -> Iterator[Work]:
        """Those that the service calls for beside the tasks that were shown."""
        name = self._service_names[service.id]
        demand = self._noted(service.demand, name)
        if service.replicas is None:
            served = {task.node for task in shown}
            eligible = [
                key for key, versions in self.nodes.items() if _takes(versions[0], demand.constraints)
            ]
            if not eligible:
                self._notes.left_out("global services that no active node suits", name)
            for key in eligible:
                if key not in served:
                    yield Work(f"{name}.{self.node_names[key]}", demand, home=key)
            return
        if not service.replicas:
            self._notes.left_out("services with no replicas", name)
        taken = {task.slot for task in shown}
        free = (slot for slot in range(1, service.replicas + 1) if slot not in taken)
        for _, slot in zip(range(service.replicas - len(taken)), free, strict=False):
            yield Work(f"{name}.{slot}", demand)

    def _noted(self, demand: Demand, owner: str) -> Demand:
        if any(constraint.label == NO_NODE for constraint in demand.constraints):
            self._notes.remark(f"Docker matches no node to a constraint, here {NO_NODE}==true, of", owner)
        if not demand.reservation.keys() & self.unmeasured:
            return demand
        self._notes.left_out("CPU and memory, since a daemon.json does not say how much there is", owner)
        rest = {kind: count for kind, count in demand.reservation.items() if kind not in self.unmeasured}
        return evolve(demand, reservation=rest)


def _takes(node: DockerNode, constraints: tuple[DockerConstraint, ...]) -> bool:
    return node.availability == "active" and all(it.admits(node.labels) for it in constraints)


def _unordered(resources: Amounts) -> dict[str, int | set[str]]:
    return {kind: set(it) if isinstance(it, list) else it for kind, it in resources.items()}

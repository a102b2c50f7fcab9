"""Which cases with shares make sense, which a dialect allows, and their simpler forms."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from typing import Literal

from attrs import evolve

from fitlaws.core.dialect import Choice, Dialect
from fitlaws.core.registry import trait
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.arithmetic import LISTED, asks_fraction, is_share, show_resources
from fitlaws.domains.cluster.cases import ClusterCase
from fitlaws.domains.cluster.choices import ASSIGNMENTS, NAMED, NODE_UPDATE, NODES
from fitlaws.domains.cluster.contents import Contents
from fitlaws.domains.cluster.features.health import HEALTH
from fitlaws.errors import Invalid
from fitlaws_models import Node, Scheduler, Task

SHARES = Choice[tuple[str, ...]](
    "shares", tuple[Literal["fraction", "memory"], ...], (), reference=["fraction", "memory"]
)

trait("share", "a share of a device", "decisive")
trait("device-memory", "memory on a device")
hooks.requires("share", SHARES, "shares of a device")
hooks.requires("device-memory", lambda dialect: "memory" in dialect[SHARES], "memory on a device")
hooks.node_notes(
    lambda it: [f"memory of each {show_resources(it.device_memory)}"] if it.device_memory else []
)
hooks.reference_rules(lambda playing: [Scheduler] if playing is None or playing[SHARES] else [])


@hooks.traits
def _traits(found: Contents) -> Iterator[str]:
    if found.shared:
        yield "share"
    if len(found.bounds) > 2 * len(found.queues):
        yield "device-memory"


@hooks.outside
def _undeclared(found: Contents, dialect: Dialect) -> str | None:
    if not found.events:
        return "memory on a device outside a history" if any(it.device_memory for it in found.nodes) else None
    fractions = any(asks_fraction(it, kind) for kind in found.shared for it in found.tasks)
    return "fractions of a device" if fractions and "fraction" not in dialect[SHARES] else None


@hooks.validates_dialect
def _knows_the_devices(dialect: Dialect, op: str) -> None:
    if op != "history" or dialect[ASSIGNMENTS] or not (dialect[NAMED] and dialect[NODES]):
        return
    fixed = dialect[NODE_UPDATE] == "unsupported" and not dialect[HEALTH]
    if not (dialect[SHARES] == ("fraction",) and fixed):
        unless = ", unless only fractions are shared, on nodes that never change"
        raise Invalid(
            "dialect.assignments", "named resources need assignments" + unless * bool(dialect[SHARES])
        )


@hooks.validates_node
def _memory_of_devices(node: Node) -> Node:
    for kind, memory in node.device_memory.items():
        if not (memory and isinstance(node.resources.get(kind), LISTED)):
            raise Invalid(
                f"device_memory.{kind}", "must be above 0, and of a kind that the node lists as ids"
            )
    return node


@hooks.validates_task
def _memory_of_one_device(task: Task) -> None:
    for kind, memory in task.device_memory.items():
        if not memory or task.reservation.get(kind) != 1:
            raise Invalid(f"device_memory.{kind}", f"must be above 0, and needs a reservation of {kind}=1")


@hooks.validates_history
def _on_devices_only(found: Contents) -> None:
    by_memory = {kind for task in found.tasks for kind in task.device_memory}
    for kind in by_memory:
        if kind not in found.ids or any(kind in it.resources.keys() - it.device_memory for it in found.nodes):
            raise Invalid(
                "events", f"{kind!r} is shared by memory, so nodes need its ids and `device_memory`"
            )
        sizes = {(it.id, it.device_memory[kind]) for it in found.nodes if kind in it.device_memory}
        if len(sizes) > len(dict(sizes)):
            raise Invalid("events", f"the `device_memory` of {kind!r} on one node must not change")
        if any(asks_fraction(it, kind) for it in found.tasks):
            raise Invalid("events", f"{kind!r} is shared by memory, so no task may ask for a fraction of it")
        if any(kind in it.limit or kind in it.guarantee for it in found.queues):
            raise Invalid("events", f"{kind!r} is shared by memory, so no quota may name it")
    for kind in found.ids:
        fractions = sum(number.denominator > 1 for number in found.numbers[kind])
        shares = sum(asks_fraction(it, kind) for it in found.tasks) if fractions else 0
        bounds = sum(
            it.get(kind, 0).denominator > 1 for queue in found.queues for it in (queue.limit, queue.guarantee)
        )
        counted = not all(isinstance(it.get(kind, ()), LISTED) for it in found.supplies)
        if fractions > shares + bounds or (fractions and counted) or (bounds and not shares):
            raise Invalid(
                "events",
                f"{kind!r} is counted in devices, so no fraction may stand for it but a share below 1",
            )


def _whole(task: Task, kinds: list[str]) -> Task:
    counts = {kind: 1 for kind in kinds if is_share(task, kind)}
    return evolve(task, reservation={**task.reservation, **counts}, device_memory={})


@hooks.without_feature
def _all_whole(found: Contents) -> ClusterCase | None:
    if not ((kinds := found.shared) or any(it.device_memory for it in found.nodes)):
        return None
    return found.with_pieces(
        [evolve(it, device_memory={}) for it in found.nodes], [_whole(it, kinds) for it in found.tasks]
    )


@hooks.shrinks
def _plainer(found: Contents) -> Iterator[ClusterCase]:
    if kinds := found.shared:
        yield from (found.with_task(it, _whole(it, kinds)) for it in found.tasks if _whole(it, kinds) != it)
    for kind, plain in product(kinds, (Fraction(1, 2), Fraction(3, 5))):
        yield found.with_pieces(
            tasks=[
                evolve(it, reservation={**it.reservation, kind: plain}) if asks_fraction(it, kind) else it
                for it in found.tasks
            ]
        )
    for kind in {kind: None for node in found.nodes for kind in node.device_memory}:
        most = max(it.get(kind, 0) for it in found.bounds)
        for size in (2, 3, 4, 10, 100):
            bounds = [
                {**it, kind: max(1, round(it[kind] * size / most))} if kind in it else it
                for it in found.bounds
            ]
            yield found.with_maps([*found.maps[: -len(bounds)], *bounds])

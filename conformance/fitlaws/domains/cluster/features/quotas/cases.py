"""Which cases with quotas make sense, which a dialect allows, and their simpler forms."""

from collections.abc import Callable, Iterator, Mapping
from typing import Literal, cast

from attrs import evolve

from fitlaws.core.dialect import Choice, Dialect
from fitlaws.core.registry import trait
from fitlaws.core.wire import show_number
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.cases import ClusterCase, History
from fitlaws.domains.cluster.choices import ABSENT, KINDS, NAMED, NODE_REMOVE, NODE_UPDATE, NODES
from fitlaws.domains.cluster.contents import Contents
from fitlaws.domains.cluster.state import WHOLE_CLUSTER, State, applies
from fitlaws.errors import Invalid
from fitlaws_models import Queue, Scheduler, Task
from fitlaws_models.events import QuotasEvent
from fitlaws_models.resources import Amount, Count, Reservation

QUOTAS = Choice("quotas", Literal["unsupported", "flat", "tree"], "unsupported", reference="tree")
BORROWING = Choice("borrowing", Literal["idle", "guaranteed"], "idle")
QUOTA_UPDATE = Choice("quota_update", Literal["either", "keep", "unsupported"], "either", reference="keep")


def has_quotas(dialect: Dialect) -> bool:
    return dialect[QUOTAS] != "unsupported"


trait("quota", "a quota", "decisive")
trait("quota-tree", "a queue inside another")
trait("quota-change", "a quota that changes", "route")
trait("guarantee", "a guarantee")
trait("zero-quota", "a limit of zero")
hooks.requires("quota", has_quotas, "quotas")
hooks.requires("quota-tree", lambda dialect: dialect[QUOTAS] == "tree", "queues inside others")
hooks.requires("quota-change", lambda dialect: dialect[QUOTA_UPDATE] != "unsupported", "quotas that change")


@hooks.traits
def _traits(found: Contents) -> Iterator[str]:
    for queue in found.queues:
        flags = {
            "quota-tree": queue.parent,
            "guarantee": queue.guarantee,
            "zero-quota": 0 in queue.limit.values(),
        }
        yield from (name for name, present in flags.items() if present)


@hooks.outside
def _placed_elsewhere(found: Contents, dialect: Dialect) -> str | None:
    if dialect[NODES] or not found.events:
        return None
    return "nodes" if found.nodes else None if found.queues else "a history without quotas"


@hooks.validates_dialect
def _without_nodes(dialect: Dialect, op: str) -> None:
    if op == "history" and not dialect[NODES]:
        if not has_quotas(dialect) or any(kind.named for kind in dialect[KINDS].values()):
            raise Invalid("dialect.nodes", "a system without nodes needs `quotas`, and has no named kinds")
        dialect.update(
            {ABSENT: "unlimited", NAMED: False, NODE_UPDATE: "unsupported", NODE_REMOVE: "unsupported"}
        )


def path(queues: Mapping[str, Queue], name: str | None) -> list[Queue]:
    """The queue of that name, and those above it."""
    return [queues[name], *path(queues, queues[name].parent)] if name is not None and name in queues else []


@applies(QuotasEvent)
def _apply(state: State, event: QuotasEvent) -> None:
    queues: dict[str, Queue] = {}
    for at, queue in enumerate(event.queues):
        if not queue.id or queue.id in queues:
            raise Invalid(f"queues[{at}].id", "must not be empty, nor that of another queue")
        if queue.parent is not None and queue.parent not in queues:
            raise Invalid(f"queues[{at}].parent", f"{queue.parent!r} is not among the queues before this one")
        queues[queue.id] = queue
        _check_amounts(queue, queues, f"queues[{at}]")
    if state.queues:
        if {it.id: it.parent for it in queues.values()} != {it.id: it.parent for it in state.queues.values()}:
            raise Invalid("queues", "must be the same queues, with the same parents, as before")
    elif state.tasks or not queues:
        raise Invalid("queues", "must be at least one, and be given before the first task")
    state.happened.add("quota-change" if state.queues else "quota")
    state.queues = queues


def _check_amounts(queue: Queue, so_far: Mapping[str, Queue], place: str) -> None:
    for above in path(so_far, queue.id):
        for field, amounts in (("limit", queue.limit), ("guarantee", queue.guarantee)):
            for kind in (it for it in amounts if amounts[it] > above.limit.get(it, amounts[it])):
                raise Invalid(f"{place}.{field}.{kind}", f"is above the limit of {above.id!r}")
    for kind in queue.guarantee if queue.parent is not None else ():
        total = sum(it.guarantee.get(kind, 0) for it in so_far.values() if it.parent == queue.parent)
        if total > so_far[queue.parent or ""].guarantee.get(kind, 0):
            cause = f"brings the guarantees within {queue.parent!r} to {show_number(total)}, above its own"
            raise Invalid(f"{place}.guarantee.{kind}", cause)


@hooks.validates_history
def _tasks_in_leaves(found: Contents) -> None:
    leaves = {it.id for it in found.queues} - {it.parent for it in found.queues}
    for task in (it for it in found.tasks if it.queue not in leaves and (leaves or it.queue is not None)):
        wanted = (
            "must name a queue that has no children"
            if found.queues
            else "names a queue, but there are no quotas"
        )
        raise Invalid("events", f"the task {task.id!r} {wanted}")


def _with_trees(
    found: Contents, change: Callable[[Queue], Queue | None], moved: Mapping[str | None, str | None]
) -> History:
    """`change` drops a queue by returning None, and `moved` says where the tasks of a queue go."""
    tasks = [evolve(it, queue=moved.get(it.queue, it.queue)) for it in found.tasks]
    events = [
        QuotasEvent(tuple(filter(None, map(change, it.queues)))) if isinstance(it, QuotasEvent) else it
        for it in cast("History", found.with_pieces(tasks=tasks)).events
    ]
    return History(tuple(it for it in events if it != QuotasEvent(())))


@hooks.shrinks
def _simpler(found: Contents) -> Iterator[ClusterCase]:
    if not found.queues:
        return
    queues = {it.id: it for it in found.queues}
    yield _with_trees(found, lambda _: None, dict.fromkeys(queues))
    for gone in reversed(queues.values()):

        def without(it: Queue, gone: Queue = gone) -> Queue | None:
            return (
                None if it.id == gone.id else evolve(it, parent=gone.parent) if it.parent == gone.id else it
            )

        yield from (_with_trees(found, without, {gone.id: name}) for name in queues if name != gone.id)
    yield _with_trees(found, lambda it: evolve(it, guarantee={}), {})
    for name in queues:
        yield found.with_pieces(
            queues=[evolve(it, guarantee={}) if it.id == name else it for it in found.queues]
        )
        yield found.with_pieces(queues=[evolve(it, limit={}) if it.id == name else it for it in found.queues])
    first = next(at for at, it in enumerate(found.events) if isinstance(it, QuotasEvent))
    for at, event in enumerate(found.events):
        if isinstance(event, QuotasEvent) and at > first:
            yield History(
                (*found.events[:first], event, *found.events[first + 1 : at], *found.events[at + 1 :])
            )
    names: dict[str | None, str | None] = dict(zip(queues, "abcdefgh", strict=False))
    yield _with_trees(
        found,
        lambda it: evolve(it, id=names.get(it.id) or it.id, parent=names.get(it.parent, it.parent)),
        names,
    )


class _LendingGuarantees(Scheduler):
    def admits(self, task: Task, more: Reservation) -> bool:
        tops = [queue for queue in self.queues.values() if queue.parent is None]
        unused = {kind: sum(it.guarantee.get(kind, 0) - self.usage(it, kind) for it in tops) for kind in more}
        within = not tops or all(count <= unused[kind] for kind, count in more.items() if count)
        return within and super().admits(task, more)


class _OnlyAdmitting(Scheduler):
    def __init__(self) -> None:
        super().__init__()
        self.set_node(WHOLE_CLUSTER)

    def select(self, have: Amount | None, count: Count) -> Amount | None:
        return count


@hooks.reference_rules
def _as_declared(playing: Dialect | None) -> list[type]:
    if playing is None or not has_quotas(playing):
        return []
    rules: list[type] = [_LendingGuarantees] * (playing[BORROWING] == "guaranteed")
    return [*rules, *[_OnlyAdmitting] * (not playing[NODES]), Scheduler]

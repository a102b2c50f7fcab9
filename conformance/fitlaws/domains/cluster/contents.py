"""The nodes and tasks of a case, whatever its operation, and how to copy it with others."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import combinations
from math import lcm
from typing import cast

from attrs import evolve

from fitlaws.core.dialect import Dialect
from fitlaws.core.wire import Number
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.arithmetic import LISTED, is_share, sizes
from fitlaws.domains.cluster.cases import AssignedTask, ClusterCase, Enforce, HasResource, History
from fitlaws.domains.cluster.state import State
from fitlaws.errors import Invalid
from fitlaws_models import Node, Part, Queue, Task
from fitlaws_models.events import BurstEvent, Event, GangEvent, NodeEvent, QuotasEvent, SubmitEvent
from fitlaws_models.resources import Amount, Reservation, Resources

BUILTIN_KINDS = ("cpu", "memory")
_STATES = {"finished": "ended", "failed": "ended", "pending": "pending", "starting": "starting"}
_NO_DIALECT = Dialect()

Maps = list[dict[str, Amount]]


class Contents:
    """`maps` are all that map kinds to amounts: first the `supplies`, then the `requests`, then the rest.

    The `bounds` come last: quotas and the memory of devices, which no one node or task has as its own amount.
    """

    def __init__(self, case: ClusterCase) -> None:
        self.case = case
        self.events = case.events if isinstance(case, History) else ()
        self.nodes = [it.node for each in self.events for it in each.singles if isinstance(it, NodeEvent)]
        self.tasks = [task for it in self.events for task in it.submitted]
        self.queues = [queue for it in self.events if type(it) is QuotasEvent for queue in it.queues]
        if isinstance(case, Enforce):
            self.nodes, self.tasks = [case.node], list(case.tasks)
        self.parts = [part for task in self.tasks for part in task.parts]
        self.supplies = [node.resources for node in self.nodes]
        self.requests = [task.assignment or task.reservation for task in self.tasks if not task.parts]
        self.requests += [it.reservation for it in (*self.parts, *self.events) if hasattr(it, "reservation")]
        if isinstance(case, HasResource):
            self.supplies, self.requests = [case.available], [case.want]
        extras = [it for node in self.nodes for key in hooks.node_amounts if (it := getattr(node, key))]
        self.bounds = [it.device_memory for it in self.nodes if it.device_memory]
        self.bounds += [it.device_memory for it in self.tasks if it.device_memory]
        self.bounds += [amounts for it in self.queues for amounts in (it.guarantee, it.limit)]
        self.maps: list[Resources] = [*self.supplies, *self.requests, *extras, *self.bounds]
        self.numbers: dict[str, list[Number]] = {kind: [] for resources in self.maps for kind in resources}
        self.kinds = list(self.numbers)
        self.ids: dict[str, list[str]] = {}
        """Of each kind that is named anywhere."""
        for resources in self.maps:
            for kind, amount in resources.items():
                if isinstance(amount, LISTED):
                    self.ids[kind] = list(dict.fromkeys([*self.ids.get(kind, ()), *amount]))
                else:
                    self.numbers[kind].append(amount)

    @cached_property
    def state(self) -> State:
        """After the last event. Raises `Invalid` if one cannot follow those before it."""
        state = State(_NO_DIALECT)
        for step, event in enumerate(self.events):
            try:
                state.apply(event)
            except Invalid as error:
                raise error.inside(f"events[{step}]") from None
        return state

    @cached_property
    def shared(self) -> list[str]:
        """The kinds of device of which some task asks for only a part."""
        return [kind for kind in self.ids if self.events and any(is_share(it, kind) for it in self.tasks)]

    @cached_property
    def traits(self) -> frozenset[str]:
        found = set(self.state.happened) if self.events else set()
        if isinstance(self.case, Enforce):
            found.update(f"{_STATES[it.state]}-task" for it in self.tasks if it.state in _STATES)
        flags = {
            "several-kinds": len(self.kinds) > 1,
            "several-tasks": len(self.tasks) > 1,
            "lookalike": _resemble(self.kinds) or any(map(_resemble, self.ids.values())),
            "zero-request": self.asks_for_zero or (not isinstance(self.case, Enforce) and self._asks_nothing),
            "zero-capacity": not all(all(it.values()) for it in self.supplies),
        }
        found.update(name for name, present in flags.items() if present)
        for kind in self.kinds:
            found.update(self._kind_traits(kind))
        for hook in hooks.traits if self.nodes or self.tasks else ():
            found.update(hook(self))
        return frozenset(found)

    @property
    def asks_for_zero(self) -> bool:
        return not all(all(it.values()) for it in self.requests)

    @property
    def _asks_nothing(self) -> bool:
        """Dropping a task's last kind must not pass for a simplification: systems treat such a task apart."""
        return (
            not all(it.reservation or it.parts for it in self.tasks) if self.events else {} in self.requests
        )

    def _kind_traits(self, kind: str) -> Iterator[str]:
        if kind in BUILTIN_KINDS:
            yield "builtin-kind"
        if not all(kind in it for it in self.supplies) and any(kind in it for it in self.requests):
            yield "absent-kind"
        numbers = self.numbers[kind]
        if kind in self.ids:
            yield "named"
            # In a history a task asks for a count of devices, which is no change of type.
            if numbers and not (
                self.events and all(isinstance(it.get(kind, ()), LISTED) for it in self.supplies)
            ):
                yield "type-change"
        if numbers:
            # Counted in the finest unit in use, so that scaling fractions to integers adds no trait.
            unit, most = lcm(*[number.denominator for number in numbers]), max(numbers)
            if unit > 1:
                yield "fraction"
            if most * unit >= 256:
                yield "many-digits"
            if most >= 2**30:
                yield "huge"

    def copy_maps(self) -> Maps:
        return [
            {kind: it[:] if isinstance(it, LISTED) else it for kind, it in each.items()} for each in self.maps
        ]

    def with_maps(self, maps: Iterable[Resources]) -> ClusterCase:
        """The case with each of its `maps` replaced."""
        new = iter(maps)
        if isinstance(self.case, HasResource):
            return HasResource(available=next(new), want=next(new))
        nodes = [evolve(node, resources=next(new)) for node in self.nodes]
        tasks = [task if task.parts else _with_request(task, next(new)) for task in self.tasks]
        counts = cast("Iterator[Reservation]", new)
        for at, task in enumerate(tasks):
            if task.parts:
                tasks[at] = evolve(task, parts=tuple(Part(it.phase, next(counts)) for it in task.parts))
        events = list(self.events)
        for at, event in enumerate(events):
            if hasattr(event, "reservation"):
                events[at] = evolve(event, reservation=next(new))  # type: ignore[call-arg]
        for at, node in enumerate(nodes):
            if extras := {key: next(new) for key in hooks.node_amounts if getattr(node, key)}:
                nodes[at] = evolve(node, **extras)  # type: ignore[arg-type]
        if self.bounds:
            nodes = [evolve(it, device_memory=next(counts)) if it.device_memory else it for it in nodes]
            tasks = [evolve(it, device_memory=next(counts)) if it.device_memory else it for it in tasks]
        queues = [evolve(it, guarantee=next(counts), limit=next(counts)) for it in self.queues]
        return self.with_pieces(nodes, tasks, events, queues)

    def with_pieces(
        self,
        nodes: Iterable[Node] = (),
        tasks: Iterable[Task] = (),
        events: Iterable[Event] = (),
        queues: Iterable[Queue] = (),
    ) -> ClusterCase:
        """The case with as many other nodes, tasks, events or queues."""
        new_nodes, new_tasks = iter(nodes or self.nodes), iter(tasks or self.tasks)
        if isinstance(self.case, Enforce):
            return Enforce(next(new_nodes), tuple(cast("Iterator[AssignedTask]", new_tasks)))
        new_queues = iter(queues or self.queues)

        def renew(event: Event) -> Event:
            if isinstance(event, NodeEvent):
                return NodeEvent(next(new_nodes))
            if isinstance(event, SubmitEvent):
                return evolve(event, task=next(new_tasks))
            if isinstance(event, GangEvent):
                return GangEvent(evolve(event.gang, tasks=tuple(next(new_tasks) for _ in event.submitted)))
            if isinstance(event, QuotasEvent):
                return QuotasEvent(tuple(next(new_queues) for _ in event.queues))
            return event

        return History(rewritten(events or self.events, renew))

    def with_task(self, old: Task, new: Task) -> ClusterCase:
        return self.with_pieces(tasks=[new if it is old else it for it in self.tasks])

    def with_nodes(self, change: Callable[[Node], Node]) -> ClusterCase:
        return self.with_pieces(nodes=list(map(change, self.nodes)))


def contents(case: ClusterCase) -> Contents:
    """A case's traits, classes and limits are asked for one after another, so the last answer is kept."""
    global _last
    if (known := _last) is None or known.case is not case:
        known = _last = Contents(case)
    return known


_last: Contents | None = None


def _with_request(task: Task, request: Resources) -> Task:
    if task.assignment:
        return evolve(task, reservation=sizes(request), assignment=request)
    return evolve(task, reservation=cast("Reservation", request))


def _resemble(names: list[str]) -> bool:
    folded = [name.casefold().replace("0", "") for name in names[:40]] if len(names) > 1 else []
    return any(one in other or other in one for one, other in combinations(folded, 2))


def at_once(events: Iterable[Event]) -> tuple[Event, ...]:
    """One burst, if there are events enough."""
    return (BurstEvent(inner),) if len(inner := tuple(events)) > 1 else inner


def rewritten(events: Iterable[Event], change: Callable[[Event], Event | None]) -> tuple[Event, ...]:
    """Each event changed or left out, those in bursts too."""
    new: list[Event] = []
    for event in events:
        if isinstance(event, BurstEvent):
            new += at_once(filter(None, map(change, event.events)))
        elif changed := change(event):
            new.append(changed)
    return tuple(new)


def subject(event: Event) -> tuple[str, str] | None:
    """Whether an event is about a node, a task or a gang, and that one's id."""
    for key in ("task", "node", "gang"):
        if (it := getattr(event, key, None)) is not None:
            return key, it if isinstance(it, str) else it.id
    return None


def with_subject(event: Event, name: Callable[[str, str], str]) -> Event:
    """The event with other ids for its nodes, its tasks and its gang."""
    if isinstance(event, BurstEvent):
        return BurstEvent(tuple(with_subject(it, name) for it in event.events))
    if isinstance(event, GangEvent):
        members = tuple(evolve(it, id=name("task", it.id)) for it in event.submitted)
        event = GangEvent(evolve(event.gang, tasks=members))
    for key in ("task", "node", "gang"):
        if (old := getattr(event, key, None)) is not None:
            new = name(key, old) if isinstance(old, str) else evolve(old, id=name(key, old.id))
            event = evolve(event, **{key: new})
    return event

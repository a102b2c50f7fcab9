"""The one place where events are applied: the cluster as a history and its observations describe it."""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any, Final, TypeVar

from attrs import evolve, fields
from mypy_extensions import mypyc_attr

from fitlaws.core import codec
from fitlaws.core.dialect import Dialect
from fitlaws.core.wire import Number
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.arithmetic import Sum, demand, normalised, offered, sizes
from fitlaws.domains.cluster.choices import ASSIGNMENTS, NAMED, NODES
from fitlaws.domains.cluster.loads import Load, Loads, Places, holding, newly_placed
from fitlaws.errors import Invalid
from fitlaws_models import Gang, Node, Queue, Task
from fitlaws_models.events import BurstEvent, Event, NodeEvent, Observation, Placement, SubmitEvent, Trouble
from fitlaws_models.preemption import RESTLESS, restless
from fitlaws_models.resources import Reservation, Resources

EventT = TypeVar("EventT", bound=Event)
Effect = Callable[["State", EventT], None]

WHOLE_CLUSTER = Node("cluster", {})
"""Where tasks run in a system that admits them, and leaves it to another to place them."""

_NO_EVENT: Final = Event()
_NOBODY: Final[list[str]] = []
_EVENTS: dict[str, type] = {}
_EFFECTS: Final[dict[type, Effect[Any]]] = {}
_SIMPLE: Final[dict[type, Effect[Any]]] = {}
_OPTIONAL: Final = [(it.name, getattr(WHOLE_CLUSTER, it.name)) for it in fields(Node)[2:]]
codec.add_tagged(Event, "event", _EVENTS)


def applies(kind: type[EventT], simple: bool = False) -> Callable[[Effect[EventT]], Effect[EventT]]:
    """Registers a kind of event by its effect, which raises `Invalid` if the event cannot happen now.

    A `simple` one disturbs nothing, and gives the hooks in `hooks.observes` nothing to look out for.
    """

    def register(effect: Effect[EventT]) -> Effect[EventT]:
        _EVENTS[kind.tag], _EFFECTS[kind] = kind, effect
        if simple:
            _SIMPLE[kind] = effect
        return effect

    return register


@mypyc_attr(acyclic=True, free_list_len=1)
class State:
    """Without observations no task ever runs, which is enough to validate a history and find its traits."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.nodes: dict[str, Node] = {} if dialect[NODES] else {WHOLE_CLUSTER.id: WHOLE_CLUSTER}
        self.versions: dict[str, list[Node]] = {}
        """Each description of a node since it last joined."""
        self.updates: list[tuple[Node, Node]] = []
        self.counted: dict[str, list[str]] = {}
        """Each node's kinds of device, if the system does not say who holds which. `nodes` counts them."""
        self.tasks: dict[str, Task] = {}
        self.demands: dict[str, Reservation] = {}
        self.queues: dict[str, Queue] = {}
        self.gangs: dict[str, Gang] = {}
        """By the id of each member."""
        self.ended: set[str] = set()
        self.happened: set[str] = set()
        """The traits that events have brought."""
        self.fields: frozenset[str] = frozenset()
        """The optional fields that some node has had, and `constraints` if some task has had any."""
        self.marked: set[tuple[str, str]] = set()
        """For a feature's own use: a word, with the id of a task or a node."""
        self.granted_earlier: set[str] = set()
        """Waiting tasks that may have been given their room before a change that would now bar them."""
        self.requeued: set[str] = set()
        self.used_nodes: set[str] = set()
        """Nodes that had a task before this step."""
        self.troubles: list[Trouble] = []
        """What has been disturbed since the last recovery."""
        self.recovered: list[Trouble] = []
        """What the last recovery ended."""
        self.stopping: set[str] = set()
        """Tasks that were cancelled, and are not known to have ended."""
        self.pinned: dict[str, str] = {}
        """The one node on which each of these tasks may run."""
        self.bound: dict[str, str] = {}
        """The node of each task that arrived bound, until it has been seen to run."""
        self.outdated: dict[str, list[Node]] = {}
        """Earlier descriptions of nodes, on which a system that lags may still have acted in this step."""
        self.crowded: set[str] = set()
        """Nodes that were given a task of which a system that lags may not know."""

        self.event = _NO_EVENT
        self.lags = False
        """Whether the system may have acted before it knew of all events so far."""
        self.backlog = 1
        """How many events the system may have acted on in this step."""
        self.calm = True
        """Whether no disturbance is under way after this step."""
        self.plain = True
        """Whether this step is one event, with no disturbance before or after it."""
        self.imposed: list[str] = []
        """Tasks that run where they do through no decision that the system could have checked."""
        self.uneventful = False
        """Whether the event should change nothing. A law of its own then says so."""
        self.changed: dict[str, Reservation] = {}
        """Running tasks whose reservation the event asks to change, each with the one that it had."""
        self.news: dict[str, Reservation | None] = {}
        """Tasks that the system has just made smaller, each with what it asked for, or turned down."""
        self.before: Places = {}
        self.running: Places = {}
        self.was_pending: list[str] = []
        self.pending: list[str] = []
        self.arrived: list[str] = []
        """Tasks that this step has brought."""
        self.placed: list[str] = []
        """Tasks that run now, and did not run there with these devices before."""
        self.starts: list[tuple[Task, list[Node]]] = []
        """Those of them that the system answers for, each with its node's `descriptions`."""
        self.evicted: list[str] = []
        """Tasks that have not ended, and no longer run where and with what they did."""
        self.preempted: tuple[str, ...] = ()
        """Tasks that the system says it evicted for others in this step, even if they run again."""
        self._loads = Loads(self.nodes, self.tasks, self.demands, dialect)
        self._settled = False
        """Not while a step is being taken in, as anything may still change."""
        self._simple = True
        """Whether every event so far was."""
        self._ended_before = 0
        self._resized = False
        self._any_fits: bool | None = None

    def apply(self, event: Event) -> None:
        _EFFECTS[type(event)](self, event)

    def follow(self, events: Iterable[Event], observations: Iterable[Observation]) -> Iterator[int]:
        """Advances one step at a time, and yields its number."""
        for step, (event, seen) in enumerate(zip(events, observations, strict=True)):
            self.advance(event, seen)
            yield step

    def advance(self, event: Event, seen: Observation) -> None:
        self._begin_step(event, seen.running, seen.pending)
        self.preempted = seen.preempted
        if seen.rejected or seen.clamped or not self._apply_if_simple(event):
            self._take_in(event, seen)
        self._note_moves()

    def advance_to(self, event: Event, running: Places, pending: list[str]) -> None:
        """As `advance`, for an observation that would say no more than this."""
        self._begin_step(event, running, pending)
        if not self._apply_if_simple(event):
            self._take_in(event, Observation(running, pending))
        self._note_moves()

    def _begin_step(self, event: Event, running: Places, pending: list[str]) -> None:
        self.event, self.uneventful, self._settled = event, False, False
        if self.changed or self.news:
            self.changed, self.news = {}, {}
        self.before, self.running = self.running, running
        self.was_pending, self.pending = self.pending, pending
        self.preempted, self._ended_before = (), len(self.ended)
        if self.arrived:
            self.arrived = []
        for name in self.placed:
            self.used_nodes.add(self.before[name].node)

    def _apply_if_simple(self, event: Event) -> bool:
        if not self._simple or (effect := _SIMPLE.get(type(event))) is None:
            return False
        effect(self, event)
        return True

    def _take_in(self, event: Event, seen: Observation) -> None:
        self._simple = False
        if self.lags and not self.troubles:
            self.outdated, self.crowded = {}, set()
        self.lags, self.imposed = bool(self.troubles) or type(event) is BurstEvent, []
        self.backlog = len(event.singles) + (self.backlog if self.troubles else 0)
        self.apply(event)
        for hook in hooks.observes:
            hook(self, seen)
        was_calm, self.calm = self.calm, not (self.troubles or self.stopping or self.cut_short)
        self.plain = was_calm and self.calm and not (self.lags or self.imposed)

    @property
    def cut_short(self) -> bool:
        """Did the adapter stop waiting after so many preemptions of a task that each may have had a cause?"""
        return self.backlog >= RESTLESS and restless(self.preempted)

    @property
    def has_endings(self) -> bool:
        """Whether this step has added to `ended`."""
        return len(self.ended) > self._ended_before

    def _note_moves(self) -> None:
        before, running, loads = self.before, self.running, self._loads
        self.placed = new = _NOBODY if running is before else newly_placed(before, running)
        if self.evicted:
            self.evicted = []
        if self._resized:
            loads.clear()
        for name in new:
            loads.add(name, running[name])
        if len(before) + len(new) != len(running):  # Otherwise tasks have only started.
            self.placed = [name for name in new if not self._stayed(name)]
            for name in newly_placed(running, before):
                loads.forget(before[name].node)
                if name not in self.ended and not self._stayed(name):
                    self.evicted.append(name)
                    self.requeued.add(name)
        self._settled, self._resized, self._any_fits = True, False, None
        if self.starts:
            self.starts = []
        for name in self.placed:
            nodes = self.descriptions(running[name].node)
            if nodes and (task := self.tasks.get(name)) is not None and not self.is_excused(name):
                self.starts.append((task, nodes))

    def _stayed(self, name: str) -> bool:
        old, new = self.before.get(name), self.running.get(name)
        if not (old and new and old.node == new.node):
            return False
        return name in self.changed or normalised(old.assignment or {}) == normalised(new.assignment or {})

    def task(self, name: str) -> Task:
        """The task that an event names."""
        if name not in self.tasks:
            raise Invalid("task", f"{name!r} has not been submitted at this point")
        return self.tasks[name]

    def drop(self, name: str) -> None:
        """The system has ended the task by itself, so later events may still name it."""
        self.ended.add(name)
        self.marked.add(("dropped", name))

    def outdate(self, node: Node) -> None:
        if self.lags:
            self.outdated.setdefault(node.id, []).append(node)

    def descriptions(self, node_id: str) -> list[Node]:
        """Each that the system may have gone by in this step, the newest first."""
        present = [] if (node := self.nodes.get(node_id)) is None else [node]
        return present + self.outdated[node_id][::-1] if node_id in self.outdated else present

    def is_excused(self, name: str) -> bool:
        """Is the start of this task not to be held against the system?"""
        return name in self.granted_earlier or name in self.imposed

    def holding(self, name: str, place: Placement) -> Resources:
        return holding(self.tasks[name], self.demands[name], place)

    def together(self, name: str) -> list[str]:
        """The members of the task's gang, or the task alone."""
        return [it.id for it in self.gangs[name].tasks] if name in self.gangs else [name]

    def put_node(self, node: Node) -> bool:
        """The only way to add or change one, as the waiting tasks must then be tried on it. Is it news?"""
        old = self.nodes.get(name := node.id)
        self.nodes[name] = node
        if is_news := old is None or old.resources != node.resources or old != node:
            self._loads.reconsider(name)
        return is_news

    def add_task(self, task: Task, place: str) -> None:
        if (name := task.id) in self.tasks:
            raise Invalid(f"{place}.id", f"{name!r} has been submitted before")
        self.tasks[name], self.demands[name] = task, demand(task)
        self.arrived.append(name)
        if task.constraints and "constraints" not in self.fields:
            self.fields |= {"constraints"}

    def withheld(self, name: str, beside: Collection[str], wanted: Reservation | None = None) -> bool:
        """May the task be denied its demand beside these tasks, whichever node has room?"""
        task, wanted = self.tasks[name], self.demands[name] if wanted is None else wanted
        return any(hook(self, task, wanted, beside) for hook in hooks.withholds)

    def set_demand(self, name: str, wanted: Reservation) -> None:
        """The only way to change one, as the loads must then be added up again."""
        self.demands[name], self._resized = wanted, True

    def load(self, node: Node) -> Load:
        loads = self._loads if self._settled else Loads(self.nodes, self.tasks, self.demands, self.dialect)
        return loads.of(node, self.running)

    def on(self, node: Node) -> list[str]:
        return self.load(node).names[:]

    def held_on(self, node: Node, but: list[str] | tuple[()] = ()) -> list[Resources]:
        load = self.load(node)
        held = load.sum.holdings
        return [held[at] for at, name in enumerate(load.names) if name not in but] if but else held[:]

    def rooms(self, names: list[str]) -> dict[str, list[Node]]:
        """For each of these waiting tasks, the nodes that must take it as they are."""
        hopeful = set(self._hopeful())
        return {name: self._room(name) if name in hopeful else [] for name in names}

    def any_fits(self) -> bool:
        """Must some node take a waiting task?"""
        if self._any_fits is None:
            self._any_fits = len(self.pending) > 0 and any(self._room(it) for it in self._hopeful())
        return self._any_fits

    def _hopeful(self) -> list[str]:
        assert self._settled
        return self._loads.hopeful(self.pending, self.running)

    def _room(self, name: str) -> list[Node]:
        nodes = self._loads.nodes_for(name, self.running)
        return [it for it in nodes if self._is_promised(it, name)] if nodes else nodes

    def free(self, node: Node, kind: str, held: list[Resources]) -> Number:
        """How much of a kind, or how many devices, a new task could have beside these holdings."""
        return Sum(held).left(offered(node), kind, self.dialect).number()

    def has_room(self, node: Node, name: str, held: list[Resources]) -> bool:
        """Must the node take this task beside these holdings?"""
        fits = Load(node, held, self.dialect).takes(self.tasks[name], self.demands[name])
        return fits and self._is_promised(node, name)

    def _is_promised(self, node: Node, name: str) -> bool:
        return not any(hook(self, node, self.tasks[name]) for hook in hooks.keeps_waiting)


@applies(NodeEvent, simple=True)
def _set_node(state: State, event: NodeEvent) -> None:
    node = event.node
    if state.dialect[NAMED] and not state.dialect[ASSIGNMENTS]:
        state.counted[node.id] = [
            kind for kind, it in node.resources.items() if isinstance(it, (list, tuple))
        ]
        node = evolve(node, resources=sizes(node.resources))
    for field, default in _OPTIONAL:
        if getattr(node, field) != default and field not in state.fields:
            state.fields |= {field}
    old = state.nodes.get(name := node.id)
    is_news = state.put_node(node)
    if old is not None:
        state.uneventful = not is_news
        if is_news:
            state.outdate(old)
        state.updates.append((old, node))
        state.versions[name].append(node)
    else:
        if state.versions:
            state.happened.add("node-returns" if name in state.versions else "several-nodes")
        state.versions[name] = [node]


@applies(SubmitEvent, simple=True)
def _submit(state: State, event: SubmitEvent) -> None:
    state.add_task(event.task, "task")

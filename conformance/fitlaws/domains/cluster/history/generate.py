"""Cases of `history`.

A generator cannot know where a system will place a task. It guesses what is left on a node by filling it
with the live requests in order, and aims the next request at that remainder.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Final, TypeAlias

from fitlaws.core.dialect import Dialect
from fitlaws.core.source import Source
from fitlaws.core.wire import Data
from fitlaws.domains.cluster import hooks, makers
from fitlaws.domains.cluster.cases import History
from fitlaws.domains.cluster.choices import DEVICE_KINDS, MAX_NODES, NODE_REMOVE, NODES
from fitlaws.domains.cluster.nodes import NodePlan, choose_extras
from fitlaws.domains.cluster.options import CaseOptions, Kind
from fitlaws_models import Task
from fitlaws_models.events import Event
from fitlaws_models.resources import Reservation

Request: TypeAlias = dict[Kind, int]
"""In steps."""
Dresser: TypeAlias = Callable[[Data, NodePlan | None], None]
"""Sets fields of a task that is being made, given the node that the generator has in mind for it."""
_NAMES: Final = [f"t{it}" for it in range(1, 100)]


def generate(source: Source, dialect: Dialect) -> History:
    history = HistoryBuilder(source, dialect)
    history.begin()
    for _ in range(source.between(1, source.size(10))):
        history.go_on()
    if history.ending and source.chance(history.ending_odds):
        history.ending()
    return history.finish()


class HistoryBuilder:
    """Each move appends events that are valid after those before it. Features add their own moves."""

    def __init__(self, source: Source, dialect: Dialect) -> None:
        self.source, self.dialect = source, dialect
        self.options = CaseOptions(source, dialect, device_kinds=dialect[DEVICE_KINDS])
        self.events: list[Event] = []
        self.nodes: list[NodePlan] = []
        self.removed: list[NodePlan] = []
        self.tasks: dict[str, Task] = {}
        self.live: dict[str, Request] = {}
        """What each task that has not ended asks for."""
        self.finished: list[str] = []
        self.ending: Callable[[], None] | None = None
        """A move that may close the history."""
        self.ending_odds = 0.4
        self.opening: Callable[[], None] | None = None
        """A move that must come before any task."""
        self.first_move: Callable[[], None] = self.submit
        self.unbounded: set[Kind] = set()
        """The kinds that no quota may name."""
        self.dressers: list[Dresser] = []
        """Each adds a feature to every task that is made."""
        self.first_dressers: list[Dresser] = []
        """These come before them, but only for a task that is made `with_features`."""
        self.changes: list[Callable[[], None]] = []
        """Those of the moves in use that end a task or change a node."""
        self.update_node: Callable[[NodePlan], None] | None = None
        """If nodes change in this history."""
        several = dialect[NODES] and dialect[MAX_NODES] != 1 and source.feature("several-nodes", 0.4)
        self._most_nodes = min(source.size(3), dialect[MAX_NODES] or 99) if several else 1
        self.extras = choose_extras(self.options)
        self._moves = [self.first_move] * 4
        if several:
            self._moves += [self.add_node] * 2
        movers: list[hooks.Mover] = hooks.moves.under(dialect)
        for hook in movers:
            if moves := hook(self):
                self._moves.extend(moves)

    def begin(self) -> None:
        if not self.opening and self.source.chance(0.1):
            self.submit()
        if self.dialect[NODES]:
            self.add_node()
        if self.opening:
            self.opening()
        self.first_move()

    def go_on(self) -> None:
        self.source.pick(self._moves)()

    def finish(self) -> History:
        """Also undoes the cycles between it, its nodes and its moves, which would be slow to collect."""
        for plan in self.nodes + self.removed if self.extras else []:
            plan.extras.clear()
        self._moves.clear()
        self.changes.clear()
        self.dressers.clear()
        self.first_dressers.clear()
        self.opening = self.ending = self.update_node = None
        self.first_move = _no_move
        return History(tuple(self.events))

    def some_node(self) -> NodePlan | None:
        return self.source.pick(self.nodes) if self.nodes else None

    def add_node(self) -> None:
        count = len(self.nodes) + len(self.removed)
        if self.removed and self.dialect[NODE_REMOVE] != "keep" and self.source.chance(0.7):
            plan = self.removed.pop()
        elif count < self._most_nodes:
            plan = NodePlan(self.options, f"n{count + 1}", self.extras)
        else:
            return
        self.nodes.append(plan)
        self.describe(plan)

    def describe(self, plan: NodePlan) -> None:
        self.events.append(makers.node_event(plan.node()))

    def submit(self) -> None:
        plan = self.some_node()
        self.add_task({kind: self.steps(plan, kind) for kind in self.some_kinds()}, plan, with_features=True)

    def some_kinds(self) -> list[Kind]:
        every = self.options.kinds
        return [kind for kind in every if kind.required or self.source.chance(0.75)] or every[:1]

    def least(self) -> Request:
        """What every task must ask for."""
        return {kind: kind.bounded(1) for kind in self.options.kinds if kind.required}

    def add_task(self, request: Request, plan: NodePlan | None = None, with_features: bool = False) -> None:
        self.events.append(makers.submit_event(self.make_task(request, plan, with_features)))

    def make_task(self, request: Request, plan: NodePlan | None = None, with_features: bool = False) -> Task:
        """A task that counts as live, and that the caller submits."""
        count, reservation = len(self.tasks), reservation_of(request)
        name = _NAMES[count] if count < len(_NAMES) else f"t{count + 1}"
        self.live[name] = request
        task = makers.task(name, reservation)
        if self.dressers or (with_features and self.first_dressers):
            fields: Data = {"id": name, "reservation": reservation}
            for dress in self.first_dressers + self.dressers if with_features else self.dressers:
                dress(fields, plan)
            makers.fill(task, fields)
        self.tasks[name] = task
        return task

    def pieces(self, kind: Kind, steps: int, most: int = 3) -> list[Request]:
        """Requests that add up to about so much of one kind."""
        count, equal = self.source.between(1, max(1, min(most, steps))), self.source.chance(0.5)
        cuts = sorted(
            steps * it // count if equal else self.source.between(1, steps - 1) for it in range(1, count)
        )
        sizes = [high - low for low, high in pairwise([0, *cuts, steps])]
        return [self.least() | {kind: kind.bounded(it)} for it in sizes if it > 0]

    def left(self, plan: NodePlan, kind: Kind) -> int:
        left = plan.usable(kind)
        for request in self.live.values():
            if (steps := request.get(kind, 0)) <= left:
                left -= steps
        return left

    def steps(self, plan: NodePlan | None, kind: Kind) -> int:
        return kind.bounded(self._aim(plan, kind))

    def _aim(self, plan: NodePlan | None, kind: Kind) -> int:
        source = self.source
        if self.options.is_zero(kind, 0.35):
            return 0
        whole = plan.usable(kind) if plan else 0
        if plan is None or not whole:
            return kind.steps() if source.chance(0.5) else 1
        if (aim := source.below(8)) > 5:
            return kind.up_to(whole) if aim == 6 else kind.near(whole)
        left = self.left(plan, kind)
        if aim < 3 and kind.scale in ("cores", "bytes"):
            return 1 + source.below(min(left or whole, source.pick((16, 128, whole))))
        if aim < 3:
            return 1 + source.below(max(1, (left or whole) // 2))
        return left + 1 if aim == 5 else left or 1


def _no_move() -> None:
    pass


def reservation_of(request: Request) -> Reservation:
    return {kind.name: kind.amount(steps) for kind, steps in request.items()}

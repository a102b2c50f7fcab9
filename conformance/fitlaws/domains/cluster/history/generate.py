"""Cases of `history`.

A generator cannot know where a system will place a task. It guesses what is left on a node by filling it
with the live requests in order, and aims the next request at that remainder.
"""

from collections.abc import Callable

from fitlaws.core.dialect import Dialect
from fitlaws.core.source import Source
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.cases import History
from fitlaws.domains.cluster.choices import DEVICE_KINDS, MAX_NODES, NODE_REMOVE
from fitlaws.domains.cluster.nodes import NodePlan, choose_extras
from fitlaws.domains.cluster.options import CaseOptions, Kind
from fitlaws_models import Task
from fitlaws_models.events import Event, NodeEvent, SubmitEvent
from fitlaws_models.resources import Reservation


def generate(source: Source, dialect: Dialect) -> History:
    history = HistoryBuilder(source, dialect)
    history.begin()
    for _ in range(source.between(1, source.size(10))):
        history.go_on()
    if history.ending and source.chance(0.4):
        history.ending()
    return History(tuple(history.events))


class HistoryBuilder:
    """Each move appends events that are valid after those before it. Features add their own moves."""

    def __init__(self, source: Source, dialect: Dialect) -> None:
        self.source, self.dialect = source, dialect
        self.options = CaseOptions(source, dialect, device_kinds=dialect[DEVICE_KINDS])
        self.events: list[Event] = []
        self.nodes: list[NodePlan] = []
        self.removed: list[NodePlan] = []
        self.tasks: dict[str, Task] = {}
        self.live: dict[str, dict[Kind, int]] = {}
        """What each task that has not ended asks for, in steps."""
        self.uses: dict[str, bool] = {}
        """For a feature's own use."""
        self.ending: Callable[[], None] | None = None
        """A move that may close the history."""
        several = dialect[MAX_NODES] != 1 and source.feature("several-nodes", 0.4)
        self._most_nodes = min(source.size(3), dialect[MAX_NODES] or 99) if several else 1
        self.extras = choose_extras(self.options)
        self._moves = [self.submit] * 4 + [self.add_node] * 2 * several
        for hook in hooks.moves:
            self._moves += hook(self)

    def begin(self) -> None:
        if self.source.chance(0.1):
            self.submit()
        self.add_node()
        self.submit()

    def go_on(self) -> None:
        self.source.pick(self._moves)()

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
        self.events.append(NodeEvent(plan.node()))

    def submit(self) -> None:
        plan, every = self.some_node(), self.options.kinds
        kinds = [kind for kind in every if kind.required or self.source.chance(0.75)] or every[:1]
        self.add_task({kind: self.steps(plan, kind) for kind in kinds}, plan, with_features=True)

    def add_task(
        self, request: dict[Kind, int], plan: NodePlan | None = None, with_features: bool = False
    ) -> None:
        task = Task(f"t{len(self.tasks) + 1}", reservation_of(request))
        for hook in hooks.new_tasks if with_features else ():
            task = hook(self, plan, request, task)
        self.tasks[task.id], self.live[task.id] = task, request
        self.events.append(SubmitEvent(task))

    def left(self, plan: NodePlan, kind: Kind) -> int:
        left = plan.usable(kind)
        for request in self.live.values():
            if request.get(kind, 0) <= left:
                left -= request.get(kind, 0)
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
        left = self.left(plan, kind)
        aim = source.below(8)
        if aim < 3 and kind.scale in ("cores", "bytes"):
            return 1 + source.below(min(left or whole, source.pick((16, 128, whole))))
        if aim < 3:
            return 1 + source.below(max(1, (left or whole) // 2))
        if aim < 5:
            return left or 1
        if aim == 5:
            return left + 1
        return kind.up_to(whole) if aim == 6 else kind.near(whole)


def reservation_of(request: dict[Kind, int]) -> Reservation:
    return {kind.name: kind.amount(steps) for kind, steps in request.items()}

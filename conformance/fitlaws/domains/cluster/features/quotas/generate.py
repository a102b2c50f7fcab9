"""Trees of queues on the scale of the cluster, and requests aimed at what a queue has left."""

from collections.abc import Callable

from attrs import define, field

from fitlaws.core.wire import Data, exact
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.choices import NODES, PREEMPTION
from fitlaws.domains.cluster.features.quotas.cases import BORROWING, QUOTA_UPDATE, QUOTAS, has_quotas
from fitlaws.domains.cluster.features.resize import RESIZE, resize
from fitlaws.domains.cluster.history.generate import HistoryBuilder, Request
from fitlaws.domains.cluster.nodes import NodePlan
from fitlaws.domains.cluster.options import Kind
from fitlaws_models import Queue
from fitlaws_models.events import QuotasEvent
from fitlaws_models.resources import Reservation

_FLAT = ("-", "--", "--", "---", "---")
_TREES = ("-a", "-aa", "-a-", "-aa-", "-abb", "-aba", "--ab")
"""For each queue in turn, its parent. Only the first tree of each list has a single leaf."""


@define(eq=False)
class _Plan:
    id: str
    parent: "_Plan | None"
    guarantee: Request = field(factory=dict)
    limit: Request = field(factory=dict)

    def path(self) -> "list[_Plan]":
        return [self, *(self.parent.path() if self.parent else ())]


def _amounts(steps: Request) -> Reservation:
    return {kind.name: exact(count * kind.unit) for kind, count in steps.items()}


class Queues:
    def __init__(self, history: HistoryBuilder, contested: bool) -> None:
        """If `contested`, queues have guarantees and few limits, so that they borrow and reclaim."""
        self._history, self._source = history, history.source
        self._plans: list[_Plan] = []
        self._next: _Plan | None = None
        """The queue of the next task."""
        self._zero = self._source.feature("zero-quota", 0.15)
        self._lending = history.dialect[BORROWING] == "guaranteed"
        self._guarantees = contested or self._lending or self._source.feature("guarantee", 0.5)
        self._limited = 0.1 if contested else 0.35 if self._guarantees else 0.65
        nested = history.dialect[QUOTAS] == "tree" and self._source.feature("quota-tree", 0.45)
        shapes = _TREES if nested else _FLAT
        for name, parent in zip("abcd", self._source.pick(shapes[contested:]), strict=False):
            self._plans.append(_Plan(name, next((it for it in self._plans if it.id == parent), None)))
        self._leaves = [it for it in self._plans if all(other.parent is not it for other in self._plans)]
        self._kinds = [it for it in history.options.kinds if it not in history.unbounded]
        self._totals: Request = {}

    def begin(self) -> None:
        source, nodes = self._source, self._history.nodes
        for kind in self._kinds:
            have = sum(it.usable(kind) for it in nodes)
            self._totals[kind] = total = min(kind.largest, have if have > 0 else kind.steps() + kind.steps())
            for plan in self._plans:
                if source.chance(self._limited):
                    plan.limit[kind] = self._limit(kind)
                if self._guarantees and source.chance(0.85):
                    peers = sum(it.parent is plan.parent for it in self._plans)
                    whole = plan.parent.guarantee.get(kind, 0) if plan.parent else total
                    plan.guarantee[kind] = (
                        -(-whole // peers) if source.chance(0.5) else source.below(whole + 1)
                    )
        self._announce()

    def _limit(self, kind: Kind) -> int:
        source, total = self._source, self._totals[kind]
        if self._zero and source.chance(0.5):
            return 0
        return kind.up_to(-(-total // 2) if source.chance(0.5) else total)

    def change(self) -> None:
        """Often a limit for which a task has just begun to wait."""
        source, history = self._source, self._history
        limited = [(leaf, it, kind) for leaf in self._leaves for it in leaf.path() for kind in it.limit]
        if limited and source.chance(0.5):
            leaf, plan, kind = source.pick(limited)
            beyond = max(plan.limit[kind] - self._used(plan, kind), 0) + 1
            self._submit(leaf, [history.least() | {kind: kind.bounded(beyond)}])
            if source.chance(0.5):
                del plan.limit[kind]
            else:
                plan.limit[kind] = min(kind.above(plan.limit[kind]), kind.largest)
        elif self._kinds:
            plan, kind = source.pick(self._plans), source.pick(self._kinds)
            amounts = plan.guarantee if self._guarantees and source.chance(0.35) else plan.limit
            near = min(kind.near(self._used(plan, kind)), kind.largest)
            amounts[kind] = near if source.chance(0.5) else self._limit(kind)
        self._announce()

    def _announce(self) -> None:
        """Cuts each amount down to what the queues above allow."""
        for at, plan in enumerate(self._plans):
            for amounts in (plan.limit, plan.guarantee):
                for kind, count in amounts.items():
                    amounts[kind] = min(count, *(it.limit.get(kind, count) for it in plan.path()))
            for kind, count in plan.guarantee.items() if plan.parent else ():
                given = sum(it.guarantee.get(kind, 0) for it in self._plans[:at] if it.parent is plan.parent)
                plan.guarantee[kind] = min(count, plan.path()[1].guarantee.get(kind, 0) - given)
        queues = (
            Queue(it.id, it.parent.id if it.parent else None, _amounts(it.guarantee), _amounts(it.limit))
            for it in self._plans
        )
        self._history.events.append(QuotasEvent(tuple(queues)))

    def _used(self, plan: _Plan, kind: Kind) -> int:
        """A guess, as for what is left of a node."""
        history, used = self._history, 0
        inside = {leaf.id for leaf in self._leaves if plan in leaf.path()}
        for name, request in history.live.items():
            more = used + request.get(kind, 0)
            if history.tasks[name].queue in inside and more <= plan.limit.get(kind, more):
                used = more
        return used

    def dress(self, task: Data, plan: NodePlan | None) -> None:
        task["queue"] = (self._next or self._source.pick(self._leaves)).id

    def _submit(self, leaf: _Plan, requests: list[Request]) -> None:
        self._next = leaf
        for request in requests:
            self._history.add_task(request, self._history.some_node())
        self._next = None

    def submit(self) -> None:
        """For what is left of a limit or a guarantee, or just more, or less."""
        source, history, leaf = self._source, self._history, self._source.pick(self._leaves)
        request = {}
        for kind in history.some_kinds():
            marks = [
                (it, amounts[kind])
                for it in leaf.path()
                for amounts in (it.limit, it.guarantee)
                if kind in amounts
            ]
            plan, mark = source.pick(marks or [(leaf, self._totals.get(kind, 1))])
            left = max(mark - self._used(plan, kind), 0)
            request[kind] = kind.bounded(kind.near(left) if source.chance(0.6) else kind.up_to(left))
        self._submit(leaf, [request])

    def grow(self) -> None:
        """A small task, which then asks for all that its queue has left, or just more."""
        history, source = self._history, self._source
        limited = [(it, kind) for it in self._leaves for kind in it.limit if not kind.named]
        if limited and not (history.options.type_change or any(it.named for it in history.least())):
            leaf, kind = source.pick(limited)
            left = max(leaf.limit[kind] - self._used(leaf, kind), 0)
            self._submit(leaf, [request := history.least() | {kind: kind.bounded(1)}])
            resize(
                history, next(reversed(history.live)), request | {kind: kind.bounded(left + source.below(2))}
            )

    def borrow_and_return(self) -> None:
        """One queue takes what there is, and then others ask for their guarantees."""
        source, history = self._source, self._history
        if not self._kinds:
            return
        kind, (borrower, *lenders) = source.pick(self._kinds), source.sample(self._leaves, 3)
        tops = [it for it in self._plans if not it.parent]
        total = sum(it.guarantee.get(kind, 0) for it in tops) if self._lending else self._totals[kind]
        total = min(
            total - sum(self._used(it, kind) for it in tops),
            *(it.limit.get(kind, total) for it in borrower.path()),
        )
        self._submit(borrower, history.pieces(kind, total, 4))
        for lender in lenders:
            left = lender.guarantee.get(kind, 0) - self._used(lender, kind)
            self._submit(
                lender, [history.least() | {kind: kind.bounded(kind.up_to(left) + source.chance(0.15))}]
            )

    def hand_over(self) -> None:
        """A busy queue's guarantee goes to others that wait, which then reclaim at the same moment."""
        source, history = self._source, self._history
        if not self._kinds:
            return
        kind, (giver, *takers) = source.pick(self._kinds), source.sample(self._leaves, 3)
        giver.guarantee[kind] = whole = self._totals[kind]
        for taker in takers:
            taker.guarantee.pop(kind, None)
        self._announce()
        self._submit(giver, history.pieces(kind, giver.guarantee.pop(kind), 2))
        share = kind.bounded(source.pick((whole, -(-whole // len(takers)))))
        for taker in takers:
            taker.guarantee[kind] = share
            self._submit(taker, [history.least() | {kind: share}])
        self._announce()


@hooks.moves.only_if(has_quotas)
def _moves(history: HistoryBuilder) -> list[Callable[[], None]]:
    dialect, source = history.dialect, history.source
    if dialect[NODES] and not source.feature("quota", 0.35):
        return []
    contested = "reclaim" in dialect[PREEMPTION] and source.feature("guarantee", 0.45)
    queues = Queues(history, contested)
    history.opening = queues.begin
    history.dressers.append(queues.dress)
    grows = dialect[RESIZE] != "unsupported" and source.feature("resize", 0.15)
    changes = dialect[QUOTA_UPDATE] != "unsupported" and source.feature("quota-change", 0.35)
    if contested:
        history.first_move = queues.hand_over if changes and source.chance(0.4) else queues.borrow_and_return
    return [
        *[queues.submit] * 4,
        *[queues.borrow_and_return] * (1 + 3 * contested),
        *[queues.change] * 3 * changes,
        *[queues.grow] * 3 * grows,
    ]

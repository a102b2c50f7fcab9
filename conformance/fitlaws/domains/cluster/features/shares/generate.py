"""Shares that add up to a device, or to just more than one."""

from collections.abc import Callable
from fractions import Fraction

from fitlaws.core.dialect import MAX_AMOUNT
from fitlaws.core.wire import Data
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.features.shares.cases import SHARES
from fitlaws.domains.cluster.history.generate import HistoryBuilder
from fitlaws.domains.cluster.nodes import NodeExtra, NodePlan
from fitlaws.domains.cluster.options import Kind

_MEBIBYTES = (15360, 16384, 24576, 46068, 81920)
_HUNDREDTHS = (50, 60, 40, 25, 10, 30, 70, 20, 75, 33, 34, 51)


class _Memory(NodeExtra):
    """A node's devices keep their size."""

    trait = "device-memory"

    def begin(self) -> None:
        options, source = self.plan.options, self.source
        lifelike = options.many_digits or options.everyday
        size = source.pick(_MEBIBYTES) if lifelike else source.between(2, 10)
        self._size = min(size, options.dialect[MAX_AMOUNT])

    def change(self) -> None:
        pass

    def fields(self) -> Data:
        kinds = (it.name for it in self.plan.options.kinds if it.named and it in self.plan.have)
        return {"device_memory": dict.fromkeys(kinds, self._size)}


class _Shares:
    def __init__(self, history: HistoryBuilder, kind: Kind) -> None:
        self._history, self._kind, allowed = history, kind, history.dialect[SHARES]
        memory = "memory" in allowed and (
            "fraction" not in allowed or history.source.feature("device-memory", 0.5)
        )
        self._memory, self._taken = memory, 0
        self._next: int | None = None
        """What the next task takes, in hundredths or in memory."""
        if memory:
            history.extras.append(_Memory)
            history.unbounded.update(it for it in history.options.kinds if it.named)

    def _whole(self, plan: NodePlan | None) -> int:
        """How large one device is; 0 if there is none to share."""
        if not (plan and plan.have.get(self._kind)):
            return 0
        return int(plan.node().device_memory[self._kind.name]) if self._memory else 100

    def dress(self, task: Data, plan: NodePlan | None) -> None:
        source, name, whole = self._history.source, self._kind.name, self._whole(plan)
        if not (whole and task["reservation"].get(name) and (self._next or source.chance(0.7))):
            return
        steps = self._next or self._aim(whole)
        self._taken += steps
        task["reservation"][name] = 1 if self._memory else Fraction(min(99, steps), 100)
        if self._memory:
            task["device_memory"] = {name: min(steps, self._history.dialect[MAX_AMOUNT])}

    def _aim(self, whole: int) -> int:
        source, left = self._history.source, whole - self._taken % whole
        aim = source.below(6)
        if aim < 2:
            return left + aim
        return source.between(1, whole) if aim == 2 else max(1, whole * source.pick(_HUNDREDTHS) // 100)

    def submit(self) -> None:
        history = self._history
        history.add_task(history.least() | {self._kind: 1}, history.some_node())

    def fill(self) -> None:
        """Equal shares, of which so many just fit a device, or just do not."""
        history, source, plan = self._history, self._history.source, self._history.some_node()
        if plan and (whole := self._whole(plan)):
            each = source.between(2, source.size(4))
            self._next = max(1, whole // each + source.below(2))
            for _ in range(min(each * max(1, plan.usable(self._kind)), source.size(6))):
                history.add_task(history.least() | {self._kind: 1}, plan)
            self._next = None


@hooks.moves.only_if(SHARES)
def _moves(history: HistoryBuilder) -> list[Callable[[], None]]:
    options = history.options
    named = [it for it in options.kinds if it.named]
    if not named or options.type_change or not history.source.feature("share", 0.45):
        return []
    shares = _Shares(history, named[0])
    history.dressers.append(shares.dress)
    history.first_move = history.source.pick((shares.submit, history.first_move))
    return [shares.submit, shares.submit, shares.fill]

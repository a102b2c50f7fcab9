"""Cases of `history`.

A generator cannot know where a system will place a task. It guesses what is left on a node by filling it
with the live requests in order, and aims the next request at that remainder.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from fitlaws.core.dialect import Dialect
from fitlaws.core.source import Source
from fitlaws.core.wire import Case
from fitlaws.domains.cluster.features.parts import split_into_parts
from fitlaws.domains.cluster.nodes import NodePlan
from fitlaws.domains.cluster.options import CaseOptions, Kind


def generate(source: Source, dialect: Dialect) -> Case:
    return {"op": "history", "events": HistoryBuilder(source, dialect).tell()}


class HistoryBuilder:
    """A history in the making. Each move appends events that are valid after those before it."""

    def __init__(self, source: Source, dialect: Dialect) -> None:
        self.source = source
        self.dialect = dialect
        self.options = options = CaseOptions(source, dialect, device_kinds=dialect.device_kinds)
        self.events: list[dict[str, Any]] = []
        self.nodes: list[NodePlan] = []
        self.removed: list[NodePlan] = []
        self.live: dict[str, dict[Kind, int]] = {}
        self.ended: list[str] = []
        self.resizable: set[str] = set()

        feature = source.feature
        several = dialect.max_nodes != 1 and feature("several-nodes", 0.4)
        self.node_limit = min(source.size(3), dialect.max_nodes or 99) if several else 1
        self.extras = NodePlan.extras(options)
        self.finishes = dialect.finish and feature("finish", 0.75)
        self.moves: list[Callable[[], None]] = [self.submit] * 4 + [self.add_node] * 2 * several
        if self.finishes:
            self.moves += [self.finish] * 2
            if feature("finish-twice", 0.25):
                self.moves += [self.finish_again] * 2
        if dialect.restart and feature("restart", 0.35):
            self.moves += [self.restart] * 2
        if dialect.node_update != "unsupported" and feature("node-update", 0.55):
            self.moves += [self.repeat_node]
            if feature("node-shrinks", 0.6) or feature("node-grows", 0.6) or self.extras:
                self.moves += [self.update_node] * 3
        if dialect.node_remove != "unsupported" and feature("node-removal", 0.15):
            self.moves += [self.remove_node, self.add_node]
        if dialect.resize != "unsupported" and not options.type_change and feature("resize", 0.2):
            self.moves += [self.resize] * 3
        self.parts = bool(dialect.parts) and feature("parts", 0.25)

    def tell(self) -> list[dict[str, Any]]:
        self.begin()
        for _ in range(self.source.between(1, self.source.size(10))):
            self.go_on()
        if self.finishes and self.source.chance(0.4):
            self.empty_and_refill()
        return self.events

    def begin(self) -> None:
        if self.source.chance(0.1):
            self.submit()
        self.add_node()
        self.submit()

    def go_on(self) -> None:
        self.source.pick(self.moves)()

    def add_node(self) -> None:
        if self.removed and self.dialect.node_remove != "keep" and self.source.chance(0.7):
            plan = self.removed.pop()
        elif len(self.nodes) + len(self.removed) < self.node_limit:
            plan = NodePlan(self.options, f"n{len(self.nodes) + len(self.removed) + 1}", self.extras)
        else:
            return
        self.nodes.append(plan)
        self._announce(plan)

    def update_node(self) -> None:
        if self.nodes:
            plan = self.source.pick(self.nodes)
            plan.change(lambda kind: plan.usable(kind) - self._left(plan, kind))
            self._announce(plan)

    def repeat_node(self) -> None:
        if self.nodes:
            self._announce(self.source.pick(self.nodes))

    def remove_node(self) -> None:
        if self.nodes:
            plan = self.nodes.pop(self.source.below(len(self.nodes)))
            self.removed.append(plan)
            self.events.append({"event": "remove", "node": plan.id})

    def restart(self) -> None:
        self.events.append({"event": "restart"})

    def submit(self) -> None:
        source, options = self.source, self.options
        plan = source.pick(self.nodes) if self.nodes else None
        kinds = [kind for kind in options.kinds if source.chance(0.75)] or options.kinds[:1]
        request = {kind: self._steps(plan, kind) for kind in kinds}
        task = self._submit(request)
        if "constraints" in self.extras and source.chance(0.6):
            task["constraints"] = options.constraints(plan.labels if plan else {})
        if self.parts and source.chance(0.7):
            del task["reservation"]
            task["parts"] = split_into_parts(options, request)
            self.resizable.discard(task["id"])
            task.update({"constraints": task.pop("constraints")} if "constraints" in task else {})

    def finish(self) -> None:
        if self.live:
            self._finish(self.source.pick(list(self.live)))

    def finish_again(self) -> None:
        if self.ended:
            self.events.append({"event": "finish", "task": self.source.pick(self.ended)})
        else:
            self.finish()

    def resize(self) -> None:
        names = [name for name in self.live if name in self.resizable]
        if not names:
            return
        name = self.source.pick(names)
        plan = self.source.pick(self.nodes) if self.nodes else None
        old, self.live[name] = self.live[name], {}
        self.live[name] = request = {kind: self._steps(plan, kind) for kind in old}
        self.events.append({"event": "resize", "task": name, "reservation": _reservation(request)})

    def empty_and_refill(self) -> None:
        """End all work, ask for each node whole, and then for a little more than there is."""
        for name in self.source.sample(list(self.live), len(self.live)):
            self._finish(name)
        kinds = self.options.kinds
        wholes = [{kind: plan.usable(kind) for kind in kinds if plan.usable(kind)} for plan in self.nodes]
        for request in sorted(filter(None, wholes), key=lambda whole: -sum(whole.values())):
            self._submit(request)
        if self.source.chance(0.5):
            self._submit({self.source.pick(kinds): 1})

    def _announce(self, plan: NodePlan) -> None:
        self.events.append({"event": "node", "node": plan.node()})

    def _submit(self, request: dict[Kind, int]) -> dict[str, Any]:
        name = f"t{len(self.live) + len(self.ended) + 1}"
        self.live[name] = request
        if not any(kind.named for kind in request):
            self.resizable.add(name)
        task = {"id": name, "reservation": _reservation(request)}
        self.events.append({"event": "submit", "task": task})
        return task

    def _finish(self, name: str) -> None:
        del self.live[name]
        self.ended.append(name)
        self.events.append({"event": "finish", "task": name})

    def _left(self, plan: NodePlan, kind: Kind) -> int:
        left = plan.usable(kind)
        for request in self.live.values():
            if request.get(kind, 0) <= left:
                left -= request.get(kind, 0)
        return left

    def _steps(self, plan: NodePlan | None, kind: Kind) -> int:
        source = self.source
        if self.options.zero_request and source.chance(0.35):
            return 0
        whole = plan.usable(kind) if plan else 0
        if plan is None or not whole:
            return kind.steps() if source.chance(0.5) else 1
        left = self._left(plan, kind)
        aim = source.below(8)
        if aim < 3:
            return 1 + source.below(max(1, (left or whole) // 2))
        if aim < 5:
            return left or 1
        if aim == 5:
            return left + 1
        return kind.up_to(whole) if aim == 6 else kind.near(whole)


def _reservation(request: dict[Kind, int]) -> dict[str, Any]:
    return {kind.name: kind.amount(steps) for kind, steps in request.items()}

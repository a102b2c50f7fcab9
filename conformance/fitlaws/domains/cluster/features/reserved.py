"""A share of a node that is set aside for the system itself."""

from typing import ClassVar, Final

from attrs import evolve

from fitlaws.core.dialect import Choice, Dialect
from fitlaws.core.law import UNTESTED, LawResult, Violation, only_if
from fitlaws.core.registry import trait
from fitlaws.core.wire import Data
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.arithmetic import show_resources, size, usable
from fitlaws.domains.cluster.cases import Enforce
from fitlaws.domains.cluster.history.laws import start_law
from fitlaws.domains.cluster.history.placement import exceeds
from fitlaws.domains.cluster.nodes import NodeExtra
from fitlaws.domains.cluster.options import CaseOptions, Kind
from fitlaws.domains.cluster.ratios import Ratio
from fitlaws.domains.cluster.state import State
from fitlaws.errors import Invalid
from fitlaws_models import Node, Task
from fitlaws_models.resources import Resources

RESERVED: Final = Choice("reserved", bool, False, reference=True)

trait("reserved-share", "a reserved share")
hooks.requires("reserved-share", RESERVED, "reserved shares")
hooks.traits(lambda found: ["reserved-share" for node in found.nodes if node.reserved])
hooks.node_notes(lambda node: [f"reserved {show_resources(node.reserved)}"] if node.reserved else [])
hooks.node_amounts.append("reserved")


@hooks.validates_node
def _within_capacity(node: Node) -> Node:
    for kind, share in node.reserved.items():
        if isinstance(have := node.resources.get(kind, []), (list, tuple)) or share > have:
            raise Invalid(f"reserved.{kind}", "must be a part of a discrete kind that the node has")
    return node


@hooks.usable
def _less_the_share(node: Node, resources: Resources) -> Resources:
    if not node.reserved:
        return resources
    less = dict(resources)
    for kind, share in node.reserved.items():
        left = Ratio(size(resources[kind]))
        left.take(Ratio(share))
        less[kind] = left.number()
    return less


class _Share(NodeExtra):
    trait: ClassVar[str] = "reserved-share"
    odds: ClassVar[float] = 0.15

    @staticmethod
    def allowed(dialect: Dialect, named: bool) -> object:
        return dialect[RESERVED]

    def begin(self) -> None:
        self._steps: dict[Kind, int] = {}
        self.change()

    def change(self) -> None:
        for kind, have in self.plan.have.items():
            if have and not isinstance(have, list):
                self._steps[kind] = kind.bounded(1 + self.source.below(max(1, have // 2)))

    def withheld(self, kind: Kind) -> int:
        have = self.plan.have.get(kind, 0)
        return 0 if isinstance(have, list) else min(self._steps.get(kind, 0), have)

    def fields(self) -> Data:
        shares = {kind.name: kind.amount(steps) for kind in self.plan.have if (steps := self.withheld(kind))}
        return {"reserved": shares}


hooks.node_extras(_Share)


@hooks.enforce_cases
def _set_aside(options: CaseOptions, case: Enforce) -> Enforce:
    if not (options.dialect[RESERVED] and options.source.feature("reserved-share", 0.15)):
        return case
    resources, reserved = dict(case.node.resources), {}
    for kind in options.kinds:
        if (have := resources.get(kind.name)) and not isinstance(have, (list, tuple)):
            share = kind.up_to(steps := int(have // kind.unit))
            resources[kind.name] = kind.amount(steps + (0 if options.source.chance(0.3) else share))
            reserved[kind.name] = kind.amount(share)
    return Enforce(evolve(case.node, resources=resources, reserved=reserved), case.tasks)


@start_law(
    "keeps-reserved-share",
    "On cpu=4 with 1 reserved, cpu=4 waits.",
    only_if(RESERVED, "the dialect has no reserved share"),
    field="reserved",
)
def _keeps_reserved_share(now: State, task: Task, node: Node) -> LawResult:
    """Tasks do not get the share that a node sets aside."""
    if node.reserved and (reason := exceeds(now, task.id, node, usable)):
        detail = f"{task.id} started on {node.id}, but less the reserved share, {reason[1]}"
        return Violation("share-used", detail, f"{task.id} waits")
    return None if node.reserved else UNTESTED

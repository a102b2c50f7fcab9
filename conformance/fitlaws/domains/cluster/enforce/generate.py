"""Cases of `enforce`: tasks first, then a node whose capacity lies close to what they hold."""

from typing import TypeAlias

from fitlaws.core.dialect import Dialect
from fitlaws.core.source import Source
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.arithmetic import sizes
from fitlaws.domains.cluster.cases import HOLDING, AssignedTask, Enforce
from fitlaws.domains.cluster.choices import STATES
from fitlaws.domains.cluster.options import CaseOptions, Kind
from fitlaws_models import Node
from fitlaws_models.cluster import State as TaskState
from fitlaws_models.resources import Amount

_Draft: TypeAlias = tuple[TaskState, dict[str, Amount]]
"""A task's state, and what it has or waits for."""


def generate(source: Source, dialect: Dialect) -> Enforce:
    options = CaseOptions(source, dialect)
    count = source.between(2, source.size(5)) if source.feature("several-tasks", 0.7) else 1
    drafts: list[_Draft] = [(state, {}) for state in _states(source, dialect, count)]
    resources: dict[str, Amount] = {}
    unchanged = source.chance(0.25)
    for kind in options.kinds:
        holders = [task for task in drafts if kind is options.kinds[0] or kind.required or source.chance(0.7)]
        changed = not unchanged and source.chance(0.75)
        have = (_share_ids if kind.named else _share_amounts)(options, kind, holders, changed)
        if kind.may_change_type and source.chance(0.6):
            have = kind.other_type(have, 6)
        elif isinstance(have, int):
            have = kind.amount(have)
        if options.is_zero(kind, 0.6, of_node=True):
            have = [] if isinstance(have, list) else 0
        if not (options.is_absent(kind, 0.6)):
            resources[kind.name] = have
    tasks = [
        AssignedTask(f"t{number}", sizes(held), state=state, assignment={} if state == "pending" else held)
        for number, (state, held) in enumerate(drafts, 1)
    ]
    case = Enforce(Node("n1", resources), tuple(tasks))
    for hook in hooks.enforce_cases:
        case = hook(options, case)
    return case


def _states(source: Source, dialect: Dialect, count: int) -> list[TaskState]:
    others: list[TaskState] = []
    if source.feature("ended-task", 0.25):
        others += ["finished", "failed"] if "failed" in dialect[STATES] else ["finished"]
    for state in ("pending", "starting"):
        if state in dialect[STATES] and source.feature(f"{state}-task", 0.1):
            others.append(state)
    if not others:
        return ["running"] * count
    return [source.pick(others) if source.chance(0.45) else "running" for _ in range(count)]


def _share_amounts(options: CaseOptions, kind: Kind, holders: list[_Draft], changed: bool) -> Amount:
    """Give each holder an amount, and return the node's capacity in steps."""
    source = options.source
    held = []
    for state, own in holders:
        steps = 0 if options.is_zero(kind, 0.5) else kind.steps()
        own[kind.name] = kind.amount(steps)
        if state in HOLDING:
            held.append(steps)
    total = sum(held)
    if not total:
        return kind.steps()
    if not changed:
        return kind.above(total) if source.chance(0.5) else total
    if source.chance(0.25):
        return kind.up_to(total)
    return kind.near(sum(source.sample(held, source.between(1, len(held)))))


def _share_ids(options: CaseOptions, kind: Kind, holders: list[_Draft], changed: bool) -> Amount:
    """Give each holder ids of its own, and return the ids that the node has now."""
    source = options.source
    count = min(2 * len(holders) + 1, len(kind.ids))
    unused = source.sample(kind.ids[: count + 2], count)
    every = list(unused)
    have: list[str] = []
    for state, own in holders:
        count = 0 if options.is_zero(kind, 0.5) else kind.bounded(1 + source.chance(0.3))
        if state in HOLDING:
            if count > len(unused) and not kind.required:
                continue
            ids, unused = unused[:count], unused[count:]
            have += ids
        else:
            ids = source.sample(every, count)  # Its devices may have gone to another task since.
        own[kind.name] = ids
    if changed:
        have = [each for each in have if not source.chance(0.4)]
    have += unused[: source.between(0 if have else 1, 2)]
    return source.sample(have, kind.bounded(len(have)))

"""What a dialect says of preemption, and the simpler forms of a case with priorities."""

from collections.abc import Iterator
from typing import Literal

from attrs import evolve

from fitlaws.core.dialect import Choice, Dialect
from fitlaws.core.registry import trait
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.cases import ClusterCase
from fitlaws.domains.cluster.choices import PREEMPTION
from fitlaws.domains.cluster.contents import Contents
from fitlaws.domains.cluster.features.quotas.cases import has_quotas
from fitlaws.errors import Invalid
from fitlaws_models import Scheduler, Task

MUST_PREEMPT = Choice[tuple[str, ...]]("must_preempt", PREEMPTION.type, (), PREEMPTION.reference)
PREEMPTS_FOR_DEVICES = Choice("preempts_for_devices", bool, True)
PREEMPTS_FOR_SLOTS = Choice("preempts_for_slots", bool, True)
PREEMPTS_WITHIN = Choice("preempts_within", Literal["cluster", "queue"], "cluster")
VICTIMS = Choice("victims", Literal["enough", "minimal", "lowest-priority"], "enough", "lowest-priority")

trait("priority", "priorities", "decisive")
hooks.traits(lambda found: ["priority" for task in found.tasks if task.priority])
hooks.requires("priority", lambda dialect: "priority" in dialect[PREEMPTION], "priorities")


@hooks.validates_dialect
def _consistent(dialect: Dialect, op: str) -> None:
    if op == "history" and not set(dialect[MUST_PREEMPT]) <= set(dialect[PREEMPTION]):
        raise Invalid("dialect.must_preempt", "may list only what `preemption` lists")
    if op == "history" and "reclaim" in dialect[PREEMPTION] and not has_quotas(dialect):
        raise Invalid("dialect.preemption", "reclaiming needs `quotas`")


@hooks.without_feature
def _all_equal(found: Contents) -> ClusterCase | None:
    ranked = any(it.priority for it in found.tasks)
    return found.with_pieces(tasks=[evolve(it, priority=0) for it in found.tasks]) if ranked else None


@hooks.shrinks
def _lower(found: Contents) -> Iterator[ClusterCase]:
    levels = sorted({task.priority for task in found.tasks})
    if not any(levels):
        return
    ranks = {level: rank for rank, level in enumerate(levels)}
    merged = [{level: rank - (rank >= top) for level, rank in ranks.items()} for top in range(1, len(levels))]
    for new in (*merged, ranks):
        yield found.with_pieces(tasks=[evolve(it, priority=new[it.priority]) for it in found.tasks])
    yield from (found.with_task(it, evolve(it, priority=0)) for it in found.tasks if it.priority)


class _NeverReclaiming(Scheduler):
    def may_reclaim(self, task: Task) -> bool:
        return False


class _WithinQueues(Scheduler):
    def outranks(self, task: Task, other: Task) -> bool:
        return task.queue == other.queue and super().outranks(task, other)


@hooks.reference_rules
def _as_declared(playing: Dialect | None) -> list[type]:
    if playing is None:
        return []
    rules: list[type] = [_NeverReclaiming] * (has_quotas(playing) and "reclaim" not in playing[PREEMPTION])
    rules += [_WithinQueues] * (playing[PREEMPTS_WITHIN] == "queue")
    return rules + [Scheduler] * bool(playing[PREEMPTION])

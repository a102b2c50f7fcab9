"""What a system may promise of preemption, on the narrowest reading: that it happens, and whom it picks."""

from collections.abc import Iterator

from fitlaws.core.law import UNTESTED, LawResult, Violation, only_if
from fitlaws.domains.cluster.choices import BINDING, PREEMPTION
from fitlaws.domains.cluster.features.gangs.laws import may_hold_room
from fitlaws.domains.cluster.features.preemption.cases import MUST_PREEMPT, VICTIMS
from fitlaws.domains.cluster.features.preemption.laws import PREEMPTS, earlier, plain_preemption
from fitlaws.domains.cluster.features.preemption.rights import (
    can_make_room,
    entitled,
    holding_room,
    outranks,
    starters,
    victims,
)
from fitlaws.domains.cluster.features.quotas.cases import BORROWING, path
from fitlaws.domains.cluster.features.quotas.usage import usage
from fitlaws.domains.cluster.history.laws import LAST, PROGRESS, step_law
from fitlaws.domains.cluster.history.progress import is_next
from fitlaws.domains.cluster.layout import Layout
from fitlaws.domains.cluster.state import State
from fitlaws_models import Node, Task


def _outranked(layout: Layout, task: Task, node: Node) -> list[str]:
    now = layout.now
    return [it for it in layout.on(node) if it not in now.gangs and outranks(now, task, now.tasks[it])]


def _stays_within_guarantees(now: State, task: Task) -> bool:
    wanted = {kind: count for kind, count in now.demands[task.id].items() if count}
    return bool(wanted and task.queue) and all(
        usage(now, queue, kind, now.running) + count <= queue.guarantee.get(kind, 0)
        for queue in path(now.queues, task.queue)
        for kind, count in wanted.items()
    )


def _borrowers(layout: Layout, task: Task, node: Node) -> list[str]:
    """Some tasks that could all go while every queue keeps its guarantee."""
    now, chosen = layout.now, list[str]()
    for other in (now.tasks[it] for it in layout.on(node) if it not in now.gangs):
        lending = [it for it in path(now.queues, other.queue) if it not in path(now.queues, task.queue)]
        kinds = [kind for kind, count in now.demands[other.id].items() if count]
        left = layout.without([*chosen, other.id]).places
        spared = all(
            usage(now, it, kind, left) >= it.guarantee.get(kind, 0) for it in lending for kind in kinds
        )
        if lending and kinds and spared and other.priority <= task.priority:
            chosen.append(other.id)
    return chosen


def _due(layout: Layout, task: Task) -> Iterator[tuple[Node, list[str]]]:
    """Each node with the tasks there that the dialect promises to evict for this one, if that makes room."""
    now, promised = layout.now, layout.now.dialect[MUST_PREEMPT]
    if task.queue and now.dialect[BORROWING] == "guaranteed":
        guarantee = now.queues[task.queue].guarantee
        if any(count > guarantee.get(kind, 0) for kind, count in now.demands[task.id].items()):
            return
    if "priority" in promised and task.priority:
        yield from ((it, _outranked(layout, task, it)) for it in now.nodes.values())
    if "reclaim" in promised and _stays_within_guarantees(now, task):
        yield from ((it, _borrowers(layout, task, it)) for it in now.nodes.values())


@step_law(
    "preempts-when-it-can",
    "On a node full of tasks of priority 0, one of priority 1 starts.",
    only_if(MUST_PREEMPT, "the dialect does not promise preemption", PREEMPTS),
    rank=PROGRESS,
    when="calm",
)
def _when_it_can(now: State) -> LawResult:
    """Where lawful victims would make room for a waiting task, they go."""
    tasks = [
        it for name in now.pending if ((it := now.tasks[name]).priority or it.queue) and name not in now.gangs
    ]
    layout = Layout(now, now.running)
    for task in tasks if tasks and not may_hold_room(now) else ():
        for node, lawful in (
            _due(layout, task) if is_next(now, [task.id]) and can_make_room(now, task.id) else ()
        ):
            if lawful and layout.without(lawful).admits(task.id, node):
                detail = f"{task.id} waits, though evicting {', '.join(lawful)} would make room on {node.id}"
                return Violation("does-not-preempt", detail, f"{task.id} runs")
    return None if now.preempted or (now.evicted and now.placed and plain_preemption(now)) else UNTESTED


@step_law(
    "preempts-the-least-important",
    "Of two full nodes, the one whose task has priority 0 is cleared, and not the one with 1.",
    only_if(
        lambda it: "priority" in it[PREEMPTION] and it[VICTIMS] == "lowest-priority",
        "the dialect does not promise the least important victims",
        PREEMPTS,
    ),
    rank=LAST,
)
def _the_least_important(now: State) -> LawResult:
    """No task is preempted if tasks that are all less important would have made room."""
    gone = victims(now)
    fresh = [it for it in starters(now) if it not in gone] if gone else []
    if len(fresh) != 1 or holding_room(now) or not all(it in now.before for it in gone):
        return UNTESTED
    # Victims may preempt in turn, but only the newcomer can have evicted the most important of them.
    (name,), top = fresh, max((now.tasks[it] for it in gone), key=lambda it: it.priority)
    task, before = now.tasks[name], earlier(now)
    alone = now.dialect[BINDING] == "late" and name not in now.gangs and not entitled(now, gone, top.id)
    if not (alone and can_make_room(now, name) and outranks(now, task, top)):
        return UNTESTED
    for node in now.nodes.values():
        lesser = [it for it in _outranked(before, task, node) if now.tasks[it].priority < top.priority]
        if lesser and before.without(lesser).admits(name, node):
            others = f"the less important {', '.join(lesser)} on {node.id}"
            detail = f"{top.id} went for {name}, though {others} would have made room"
            return Violation("important-victim", detail, f"{top.id} stays")
    return None

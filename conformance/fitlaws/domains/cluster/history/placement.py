"""What no scheduler may do, checked on each step of a history."""

from collections import Counter
from collections.abc import Callable

from fitlaws.core.law import UNTESTED, LawResult, Violation, only_if
from fitlaws.core.registry import no_crash
from fitlaws.domains.cluster.arithmetic import ids_in, is_share, misfit, normalised, show_resources
from fitlaws.domains.cluster.choices import ASSIGNMENTS, NAMED, NODE_REMOVE, REQUEUE
from fitlaws.domains.cluster.history.laws import BASIC, FIRST, start_law, step_law
from fitlaws.domains.cluster.hooks import Misfit
from fitlaws.domains.cluster.state import State
from fitlaws_models import Node, Task
from fitlaws_models.events import ResizeEvent
from fitlaws_models.resources import Resources

no_crash("history", "Finishing a task twice raises no KeyError.")


def _only_arrivals(now: State) -> bool:
    """Is all as it was, but for new tasks that all start on known nodes, or all join the end of the queue?"""
    if now.evicted or now.preempted or now.has_endings or "node-removal" in now.happened:
        return False
    if not now.placed:
        return now.pending == (now.was_pending + now.arrived if now.arrived else now.was_pending)
    known = all(now.running[it].node in now.nodes for it in now.placed)
    return known and now.placed == now.arrived and now.pending == now.was_pending


@step_law(
    "accounts-for-tasks", "A task that waits is still waiting after a restart.", rank=FIRST, when="always"
)
def _accounts_for_tasks(now: State) -> LawResult:
    """Until it ends or is evicted, each task either waits or runs on a node of the cluster."""
    if _only_arrivals(now):
        return None
    running, pending, tasks, ended = now.running, now.pending, now.tasks, now.ended
    for name in [*now.placed, *pending, *now.preempted] if now.preempted else now.placed + pending:
        if name not in tasks:
            return Violation("unknown-task", f"{name} is listed, but was never submitted", "not listed")
    if ended and not (ended.isdisjoint(running) and ended.isdisjoint(pending)):
        name = next(it for it in (*running, *pending) if it in ended)
        return Violation("ended-task-listed", f"{name} is still listed, but has ended", "not listed")
    waiting = set(pending)
    if waiting and (len(waiting) < len(pending) or not running.keys().isdisjoint(waiting)):
        name = Counter([*running, *pending]).most_common(1)[0][0]
        return Violation("listed-twice", f"{name} is listed twice", "running or pending, once")
    owed = now.was_pending + now.arrived
    if len(now.evicted) and now.dialect[REQUEUE]:
        owed += now.evicted
    for name in owed:
        if name in waiting or name in running or name in ended or name in now.stopping:
            continue
        if now.dialect[REQUEUE] or not (name in now.preempted or now.outdated or now.crowded):
            return Violation("task-lost", f"{name} neither runs nor waits", "running or pending")
    for name in list(running) if "node-removal" in now.happened else now.placed:
        if (place := now.running[name]).node in now.nodes:
            continue
        just_left, kept = place.node in now.outdated, now.dialect[NODE_REMOVE] == "keep"
        if not ((just_left and (kept or now.troubles)) or (kept and name not in now.placed)):
            detail = f"{name} runs on {place.node}, which is not in the cluster"
            return Violation("node-gone", detail, "another node, or pending")
    return None


def exceeds(now: State, name: str, node: Node, capacity: Callable[[Node], Resources]) -> Misfit | None:
    """Judges only what the task takes: a node that shrank earlier may be over in other ways."""
    if not now.load(node).sum.misfit(capacity(node), now.dialect):
        return None
    own = {kind: amount for kind, amount in now.holding(name, now.running[name]).items() if amount}
    kinds = [kind for kind, amount in own.items() if not isinstance(amount, (list, tuple))]
    others = [
        {
            kind: amount
            for kind in kinds
            if (amount := held.get(kind)) and not isinstance(amount, (list, tuple))
        }
        for held in now.held_on(node, but=[name])
    ]
    reason = misfit([*others, own], capacity(node), now.dialect)
    if reason and node.id in now.outdated:
        # Of each kind, the last task to get some may have gone by another description of the node.
        every: list[Resources] = [*others, own]
        each: list[list[Resources]] = [[{kind: it[kind]} for it in every if kind in it] for kind in own]
        sizes = list(map(capacity, now.descriptions(node.id)))
        return reason if any(all(misfit(held, it, now.dialect) for it in sizes) for held in each) else None
    return reason


def _whole(node: Node) -> Resources:
    return node.resources


@start_law("no-overcommit", "10,500 does not start beside 400 and 200 on 11,000.", rank=BASIC)
def _no_overcommit(now: State, task: Task, node: Node) -> LawResult:
    """A task starts only where what it takes is there and free."""
    reason = exceeds(now, task.id, node, _whole)
    return reason and Violation(
        reason[0], f"{task.id} started on {node.id}, but {reason[1]}", f"{task.id} waits"
    )


@step_law(
    "one-holder-per-device",
    "While t1 holds gpu A, t2 is given B.",
    only_if(NAMED, "the dialect has no named resources"),
    rank=BASIC,
    when="always",
    on=["start"],
)
def _one_holder(now: State) -> LawResult:
    """No device has two holders, unless they share it."""
    result: LawResult = UNTESTED
    homes = [now.running[name].node for name in now.placed]
    for home in list(dict.fromkeys(homes)) if len(homes) > 1 else homes:
        load = now.load(now.nodes[home] if home in now.nodes else Node(home, {}))
        holders: dict[tuple[str, str], str] = {}
        for name in load.names:
            if not (given := now.running[name].assignment):
                continue
            assert isinstance(given, dict)
            for kind, held in given.items():
                if not isinstance(held, (list, tuple)) or is_share(now.tasks[name], kind):
                    continue
                for each in held:
                    if (other := holders.setdefault((kind, each), name)) != name:
                        detail = f"{other} and {name} both hold {kind} {each} of {home}"
                        return Violation("two-holders", detail, "one holder")
                    result = None
    return result


@step_law(
    "holds-what-it-reserved",
    "A task that reserves gpu=0 is given no device.",
    only_if(ASSIGNMENTS, "the system does not say what a task holds"),
    rank=BASIC,
    when="always",
    on=["start", ResizeEvent, "disturbance"],
)
def _holds_what_it_reserved(now: State) -> LawResult:
    """A running task holds exactly as much, and as many devices, as it reserved."""
    for name in [*now.placed, *now.changed] if now.changed else now.placed:
        given, wanted = now.running[name].assignment or {}, now.demands[name]
        if given == wanted:
            continue
        counts = {
            kind: len(set(it)) if isinstance(it, (list, tuple)) else it for kind, it in given.items() if it
        }
        if counts == wanted:
            continue
        for kind in (it for it in wanted if ids_in(given, it) and is_share(now.tasks[name], it)):
            counts[kind] = wanted[kind]  # Another law counts a share's devices.
        if counts != normalised(wanted):
            less = any(count and counts.get(kind, 0) < count for kind, count in wanted.items())
            detail = f"{name} holds {show_resources(given)}, but reserved {show_resources(wanted)}"
            node = next(iter(now.descriptions(now.running[name].node)), Node("", {}))
            excess = [kind for kind, count in counts.items() if count > wanted.get(kind, 0)]
            took_all = all(now.free(node, kind, now.held_on(node)) == 0 for kind in excess)
            return Violation("holds-less" if less else "holds-more", detail, wanted, extent=took_all)
    return None if now.placed or now.changed else UNTESTED

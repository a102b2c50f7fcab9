"""Laws of `history`. They read only what runs where, never a system's counters, and accept any placement.

A history is judged up to its first broken step: what follows from a wrong state says nothing more.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeAlias

from attrs import evolve

from fitlaws.core.dialect import Dialect
from fitlaws.core.operation import UNTESTED, Exchange, Failure, FollowUp, Law, LawResult, Violation, no_crash
from fitlaws.core.wire import Case
from fitlaws.domains.cluster.arithmetic import Data, demand
from fitlaws.domains.cluster.history import placement, progress
from fitlaws.domains.cluster.state import Timeline

Events: TypeAlias = list[Data]
LawResults: TypeAlias = dict[str, Violation | None]
Rule: TypeAlias = Callable[[Timeline], LawResult]

_RULES: dict[str, Rule] = {}
_ACCOUNTS = "history.accounts-for-tasks"
_ON_STARTS = (
    placement.no_overcommit,
    placement.one_holder,
    placement.keeps_reserved_share,
    placement.task_limit,
    placement.healthy_devices,
    placement.constraints_hold,
)
"""Rules that have nothing to say on a step on which no task starts, as most steps are."""


@lru_cache(maxsize=64)
def _rules_for(dialect: Dialect, starts: bool) -> list[tuple[str, Rule]]:
    """The rules for a step on which some task starts, or none does."""
    rules = [(law.name, _RULES[law.name]) for law in LAWS if law.name in _RULES and not law.excuse(dialect)]
    return [(name, rule) for name, rule in rules if starts or rule not in _ON_STARTS]


def study(case: Case, answer: Any, dialect: Dialect) -> LawResults:
    """The outcome of each law that had something to check."""
    now = Timeline(dialect)
    outcomes: LawResults = {}
    for step, (event, observation) in enumerate(zip(case["events"], answer, strict=True)):
        now.advance(event, observation)
        broken = False
        for name, rule in _rules_for(dialect, bool(now.placed)):
            outcome = rule(now)
            if outcome is None:
                outcomes[name] = None
            elif outcome is not UNTESTED:
                outcomes[name] = evolve(outcome, step=step)
                broken = True
                if name == _ACCOUNTS:
                    break  # The other rules take for granted that the tasks and nodes listed exist.
        if broken:
            break
    return outcomes


def _without_restarts(events: Events) -> Events:
    return [event for event in events if event["event"] != "restart"]


def _without_no_ops(events: Events) -> Events:
    nodes: dict[str, Data] = {}
    kept = []
    for event in events:
        if event["event"] == "remove":
            del nodes[event["node"]]
        elif event["event"] == "node":
            if nodes.get(event["node"]["id"]) == event["node"]:
                continue
            nodes[event["node"]["id"]] = event["node"]
        kept.append(event)
    return kept


def without_parts(events: Events) -> Events:
    def whole(task: Data) -> Data:
        return {**{key: it for key, it in task.items() if key != "parts"}, "reservation": demand(task)}

    return [
        {**event, "task": whole(event["task"])}
        if event["event"] == "submit" and "parts" in event["task"]
        else event
        for event in events
    ]


def _blame(exchange: Exchange, broken: Violation, events: Events, cause: str) -> FollowUp:
    """Was another law broken only because of something that should have made no difference?"""
    tasks = [event["task"] for event in events if event["event"] == "submit"]
    amounts = [amount for task in tasks for amount in task.get("reservation", {}).values()]
    if max(amounts, default=0) > exchange.dialect.max_amount:
        return UNTESTED  # Parts may add up to more than can be asked for in one piece.
    case = {"op": "history", "events": events}
    answer = yield case
    if isinstance(answer, Failure) or any(study(case, answer, exchange.dialect).values()):
        return UNTESTED
    return evolve(broken, symptom="changes-what-follows", detail=f"{broken.detail}; not so {cause}")


def _law(
    name: str,
    meaning: str,
    example: str,
    rule: Rule | None,
    unless: tuple[Callable[[Dialect], object], str] = (lambda dialect: False, ""),
    same_as: tuple[Callable[[Events], Events], str] | None = None,
) -> Law:
    """`rule` judges single steps. `same_as` gives a plainer history that must be no less lawful."""
    name = f"history.{name}"
    if rule:
        _RULES[name] = rule

    def check(exchange: Exchange) -> LawResult | FollowUp:
        outcome: LawResult = exchange.facts.get(name, UNTESTED)
        if same_as is None or isinstance(outcome, Violation):
            return outcome
        broken = next(filter(None, exchange.facts.values()), None)
        if broken is None and rule:
            return outcome
        events = exchange.case["events"][: broken.step + 1 if broken else None]
        plainer = same_as[0](events)
        if plainer == events:
            return outcome
        return _blame(exchange, broken, plainer, same_as[1]) if broken else None

    return Law(name, meaning, example, check, lambda dialect: unless[1] if unless[0](dialect) else None)


LAWS = (
    no_crash("history", "Finishing a task twice raises no KeyError."),
    _law(
        "accounts-for-tasks",
        "Until it ends or is evicted, each task either waits or runs on a node of the cluster.",
        "A task that waits is still waiting after a restart.",
        placement.accounts_for_tasks,
    ),
    _law(
        "no-overcommit",
        "A task starts only where what it takes is there and free.",
        "10,500 does not start beside 400 and 200 on 11,000.",
        placement.no_overcommit,
    ),
    _law(
        "one-holder-per-device",
        "No device has two holders.",
        "While t1 holds gpu A, t2 is given B.",
        placement.one_holder,
        (lambda dialect: not dialect.named, "the dialect has no named resources"),
    ),
    _law(
        "holds-what-it-reserved",
        "A running task holds exactly as much, and as many devices, as it reserved.",
        "A task that reserves gpu=0 is given no device.",
        placement.holds_what_it_reserved,
        (lambda dialect: not dialect.assignments, "the system does not say what a task holds"),
    ),
    _law(
        "keeps-reserved-share",
        "Tasks do not get the share that a node sets aside.",
        "On cpu=4 with 1 reserved, cpu=4 waits.",
        placement.keeps_reserved_share,
        (lambda dialect: not dialect.reserved, "the dialect has no reserved share"),
    ),
    _law(
        "task-limit",
        "A node takes no more tasks than its limit, however small they are.",
        "With a limit of 1, a second task waits.",
        placement.task_limit,
        (lambda dialect: not dialect.max_tasks, "the dialect has no limit on tasks"),
    ),
    _law(
        "healthy-devices",
        "No task is given an unhealthy device.",
        "Of gpu=[A,B] with A unhealthy, a task gets B.",
        placement.healthy_devices,
        (lambda dialect: not (dialect.health and dialect.named), "the dialect has no device health"),
    ),
    _law(
        "constraints-hold",
        "A task starts only on a node that meets its constraints.",
        "zone==a does not start in zone b.",
        placement.constraints_hold,
        (lambda dialect: not dialect.labels, "the dialect has no labels"),
    ),
    _law(
        "respects-availability",
        "A paused node takes no new task, and a draining node has none.",
        "A task waits while the only node is paused.",
        placement.respects_availability,
        (lambda dialect: not dialect.availability, "the dialect has no availability"),
    ),
    _law(
        "survivors-fit",
        "The tasks that stay on a changed node fit it, and it meets their constraints.",
        "When a node loses gpu A, the holder of A goes.",
        placement.survivors_fit,
        (lambda dialect: dialect.node_update != "evict", "the dialect does not promise evictions"),
    ),
    _law(
        "resize-is-checked",
        "A running task is given a new size exactly when that fits its node.",
        "Alone on cpu=4, a task may grow from 3 to 4, but not to 5.",
        placement.resize_is_checked,
        (lambda dialect: dialect.resize != "checked", "the dialect has no checked resizing"),
    ),
    _law(
        "keeps-what-fits",
        "A running task keeps its node and its devices while it fits there.",
        "Adding a device to a node evicts nobody.",
        progress.keeps_what_fits,
    ),
    _law(
        "fits-runs",
        "Nothing that fits waits, as far as the dialect's queue promises.",
        "Once 200 is released, 10,500 starts beside 400 on 11,000.",
        progress.fits_runs,
        (lambda dialect: dialect.queue == "none", "the dialect's queue promises nothing"),
    ),
    _law(
        "capacity-returns",
        "When all work on a node has ended, its whole capacity can be reserved again.",
        "After 0.1 and 0.2 have come and gone on cpu=1, cpu=1 starts.",
        progress.capacity_returns,
        (lambda it: not it.finish or it.queue == "none", "tasks never end, or the queue promises nothing"),
    ),
    _law(
        "restart-changes-nothing",
        "A restart changes neither what is held nor what can be placed next.",
        "t1 holds gpu B before a restart and after it, so t2 gets A.",
        progress.restart_changes_nothing,
        (lambda dialect: not dialect.restart, "the dialect has no restart"),
        (_without_restarts, "without the restart"),
    ),
    _law(
        "no-op-update-changes-nothing",
        "Describing a node again as it was changes neither what is held nor what can be placed next.",
        "A full node is still full after its heartbeat.",
        progress.no_op_changes_nothing,
        (lambda dialect: dialect.node_update == "unsupported", "nodes never change in this dialect"),
        (_without_no_ops, "without the repeated node"),
    ),
    _law(
        "parts-add-up",
        "A task made of parts is treated as one that reserves their peak.",
        "A sidecar of 1, then an init of 3, then a main of 2 need 4.",
        None,
        (lambda dialect: not dialect.parts, "the dialect has no parts"),
        (without_parts, "when the task reserves its peak in one piece"),
    ),
)

"""Laws of `enforce`. They accept every choice of victims that leaves a node full enough but not too full."""

from __future__ import annotations

from typing import Any

from fitlaws.core.dialect import Dialect
from fitlaws.core.operation import UNTESTED, Exchange, Failure, FollowUp, Law, LawResult, Violation, no_crash
from fitlaws.core.wire import Case
from fitlaws.domains.cluster.arithmetic import (
    Data,
    broken_constraint,
    is_active,
    overload,
    usable,
    why_it_fits,
)

HOLDING = ("running", "starting")


class Outcome:
    """A node's tasks, sorted by what the enforcer did with them."""

    def __init__(self, case: Case, answer: Any, dialect: Dialect) -> None:
        self.node: Data = case["node"]
        self.dialect = dialect
        self.active = is_active(self.node)
        self.named = set(answer)
        self.live: list[Data] = []
        self.idle: list[Data] = []
        self.victims: list[Data] = []
        self.survivors: list[Data] = []
        self.constrained = False
        for task in case["tasks"]:
            if task["state"] in HOLDING:
                self.live.append(task)
                self.constrained |= "constraints" in task
                (self.victims if task["id"] in self.named else self.survivors).append(task)
            else:
                self.idle.append(task)
        self.held = [task["assignment"] for task in self.survivors]
        self.overload = overload(self.node, self.held, dialect)

    def could_have_stayed(self) -> Data | None:
        for task in self.victims:
            fits = not overload(self.node, [*self.held, task["assignment"]], self.dialect)
            if fits and not broken_constraint(task, self.node, self.dialect):
                return task
        return None


def names_its_tasks(exchange: Exchange) -> LawResult:
    if len(exchange.facts.named) == len(exchange.facts.victims):
        return None
    strangers = exchange.facts.named.difference(task["id"] for task in exchange.case["tasks"])
    if strangers:
        return Violation(
            "unknown-task", f"evicted {min(strangers)}, which is not on the node", "its own tasks"
        )
    return None


def survivors_fit(exchange: Exchange) -> LawResult:
    outcome: Outcome = exchange.facts
    if not outcome.active:
        return UNTESTED
    if outcome.overload:
        symptom, reason = outcome.overload
        kept = ", ".join(task["id"] for task in outcome.survivors)
        return Violation(symptom, f"kept {kept}, but {reason}", "more evictions")
    return None


def keeps_what_fits(exchange: Exchange) -> LawResult:
    outcome: Outcome = exchange.facts
    if not outcome.active:
        return UNTESTED
    task = outcome.could_have_stayed()
    if task:
        reason = why_it_fits(task["assignment"], outcome.held, usable(outcome.node), exchange.dialect)
        return Violation("needless-eviction", f"evicted {task['id']}, but {reason}", f"{task['id']} stays")
    return None


def constraints_hold(exchange: Exchange) -> LawResult:
    outcome: Outcome = exchange.facts
    if not outcome.active or not outcome.constrained:
        return UNTESTED
    for task in outcome.survivors:
        if broken := broken_constraint(task, outcome.node, exchange.dialect):
            detail = f"kept {task['id']}, but the node does not meet {broken}"
            return Violation("constraint-broken", detail, f"{task['id']} is evicted")
    return None


def ended_hold_nothing(exchange: Exchange) -> LawResult | FollowUp:
    outcome: Outcome = exchange.facts
    if not outcome.idle:
        return UNTESTED
    for task in outcome.idle:
        # Turning away a task that has yet to start is a matter of policy.
        if task["id"] in outcome.named and task["state"] != "pending":
            detail = f"evicted {task['id']}, which is {task['state']} and holds nothing"
            return Violation("evicts-ended-task", detail, f"{task['id']} is left alone")
    victim = outcome.could_have_stayed() if outcome.active else None
    return _is_right_without_idle_tasks(exchange, victim) if victim else None


def _is_right_without_idle_tasks(exchange: Exchange, victim: Data) -> FollowUp:
    case = {**exchange.case, "tasks": exchange.facts.live}
    answer = yield case
    if isinstance(answer, Failure) or Outcome(case, answer, exchange.dialect).could_have_stayed():
        return None
    detail = f"evicted {victim['id']} only because of tasks that hold nothing"
    return Violation("charges-idle-task", detail, f"{victim['id']} stays")


def unchanged_node(exchange: Exchange) -> LawResult:
    outcome: Outcome = exchange.facts
    node, live, dialect = outcome.node, outcome.live, exchange.dialect
    if overload(node, [it["assignment"] for it in live], dialect) if outcome.victims else outcome.overload:
        return UNTESTED
    if outcome.constrained and any(broken_constraint(task, node, dialect) for task in live):
        return UNTESTED
    if outcome.victims:
        return Violation("evicts", f"evicted {outcome.victims[0]['id']}, though every task fits", [])
    return None


def leaves_inactive_nodes(exchange: Exchange) -> LawResult:
    outcome: Outcome = exchange.facts
    if outcome.active:
        return UNTESTED
    if outcome.victims:
        state = outcome.node["availability"]
        return Violation("evicts", f"evicted {outcome.victims[0]['id']} from a node set to {state}", [])
    return None


def second_pass(exchange: Exchange) -> LawResult | FollowUp:
    outcome: Outcome = exchange.facts
    return _evicts_no_more(exchange) if outcome.victims and outcome.survivors else UNTESTED


def _evicts_no_more(exchange: Exchange) -> FollowUp:
    answer = yield {**exchange.case, "tasks": exchange.facts.survivors}
    if isinstance(answer, Failure):
        return UNTESTED
    return Violation("evicts-more", f"a second pass evicted {answer[0]} too", []) if answer else None


LAWS = (
    no_crash("enforce", "A node that has lost a kind raises no KeyError."),
    Law(
        "enforce.names-its-tasks",
        "Only tasks of the node are evicted.",
        "The answer lists task ids, not device ids.",
        names_its_tasks,
    ),
    Law(
        "enforce.survivors-fit",
        "What the remaining tasks hold, all together, is on the node.",
        "On gpu=3, two tasks that hold gpu=2 each cannot both stay.",
        survivors_fit,
    ),
    Law(
        "enforce.keeps-what-fits",
        "No task is evicted that could have stayed beside the survivors.",
        "On gpu=5, a task that holds gpu=1 stays.",
        keeps_what_fits,
    ),
    Law(
        "enforce.constraints-hold",
        "The node meets the constraints of every task that stays.",
        "A task with zone==a leaves a node that is now in zone b.",
        constraints_hold,
        lambda dialect: None if dialect.labels else "the dialect has no labels",
    ),
    Law(
        "enforce.ended-hold-nothing",
        "A task that has ended is not evicted, and neither it nor a pending one is charged to the node.",
        "On cpu=1, a finished task with cpu=1 does not push out a running one.",
        ended_hold_nothing,
    ),
    Law(
        "enforce.unchanged-node",
        "A node that still has all that its tasks hold and demand evicts nobody.",
        "Attaching a network to a node costs it no task.",
        unchanged_node,
    ),
    Law(
        "enforce.leaves-inactive-nodes",
        "The enforcer evicts nobody from a node that is paused or draining.",
        "A paused node keeps a task whose device is gone.",
        leaves_inactive_nodes,
        lambda dialect: None if dialect.availability else "the dialect has no availability",
    ),
    Law(
        "enforce.second-pass",
        "A second pass over the survivors evicts nobody.",
        "If two tasks must go, the first pass evicts both.",
        second_pass,
    ),
)

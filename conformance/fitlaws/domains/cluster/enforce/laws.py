"""Laws of `enforce`. They accept every choice of victims that leaves a node full enough but not too full."""

from fitlaws.core.dialect import Dialect
from fitlaws.core.exchange import Exchange
from fitlaws.core.law import UNTESTED, Failure, FollowUp, LawResult, Violation
from fitlaws.core.registry import law, no_crash
from fitlaws.domains.cluster.arithmetic import exclusion, overload, usable, why_it_fits
from fitlaws.domains.cluster.cases import HOLDING, Enforce
from fitlaws_models import Task


class Outcome(Exchange[Enforce, list[str]]):
    """A node's tasks, sorted by what the enforcer did with them."""

    def __init__(self, case: Enforce, answer: list[str], dialect: Dialect) -> None:
        self.case, self.answer, self.dialect, self.node = case, answer, dialect, case.node
        self.active = case.node.availability == "active"
        self.live = [task for task in case.tasks if task.state in HOLDING]
        self.victims = [task for task in self.live if task.id in answer] if answer else []
        self.survivors = [task for task in self.live if task.id not in answer] if answer else self.live
        self.held = [task.assignment for task in self.survivors]
        self.overload = overload(case.node, self.held, dialect)

    def could_have_stayed(self) -> Task | None:
        for task in self.victims:
            fits = not overload(self.node, [*self.held, task.assignment], self.dialect)
            if fits and not exclusion(self.node, task, self.dialect):
                return task
        return None


no_crash("enforce", "A node that has lost a kind raises no KeyError.")


@law("enforce.names-its-tasks", "The answer lists task ids, not device ids.")
def _names_its_tasks(outcome: Outcome) -> LawResult:
    """Only tasks of the node are evicted."""
    if len(outcome.answer) != len(outcome.victims):
        for name in sorted(set(outcome.answer).difference(task.id for task in outcome.case.tasks)):
            return Violation("unknown-task", f"evicted {name}, which is not on the node", "its own tasks")
    return None


@law("enforce.survivors-fit", "On gpu=3, two tasks that hold gpu=2 each cannot both stay.")
def _survivors_fit(outcome: Outcome) -> LawResult:
    """What the remaining tasks hold, all together, is on the node."""
    if outcome.active and (reason := outcome.overload):
        kept = ", ".join(task.id for task in outcome.survivors)
        return Violation(reason[0], f"kept {kept}, but {reason[1]}", "more evictions")
    return None if outcome.active else UNTESTED


@law("enforce.keeps-what-fits", "On gpu=5, a task that holds gpu=1 stays.")
def _keeps_what_fits(outcome: Outcome) -> LawResult:
    """No task is evicted that could have stayed beside the survivors."""
    if outcome.active and (task := outcome.could_have_stayed()):
        reason = why_it_fits(task.assignment, outcome.held, usable(outcome.node), outcome.dialect)
        return Violation("needless-eviction", f"evicted {task.id}, but {reason}", f"{task.id} stays")
    return None if outcome.active else UNTESTED


@law(
    "enforce.ended-hold-nothing",
    "On cpu=1, a finished task with cpu=1 does not push out a running one.",
    rank=30,
)
def _ended_hold_nothing(outcome: Outcome) -> LawResult | FollowUp:
    """A task that has ended is not evicted, and neither it nor a pending one is charged to the node."""
    if len(outcome.live) == len(outcome.case.tasks):
        return UNTESTED
    for task in outcome.case.tasks:
        # Turning away a task that has yet to start is a matter of policy.
        if task.id in outcome.answer and task.state in ("finished", "failed"):
            detail = f"evicted {task.id}, which is {task.state} and holds nothing"
            return Violation("evicts-ended-task", detail, f"{task.id} is left alone")
    victim = outcome.could_have_stayed() if outcome.active else None
    return _is_right_without_idle_tasks(outcome, victim) if victim else None


def _is_right_without_idle_tasks(outcome: Outcome, victim: Task) -> FollowUp:
    answer = yield (case := Enforce(outcome.node, tuple(outcome.live)))
    if isinstance(answer, Failure) or Outcome(case, answer, outcome.dialect).could_have_stayed():
        return None
    detail = f"evicted {victim.id} only because of tasks that hold nothing"
    return Violation("charges-idle-task", detail, f"{victim.id} stays")


@law("enforce.unchanged-node", "Attaching a network to a node costs it no task.", rank=30)
def _unchanged_node(outcome: Outcome) -> LawResult:
    """A node that still has all that its tasks hold and demand evicts nobody."""
    node, live, dialect = outcome.node, outcome.live, outcome.dialect
    if overload(node, [it.assignment for it in live], dialect) if outcome.victims else outcome.overload:
        return UNTESTED
    for task in live:
        if exclusion(node, task, dialect):
            return UNTESTED
    for task in outcome.victims:
        return Violation("evicts", f"evicted {task.id}, though every task fits", [])
    return None


@law("enforce.second-pass", "If two tasks must go, the first pass evicts both.", rank=50)
def _second_pass(outcome: Outcome) -> LawResult | FollowUp:
    """A second pass over the survivors evicts nobody."""
    return _evicts_no_more(outcome) if outcome.victims and outcome.survivors else UNTESTED


def _evicts_no_more(outcome: Outcome) -> FollowUp:
    answer = yield Enforce(outcome.node, tuple(outcome.survivors))
    if isinstance(answer, Failure):
        return UNTESTED
    return Violation("evicts-more", f"a second pass evicted {answer[0]} too", []) if answer else None

"""Holds, as in Slurm: an operator tells the scheduler not to start a task."""

from attrs import frozen

from fitlaws.core.dialect import Choice
from fitlaws.core.law import UNTESTED, Violation, only_if
from fitlaws.core.registry import mutant, trait
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.history.laws import start_law
from fitlaws.domains.cluster.state import applies
from fitlaws_models import Allocator
from fitlaws_models.events import Event

# The dialect: no adapter sees the feature unless it declares {"holds": true}.
HOLDS = Choice("holds", bool, False, reference=True)
trait("hold", "a task on hold")
hooks.requires("hold", HOLDS, "holds")


# The event. Reading, the schema, display and shrinking follow from its fields.
@frozen
class HoldEvent(Event):
    tag = "hold"
    task: str


@applies(HoldEvent)
def apply(state, event):
    state.happened.add("hold")
    state.marked.add(("held", state.task(event.task).id))


# The generator's move.
@hooks.moves
def moves(history):
    def hold():
        if history.live:
            history.events.append(HoldEvent(history.source.pick(list(history.live))))

    return [hold] * 2 if history.dialect[HOLDS] and history.source.feature("hold", 0.3) else []


# What the other laws must allow, and a law of its own.
hooks.keeps_waiting(lambda now, node, task: ("held", task.id) in now.marked)


@start_law(
    "held-tasks-wait",
    "After a hold, t1 waits beside a free node.",
    only_if(HOLDS, "the dialect has no holds"),
)
def held_tasks_wait(now, task, node):
    """A task on hold does not start."""
    if ("held", task.id) in now.marked:
        return Violation(
            "starts-on-hold", f"{task.id} started on {node.id}, but is on hold", f"{task.id} waits"
        )
    return None if "hold" in now.happened else UNTESTED


# The reference's rule, and a mutant that the law must catch.
class Holding(Allocator):
    held = frozenset()

    def apply(self, event):
        super().apply(event)
        if isinstance(event, HoldEvent):
            self.held |= {event.task}

    def waiting(self):
        return [task for task in super().waiting() if task.id not in self.held]


hooks.reference_rules(lambda dialect: [Holding])


@mutant("restart-forgets-holds", "a restart forgot which tasks are on hold", "restart")
class RestartForgetsHolds(Holding):
    def restart(self):
        super().restart()
        self.held = frozenset()

"""`history` as the engine sees it."""

from collections.abc import Iterator, Sequence
from functools import partial

from fitlaws.core.law import Violation
from fitlaws.core.operation import Case, Operation
from fitlaws.core.registry import add_operation
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.arithmetic import demand, ids_in, left_over, sizes, usable
from fitlaws.domains.cluster.cases import AssignedTask, Enforce, HasResource, History
from fitlaws.domains.cluster.choices import NODES
from fitlaws.domains.cluster.contents import contents
from fitlaws.domains.cluster.family import CLUSTER, amount_classes, subsets
from fitlaws.domains.cluster.history import answers
from fitlaws.domains.cluster.history.compact import Changes
from fitlaws.domains.cluster.history.generate import generate
from fitlaws.domains.cluster.history.laws import Played
from fitlaws.domains.cluster.history.shrink import shrinks
from fitlaws.domains.cluster.history.usual import read_usual
from fitlaws.domains.cluster.show import describe_history
from fitlaws.domains.cluster.state import State
from fitlaws.domains.cluster.validate import check_dialect, outside, valid_history
from fitlaws.domains.cluster.variants import extreme
from fitlaws_models import Node, Task
from fitlaws_models.events import Event, FinishEvent, NodeEvent, Observation, RestartEvent, SubmitEvent
from fitlaws_models.resources import Amount, Resources


def _classes(case: History) -> Iterator[str]:
    found = contents(case)
    if found.nodes:
        demands: list[Resources] = [demand(task) for task in found.tasks[:3]]
        firsts = [demands[:count] for count in range(1, len(demands) + 1)]
        yield from amount_classes(found, sizes(usable(found.nodes[0])), *firsts) if firsts else ()
    order = {task.id: number for number, task in enumerate(found.tasks)}
    ends = [order[event.task] for event in case.events if isinstance(event, FinishEvent)]
    if ends != sorted(ends):
        yield "released-out-of-order"


def _contains(played: Played, violation: Violation) -> Iterator[tuple[Case, object]]:
    """Plainer histories, what the enforcer was asked at the broken step, and whether each task fits."""
    yield from ((it, None) for hook in hooks.without_feature if (it := hook(contents(played.case))))
    yield from ((it, violation.symptom) for hook in hooks.stand_ins for it in hook(contents(played.case)))
    now = State(played.dialect)
    next(step for step in now.follow(played.case.events, played.answer) if step == violation.step)
    if not (now.dialect[NODES] and all(name in now.tasks for name in [*now.running, *now.pending])):
        return
    about_placing = violation.symptom == "waits-though-it-fits" or bool(now.placed and not now.evicted)
    for node in now.nodes.values():
        if about_placing:
            for name in now.pending + [name for name in now.placed if name in now.on(node)]:
                want = {it: n for it, n in now.demands[name].items() if not ids_in(node.resources, it)}
                yield (
                    HasResource(want, left_over(usable(node), now.held_on(node, but=[name]))),
                    name in now.placed,
                )
        elif now.event in (RestartEvent(), NodeEvent(node)) and not contents(played.case).shared:
            tasks = (
                AssignedTask(
                    name, assignment=now.holding(name, place), constraints=now.tasks[name].constraints
                )
                for name, place in now.before.items()
                if place.node == node.id
            )
            yield Enforce(node, tuple(tasks)), None


def _every_history(kind: str, capacities: Sequence[Amount]) -> Iterator[History]:
    nodes = [NodeEvent(Node("n1", {kind: it})) for it in capacities]

    def next_events(events: tuple[Event, ...]) -> Iterator[Event]:
        tasks = [event.task.id for event in events if isinstance(event, SubmitEvent)]
        yield from (SubmitEvent(Task(f"t{len(tasks) + 1}", {kind: amount})) for amount in (1, 2))
        if tasks:
            yield from (*(it for it in map(FinishEvent, tasks) if it not in events), *nodes, RestartEvent())

    level: list[tuple[Event, ...]] = [(node,) for node in nodes]
    for _ in range(4):
        level = [(*events, event) for events in level for event in next_events(events)]
        yield from map(History, level)


_EVENTS = "then up to 4 events (submit 1 or 2, finish, node update, restart)"

add_operation(
    Operation(
        case=History,
        result=list[Observation] | list[Changes],
        cases=3000,
        generate=generate,
        validate=valid_history,
        outside=outside,
        read_answer=answers.read_answer,
        read_usual=read_usual,
        check_dialect=partial(check_dialect, "history"),
        study=Played,
        reference=answers.reference_for,
        traits=lambda case: contents(case).traits,
        extreme=extreme,
        seen=answers.seen,
        old_traits=answers.old_traits,
        incidental=frozenset({"several-tasks", "several-nodes", "zero-capacity", "node-returns"}),
        classes=_classes,
        behaviours=answers.behaviours,
        scopes={
            f"a node with 1 to 3 of a kind, {_EVENTS}": lambda: _every_history("vram", [1, 2, 3]),
            f"a node with the ids A, B or both, {_EVENTS}": lambda: _every_history("gpu", subsets("AB")[1:]),
        },
        family=CLUSTER,
        steps=lambda case: len(case.events),
        before=lambda case, step: History(case.events[:step]) if step > 1 else None,
        shrinks=shrinks,
        exact=False,
        contains=_contains,
        describe=describe_history,
    )
)

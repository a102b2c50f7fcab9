"""Cases that go further the way that a given one goes, for a search that climbs through a system's code."""

from collections.abc import Callable

from attrs import evolve

from fitlaws.core.source import Source
from fitlaws.domains.cluster.arithmetic import LISTED
from fitlaws.domains.cluster.cases import ClusterCase, History
from fitlaws.domains.cluster.contents import Contents
from fitlaws.domains.cluster.near import near
from fitlaws.domains.cluster.stretch import multiply_supply, repeat_run, some_run
from fitlaws_models import Constraint, Node
from fitlaws_models.events import (
    CancelEvent,
    Event,
    FailEvent,
    FinishEvent,
    NodeEvent,
    RemoveEvent,
    ResizeEvent,
    RestartEvent,
)


def further(case: ClusterCase, source: Source) -> ClusterCase:
    """It may be invalid, or outside the dialect."""
    for _ in range(source.pick((1, 1, 2, 3))):
        edit = source.pick(_EDITS)
        case = edit(Contents(case), source)
    return case


def _nudge(found: Contents, source: Source) -> ClusterCase:
    return near(found.case, source)


def _drop_run(found: Contents, source: Source) -> ClusterCase:
    """Some events go, and with them all that names their tasks."""
    if not (events := found.events):
        return _nudge(found, source)
    start, end = some_run(events, source)
    gone = [task.id for event in events[start:end] for task in event.submitted]
    rest = (it for it in events[end:] if getattr(it, "task", None) not in gone)
    return History((*events[:start], *rest))


def _add_event(found: Contents, source: Source) -> ClusterCase:
    """Something happens to a task or a node that is there by then."""
    if not (events := found.events):
        return _nudge(found, source)
    place = source.between(1, len(events))
    so_far = Contents(History(events[:place]))
    options: list[Event] = [RestartEvent()]
    if so_far.tasks:
        name, size = source.pick(so_far.tasks).id, source.pick(found.tasks).reservation
        options += [FinishEvent(name), FinishEvent(name), FailEvent(name), CancelEvent(name)]
        options.append(ResizeEvent(name, size))
    if so_far.nodes:
        node = source.pick(so_far.nodes)
        options += [NodeEvent(evolve(node, availability=it)) for it in ("active", "pause", "drain")]
        options.append(RemoveEvent(node.id))
    return History((*events[:place], source.pick(options), *events[place:]))


def _add_feature(found: Contents, source: Source) -> ClusterCase:
    """The nodes get a limit on tasks, a reserved share or a broken device, or the tasks a constraint."""
    if not found.kinds or not found.nodes:
        return _nudge(found, source)
    kind, limit = source.pick(found.kinds), source.between(1, 6)

    def withholding(node: Node) -> Node:
        if isinstance(have := node.resources.get(kind), LISTED):
            return evolve(node, unhealthy={kind: have[-1:]})
        return (
            evolve(node, resources={**node.resources, kind: have + 1}, reserved={kind: 1}) if have else node
        )

    if source.chance(0.25):
        return found.with_pieces(tasks=[evolve(it, constraints=(_ANYWHERE,)) for it in found.tasks])
    return found.with_nodes(withholding if source.chance(0.6) else lambda it: evolve(it, max_tasks=limit))


_ANYWHERE = Constraint("zone", "!=", "none")
_EDITS: tuple[Callable[[Contents, Source], ClusterCase], ...] = (
    *[repeat_run, _add_event, _nudge, _add_feature] * 2,
    _add_event,
    multiply_supply,
    _drop_run,
)

"""Simpler versions of a history."""

from collections.abc import Container, Iterator

from fitlaws.core.source import without_some
from fitlaws.domains.cluster import shrink
from fitlaws.domains.cluster.arithmetic import demand
from fitlaws.domains.cluster.cases import ClusterCase, History
from fitlaws.domains.cluster.contents import rewritten, subject, with_subject
from fitlaws_models.events import SubmitEvent

_SHORT = 12


def shrinks(case: History, bold: bool) -> Iterator[ClusterCase]:
    """None is empty, so that a user's law can always look at the last observation."""
    return (it for it in _drafts(case, bold) if it != History(()))


def _with_fewer_submissions(case: History) -> Iterator[History]:
    """Runs of them go at once, with all later news of their tasks. Runs of events would leave that behind."""
    submissions = [it for event in case.events for it in event.singles if it.submitted]
    for kept in (it for it in without_some(submissions) if len(it) < len(submissions) - 1):
        gone = [it for it in submissions if it not in kept]
        about = {*map(subject, gone), *(("task", task.id) for it in gone for task in it.submitted)}
        yield _without(case, about)


def _without(case: History, about: Container[object]) -> History:
    return History(rewritten(case.events, lambda it: None if subject(it) in about else it))


def _drafts(case: History, bold: bool) -> Iterator[ClusterCase]:
    events = case.events
    singles = [it for event in events for it in event.singles]

    def without(about: tuple[str, str]) -> History:
        return _without(case, [about])

    # Most steps of a shrink try these in vain, so a long history gets only a few.
    halving = (len(events) - (len(events) >> times) for times in range(1, len(events).bit_length()))
    lengths = sorted({*range(1, min(len(events), _SHORT)), *halving})
    yield from (History(events[:length]) for length in lengths)
    if len(singles) > 2 * _SHORT:
        yield from _with_fewer_submissions(case)
    yield from map(without, dict.fromkeys(filter(None, map(subject, reversed(singles)))))
    yield from map(History, without_some(events))
    for task in (it.task for it in singles if isinstance(it, SubmitEvent)):
        yield shrink.take_from_supplies(without(("task", task.id)), demand(task))
    yield from shrink.shrinks(case, bold, leap=True)
    names: dict[str, dict[str, str]] = {"node": {}, "task": {}, "gang": {}}

    def renumber(sort: str, old: str) -> str:
        return names[sort].setdefault(old, f"{sort[0]}{len(names[sort]) + 1}")

    yield History(tuple(with_subject(event, renumber) for event in events))

"""Simpler versions of a history."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from fitlaws.core.wire import Case, plain
from fitlaws.domains.cluster import shrink, survey
from fitlaws.domains.cluster.arithmetic import Data, demand
from fitlaws.domains.cluster.history.laws import without_parts


def _subject(event: Data) -> tuple[str, str] | None:
    for key in ("node", "task"):
        if key in event:
            return key, event[key] if isinstance(event[key], str) else event[key]["id"]
    return None


def shrinks(case: Case, bold: bool) -> Iterator[Case]:
    events = case["events"]

    def history(kept: list[Any]) -> Case:
        return {"op": "history", "events": kept}

    yield from (history(events[:length]) for length in range(1, len(events)))
    for subject in dict.fromkeys(filter(None, map(_subject, reversed(events)))):
        yield history([event for event in events if _subject(event) != subject])
    yield from map(history, shrink.without_some(events))
    for task in survey.Survey(case).tasks:
        rest = history([event for event in events if _subject(event) != ("task", task["id"])])
        yield shrink.take_from_supplies(rest, dict(demand(task)))
    yield from shrink.shrinks(case, bold, leap=True, folds=_folds(events))
    yield history(_renumbered(events))


def _folds(events: list[Any]) -> Iterator[list[Any]]:
    """An update or a resize may only be there to reach a size that could have been given at once."""
    for sort in ("node", "resize"):
        for last, event in enumerate(events):
            first = next(at for at, other in enumerate(events) if _subject(other) == _subject(event))
            if first < last and event["event"] == sort:
                early = plain(event if sort == "node" else events[first])
                if sort == "resize":
                    early["task"]["reservation"] = event["reservation"]
                yield [*events[:first], early, *events[first + 1 : last], *events[last + 1 :]]
                if sort == "node":
                    yield [*events[:first], early, *events[first + 1 :]]
                    yield [*events[:last], events[first], *events[last + 1 :]]
    yield without_parts(events)


def _renumbered(events: list[Any]) -> list[Any]:
    names: dict[str, dict[str, str]] = {"node": {}, "task": {}}
    copy: list[Any] = plain(events)
    for event in copy:
        if subject := _subject(event):
            key, old = subject
            new = names[key].setdefault(old, f"{key[0]}{len(names[key]) + 1}")
            event[key] = new if isinstance(event[key], str) else {**event[key], "id": new}
    return copy

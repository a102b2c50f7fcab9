"""Reads the usual answer to a history in one pass, and copies only what has changed since the step before.

It accepts less than `answers.read_answer`, and leaves all else to that, errors too.
"""

from fractions import Fraction
from typing import Any

from fitlaws.core.dialect import Dialect
from fitlaws.core.wire import Data, exact
from fitlaws.domains.cluster import makers
from fitlaws.domains.cluster.cases import History
from fitlaws.domains.cluster.choices import ASSIGNMENTS, NODES
from fitlaws.domains.cluster.history.steps import Steps
from fitlaws.domains.cluster.loads import Places
from fitlaws_models.events import Placement


def read_usual(case: History, answer: object, dialect: Dialect) -> Steps | None:
    if type(answer) is not list or len(answer) != len(case.events):
        return None
    if not (dialect[NODES] and dialect[ASSIGNMENTS]):
        return None
    try:
        return _steps(answer)
    except Exception:  # Something of the system's own, such as a NumPy array, cannot be compared.
        return None


def _steps(answer: list[Any]) -> Steps | None:
    last: dict[Any, Any] = {}
    places: Places = {}
    waiting: list[str] = []
    all_places: list[Places] = []
    all_waiting: list[list[str]] = []
    for raw in answer:
        if type(raw) is not dict or len(raw) != 2:
            return None
        running, pending = raw["running"], raw["pending"]
        if type(running) is not dict or type(pending) is not list:
            return None
        if pending != waiting:
            if not _are_texts(pending):
                return None
            waiting = pending.copy()
        if len(running) != len(last) or (last and running != last):
            if (new := _places(running, last, places)) is None:
                return None
            last, places = running, new
        all_places.append(places)
        all_waiting.append(waiting)
    return Steps(all_places, all_waiting)


def _places(running: dict[Any, Any], last: dict[Any, Any], old: Places) -> Places | None:
    places: Places = {}
    for name, it in running.items():
        if not _is_text(name):
            return None
        if (was := last.get(name)) is not None and it == was:
            places[name] = old[name]
        elif (place := _placement(it)) is not None:
            places[name] = place
        else:
            return None
    return places


def _is_text(value: object) -> bool:
    return type(value) is str and value.isascii()


def _are_texts(values: list[Any]) -> bool:
    return all(_is_text(it) for it in values)


def _placement(raw: object) -> Placement | None:
    if type(raw) is not dict or len(raw) != 2:
        return None
    node: Any = raw.get("node")
    held = raw.get("assignment")
    if type(held) is not dict or not _is_text(node):
        return None
    copy: Data = held.copy()
    for kind, amount in held.items():
        if not _is_text(kind):
            return None
        if type(amount) is Fraction:
            copy[kind] = exact(amount)
        elif type(amount) is list and _are_texts(amount):
            copy[kind] = amount.copy()
        elif type(amount) is not int:
            return None
    return makers.placement(node, copy)

"""Laws of shared devices."""

from collections.abc import Iterator, Sequence
from math import ceil

from fitlaws.core.law import UNTESTED, LawResult, Violation, only_if
from fitlaws.core.wire import Number, show_number
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.arithmetic import (
    LISTED,
    Share,
    ids_in,
    is_share,
    load_on,
    numbers_in,
    shared_devices,
    show_amount,
)
from fitlaws.domains.cluster.choices import ASSIGNMENTS, QUEUE
from fitlaws.domains.cluster.features.finish import FINISH
from fitlaws.domains.cluster.features.shares.cases import SHARES
from fitlaws.domains.cluster.history.laws import BASIC, LAST, start_law, step_law
from fitlaws.domains.cluster.history.progress import overdue
from fitlaws.domains.cluster.hooks import Misfit
from fitlaws.domains.cluster.state import State
from fitlaws_models import Node, Task
from fitlaws_models.events import FinishEvent
from fitlaws_models.resources import Resources

_SKIP = only_if(SHARES, "the dialect has no shares")
_SAYS_WHICH = only_if(ASSIGNMENTS, "the system does not say what a task holds", _SKIP)
_MOST_SHARES = 12
"""Of more shares than this on one node, no search is made for a way to lay them."""


def _excess(node: Node, kind: str, device: str, shares: list[Share]) -> Misfit | None:
    if load_on(node, kind, device, ({kind: it} for it in shares)) <= 1:
        return None
    whole = node.device_memory.get(kind, 1) if any(kind in it.task.device_memory for it in shares) else 1
    amounts = " + ".join(show_number(it.part(node, kind) * whole) for it in shares)
    return "device-oversubscribed", f"on {kind} {device}, {amounts} > {show_number(whole)}"


def _shares_of(device: str, kind: str, holdings: list[Resources]) -> list[Share]:
    return [it for held in holdings if isinstance(it := held.get(kind), Share) and device in it]


@hooks.overloads
def _oversubscribed(node: Node, holdings: list[Resources]) -> Misfit | None:
    for kind, device in shared_devices(holdings):
        if reason := _excess(node, kind, device, _shares_of(device, kind, holdings)):
            return reason
    return None


@hooks.keeps_waiting
def _may_lie_badly(now: State, node: Node, task: Task) -> bool:
    """If the system does not say where its shares lie, each may have a device to itself."""
    for kind in now.counted.get(node.id, ()):
        counts = numbers_in([*now.held_on(node), now.demands[task.id]], kind)
        if now.demands[task.id].get(kind) and sum(map(ceil, counts)) > sum(
            numbers_in([node.resources], kind)
        ):
            return True
    return False


def _can_lie(shares: Sequence[Number], loads: tuple[Number, ...]) -> bool:
    places = {load: at for at, load in enumerate(loads) if shares and load + shares[0] <= 1}
    ways = ((*loads[:at], load + shares[0], *loads[at + 1 :]) for load, at in places.items())
    return not shares or any(_can_lie(shares[1:], it) for it in ways)


def _somehow_laid(now: State, task: Task, node: Node) -> LawResult:
    result: LawResult = UNTESTED
    for kind in (it for it in now.counted.get(node.id, ()) if now.demands[task.id].get(it)):
        counts = numbers_in(now.held_on(node), kind)
        shares = sorted((it for it in counts if 0 < it < 1), reverse=True)
        devices = int(sum(numbers_in([node.resources], kind)) - sum(it for it in counts if it >= 1))
        if 0 < len(shares) <= _MOST_SHARES:
            if not _can_lie(shares, (0,) * devices):
                laid = f"{', '.join(map(show_number, shares))} cannot lie on {devices} of {kind}"
                return Violation(
                    "device-oversubscribed", f"{task.id} started on {node.id}, but {laid}", f"{task.id} waits"
                )
            result = None
    return result


def _devices(now: State, task: Task) -> Iterator[tuple[str, str, bool]]:
    """Each that the task holds, with its kind and whether it holds only a share."""
    held = now.holding(task.id, now.running[task.id])
    return ((kind, it, isinstance(held[kind], Share)) for kind in held for it in ids_in(held, kind))


@start_law("share-lies-on-one-device", "gpu=0.6 is given A or B, and not some of each.", _SAYS_WHICH, BASIC)
def _lies_on_one_device(now: State, task: Task, node: Node) -> LawResult:
    """A share is assigned exactly one device."""
    kinds = [
        it for it in task.reservation if is_share(task, it) and isinstance(node.resources.get(it), LISTED)
    ]
    for kind in kinds:
        if len(ids := ids_in(now.running[task.id].assignment or {}, kind)) != 1:
            return Violation(
                "not-one-device", f"{task.id} shares {kind}, but was given {show_amount(ids)}", "one device"
            )
    return None if kinds else UNTESTED


@start_law("share-fits-its-device", "Of three tasks of gpu=0.6 on two devices, one waits.", _SKIP)
def _fits_its_device(now: State, task: Task, node: Node) -> LawResult:
    """The shares on a device add up to no more than the device."""
    if not now.dialect[ASSIGNMENTS]:
        return _somehow_laid(now, task, node)
    shared = [(kind, device) for kind, device, partly in _devices(now, task) if partly]
    for kind, device in shared:
        if reason := _excess(node, kind, device, _shares_of(device, kind, now.held_on(node))):
            return Violation(
                reason[0], f"{task.id} started on {node.id}, but {reason[1]}", "another device, or pending"
            )
    return None if shared else UNTESTED


@start_law("share-excludes-whole-use", "While gpu=0.1 runs on the only device, gpu=1 waits.", _SAYS_WHICH)
def _excludes_whole_use(now: State, task: Task, node: Node) -> LawResult:
    """A device that one task holds whole is shared by none."""
    result: LawResult = UNTESTED
    for kind, device, partly in _devices(now, task):
        for other in now.on(node):
            ids = ids_in(now.holding(other, now.running[other]), kind)
            if ids and isinstance(ids, Share) != partly:
                if device in ids:
                    sharer, owner = (task.id, other) if partly else (other, task.id)
                    detail = f"{sharer} shares {kind} {device} of {node.id}, which {owner} holds whole"
                    return Violation("shared-and-whole", detail, "another device, or pending")
                result = None
    return result


@step_law(
    "share-comes-back",
    "When gpu=0.6 has ended on the only device, gpu=1 starts.",
    only_if(
        lambda it: it[FINISH] and it[QUEUE] != "none", "tasks never end, or the queue promises nothing", _SKIP
    ),
    rank=LAST,
)
def _comes_back(now: State) -> LawResult:
    """What a share leaves of its device when it ends can be used again."""
    if not (isinstance(now.event, FinishEvent) and (place := now.before.get(name := now.event.task))):
        return UNTESTED
    kinds = [kind for kind, it in now.holding(name, place).items() if isinstance(it, Share)]
    for other, node in overdue(now) if kinds else ():
        if node.id == place.node and any(now.demands[other].get(kind) for kind in kinds):
            return Violation(
                "capacity-lost", f"{other} waits, though {name}'s share has made room", f"{other} runs"
            )
    return None if any(now.demands[it].get(kind) for kind in kinds for it in now.placed) else UNTESTED

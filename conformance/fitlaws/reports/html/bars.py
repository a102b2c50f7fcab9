"""Capacity against demand, kind by kind. It draws what a case and its answer say, and judges nothing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice

from attrs import evolve, frozen

from fitlaws.core.dialect import Dialect
from fitlaws.core.registry import read_case
from fitlaws.core.wire import Data, Number, exact, show_number
from fitlaws.domains.cluster.arithmetic import LISTED, Share, size, usable
from fitlaws.domains.cluster.cases import HOLDING, Enforce, HasResource, History
from fitlaws.domains.cluster.features.quotas.cases import path
from fitlaws.domains.cluster.history.answers import Observations
from fitlaws.domains.cluster.history.compact import whole
from fitlaws.domains.cluster.state import State
from fitlaws_models import Node
from fitlaws_models.events import Event, Placement
from fitlaws_models.resources import Amount, Resources

MAX_NODES, MAX_KINDS, MAX_PIECES, MAX_DEVICES = 4, 8, 12, 32


@frozen
class Claim:
    """What one task holds or wants."""

    name: str
    resources: Resources
    role: str
    """`wanted`, `running`, `evicted` or `waiting`."""


@frozen
class Piece:
    label: str
    role: str
    width: float = 0
    """In per cent of the bar."""


@frozen
class Amounts:
    kind: str
    capacity: str
    capacity_width: float
    total: str
    over: bool
    pieces: list[Piece]


@frozen
class Devices:
    kind: str
    there: list[Piece]
    claimed: list[Piece]


@frozen
class Panel:
    title: str
    amounts: list[Amounts]
    devices: list[Devices]
    roles: list[str]
    omitted_kinds: int
    supply: str = "capacity"


def bars(data: Data, observed: object, step: int) -> list[Panel]:
    """A panel for each node, shared device and queue that matters; none for a case that has no capacity."""
    case, panels = read_case(data), []
    if isinstance(case, HasResource):
        panels = [_panel("", case.available, [Claim("", case.want, "wanted")])]
    elif isinstance(case, Enforce):
        gone = set(observed) if isinstance(observed, list) else set()
        live = sorted(
            (task for task in case.tasks if task.state in HOLDING), key=lambda task: task.id in gone
        )
        claims = [Claim(it.id, it.assignment, "evicted" if it.id in gone else "running") for it in live]
        panels = [_panel(f"node {case.node.id}", usable(case.node), claims)]
    elif isinstance(case, History) and case.events and isinstance(observed, list):
        panels = _after_step(case.events[: step + 1], whole(observed[: step + 1]))
    return [panel for panel in panels if panel.amounts or panel.devices]


def _after_step(events: Sequence[Event], seen: Observations) -> list[Panel]:
    now = State(Dialect())
    steps = len(list(now.follow(events, seen)))
    nodes, demands = now.nodes, now.demands
    running, before = now.running, now.before
    left = {it: before[it] for it in now.evicted if it not in running or running[it].node != before[it].node}
    claims: dict[str, list[Claim]] = {name: [] for name in nodes}
    stayed = {name: place for name, place in running.items() if name in before and name not in left}
    # A task that took an evicted one's place would make the eviction look as if it had been needed.
    # A preemptor is the reason for the eviction, so it is shown.
    vacated = {place.node for place in left.values()}
    hidden = set() if now.preempted else vacated
    started = {name: it for name, it in running.items() if name not in stayed and it.node not in hidden}
    for role, places in (("running", stayed), ("evicted", left), ("running", started)):
        for name, place in places.items():
            held = {**(place.assignment or demands.get(name, {})), **_shares(now, name, place)}
            claims.get(place.node, []).append(Claim(name, held, role))
    waiting = [Claim(it, demands.get(it, {}), "waiting") for it in now.pending if it not in left]
    changed = {place.node for name, place in running.items() if before.get(name) != place}
    changed |= vacated
    chosen = sorted(nodes, key=lambda name: (name not in changed, not claims[name]))[:MAX_NODES]
    of = f" (one of {len(nodes):,} nodes)" if len(nodes) > MAX_NODES else ""
    panels = []
    for node in (nodes[name] for name in chosen):
        own = claims[node.id] + waiting
        panels.append(_panel(f"node {node.id} at step {steps}{of}", usable(node), own))
        panels += islice(_shared_devices(node, claims[node.id]), MAX_NODES)
    return panels + list(islice(_queues(now), MAX_NODES))


def _shares(now: State, name: str, place: Placement) -> Resources:
    held = now.holding(name, place) if name in now.tasks else {}
    return {kind: it for kind, it in held.items() if isinstance(it, Share)}


def _shared_devices(node: Node, claims: list[Claim]) -> Iterator[Panel]:
    """A bar for each device that has a share on it."""
    shares = [
        (claim, kind, it) for claim in claims for kind, it in claim.resources.items() if isinstance(it, Share)
    ]
    for kind, device in dict.fromkeys((kind, device) for _, kind, ids in shares for device in ids):
        whole = node.device_memory.get(kind, 1)
        parts = [
            Claim(claim.name, {device: exact(it.part(node, kind) * whole)}, claim.role)
            for claim, own, it in shares
            if own == kind and device in it
        ]
        yield _panel(f"{kind} {device} of node {node.id}", {device: whole}, parts)


def _queues(now: State) -> Iterator[Panel]:
    """Each queue's tasks against its limit, or else against its guarantee."""
    roles = dict.fromkeys(now.pending, "waiting") | dict.fromkeys(now.evicted, "evicted")
    roles = dict.fromkeys(now.running, "running") | {it: roles[it] for it in roles if it not in now.running}
    for queue in now.queues.values():
        bound, supply = (queue.limit, "limit") if queue.limit else (queue.guarantee, "guarantee")
        claims = [
            Claim(name, {kind: it for kind, it in now.demands[name].items() if kind in bound}, role)
            for name, role in roles.items()
            if name in now.tasks and queue in path(now.queues, now.tasks[name].queue)
        ]
        if any(claim.resources for claim in claims):
            yield evolve(_panel(f"queue {queue.id}", bound, claims), supply=supply)


def _panel(title: str, capacity: Resources, claims: list[Claim]) -> Panel:
    kinds = list({kind: None for claim in claims for kind in claim.resources}) or list(capacity)
    amounts, devices = [], []
    for kind in kinds[:MAX_KINDS]:
        own = [claim for claim in claims if kind in claim.resources]
        if any(isinstance(it, LISTED) for it in [capacity.get(kind), *(it.resources[kind] for it in own)]):
            devices.append(_devices(kind, capacity.get(kind), own))
        else:
            amounts.append(_amounts(kind, size(capacity[kind]) if kind in capacity else None, own))
    roles = list({claim.role: None for claim in claims if claim.resources and claim.name})
    return Panel(title, amounts, devices, roles, max(0, len(kinds) - MAX_KINDS))


def _grouped(number: Number) -> str:
    whole, point, decimals = show_number(number).partition(".")
    return f"{int(whole):,}{point}{decimals}" if len(whole) > 4 else whole + point + decimals


def _amounts(kind: str, have: Number | None, claims: list[Claim]) -> Amounts:
    shares = [(claim.name, claim.role, size(claim.resources[kind])) for claim in claims]
    if len(shares) > MAX_PIECES:
        by_role: dict[str, list[Number]] = {}
        for _, role, amount in shares:
            by_role.setdefault(role, []).append(amount)
        shares = [(f"{len(each):,} {role}", role, sum(each)) for role, each in by_role.items()]
    total = sum(amount for _, _, amount in shares)
    scale = Fraction(max(have or 0, total) or 1)

    def width(amount: Number) -> float:
        return round(float(100 * amount / scale), 2)

    pieces = [
        Piece(f"{name}: {_grouped(amount)}" if name else "", role, width(amount))
        for name, role, amount in shares
    ]
    # What a node has of a kind that it does not list is for the dialect to say.
    capacity = "not listed" if have is None else _grouped(have)
    return Amounts(
        kind, capacity, width(have or 0), _grouped(total), have is not None and total > have, pieces
    )


def _devices(kind: str, have: Amount | None, claims: list[Claim]) -> Devices:
    ids = have if isinstance(have, list) else []
    there = [Piece(each, "there") for each in ids]
    if not there:
        there = [
            Piece(
                "none" if have is None or isinstance(have, LISTED) else f"a count of {_grouped(have)}",
                "plain",
            )
        ]
    claimed, known = [], set(ids)
    for claim in claims:
        held, owner = claim.resources[kind], f"{claim.name}: " if claim.name else ""
        if held and isinstance(held, LISTED):
            claimed += [Piece(owner + each, claim.role + " missing" * (each not in known)) for each in held]
        else:
            claimed.append(Piece(owner + (f"any {_grouped(size(held))}" if held else "none"), claim.role))
    return Devices(kind, _few(there), _few(claimed) or [Piece("none", "plain")])


def _few(pieces: list[Piece]) -> list[Piece]:
    more = len(pieces) - MAX_DEVICES
    return [*pieces[:MAX_DEVICES], Piece(f"and {more:,} more", "plain")] if more > 0 else pieces

"""The sums that laws rely on. The reference takes tasks out of a ledger one by one; laws add them all up."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Final

from mypy_extensions import mypyc_attr

from fitlaws.core.dialect import Dialect
from fitlaws.core.wire import Number, exact, show_number
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.choices import ABSENT, ZERO_REQUEST
from fitlaws.domains.cluster.hooks import Misfit
from fitlaws.domains.cluster.ratios import Ratio, terms
from fitlaws_models import Node, Task
from fitlaws_models.resources import Amount, Ids, Reservation, Resources

LISTED: Final = (list, tuple)
"""An amount of one of these types is ids. Any other is a number."""
UNLIMITED = 10**500

# The hooks themselves. Compiled, a loop over a `list` that is `Final` needs no lookup and no iterator.
_USABLE: Final[list[Callable[[Node, Resources], Resources]]] = hooks.usable
_OFFERED: Final[list[Callable[[Node, Resources], Resources]]] = hooks.offered
_DEMAND: Final[list[Callable[[Task], Reservation | None]]] = hooks.demand
_OVERLOADS: Final[list[Callable[[Node, list[Resources]], Misfit | None]]] = hooks.overloads
_EXCLUDES: Final[list[Callable[[Node, Task, Dialect], Misfit | None]]] = hooks.excludes


@mypyc_attr(native_class=False)
class Share(tuple[str, ...]):
    """The id of a device that a task holds only in part. To a task that wants it whole, it is taken."""

    task: Task

    def part(self, node: Node, kind: str) -> Number:
        return part_of(node, self.task, kind)


def shared_devices(holdings: list[Resources]) -> list[tuple[str, str]]:
    """The kind and id of each, in order."""
    shared: list[tuple[str, str]] = []
    for held in holdings:
        assert isinstance(held, dict)
        for kind, amount in held.items():
            if type(amount) is Share and amount:
                shared.append((kind, amount[0]))
    return sorted(set(shared)) if shared else shared


def asks_fraction(task: Task, kind: str) -> bool:
    reservation = task.reservation
    assert isinstance(reservation, dict)
    top, bottom = terms(reservation.get(kind, 0))
    return 0 < top < bottom


def is_share(task: Task, kind: str) -> bool:
    """Of a kind that is named, does the task ask for only part of one device?"""
    return kind in task.device_memory or asks_fraction(task, kind)


def part_of(node: Node, task: Task, kind: str) -> Number:
    memory = task.device_memory.get(kind)
    return (
        task.reservation[kind] if memory is None else Fraction(memory) / node.device_memory.get(kind, memory)
    )


def load_on(node: Node, kind: str, device: str, held: Iterable[Resources]) -> Number:
    """The part of a device that these holdings take."""
    amounts = (ids for holding in held if device in (ids := ids_in(holding, kind)))
    return sum(it.part(node, kind) if isinstance(it, Share) else 1 for it in amounts)


def devices_for(node: Node, task: Task, kind: str, held: list[Resources]) -> list[str]:
    """Those that have room for the task's share beside these holdings."""
    part = part_of(node, task, kind)
    return [it for it in ids_in(offered(node), kind) if load_on(node, kind, it, held) + part <= 1]


def as_held(task: Task, kind: str, ids: Ids) -> Ids:
    if not is_share(task, kind):
        return ids
    share = Share(ids)
    share.task = task
    return share


def show_amount(amount: Amount) -> str:
    return f"[{','.join(amount)}]" if isinstance(amount, (list, tuple)) else show_number(amount)


def show_resources(resources: Resources) -> str:
    return " ".join(f"{kind}={show_amount(amount)}" for kind, amount in resources.items()) or "nothing"


def size(amount: Amount) -> Number:
    """A number, or how many ids."""
    return len(amount) if isinstance(amount, (list, tuple)) else amount


def sizes(resources: Resources) -> dict[str, Number]:
    return {kind: len(it) if isinstance(it, (list, tuple)) else it for kind, it in resources.items()}


def number_in(resources: Resources, kind: str, dialect: Dialect) -> Number:
    """How much of a kind there is, as a number. Ids are no number."""
    have = resources.get(kind)
    if have is None:
        return UNLIMITED if isinstance(absent := dialect[ABSENT], str) else absent
    return 0 if isinstance(have, (list, tuple)) else have


def amount_in(resources: Resources, kind: str, dialect: Dialect) -> Number:
    """How much of a kind there is, or how many devices."""
    have = resources.get(kind)
    return have if type(have) is int else number_in(resources, kind, dialect) if have is None else size(have)


def ids_in(resources: Resources, kind: str) -> Ids:
    have = resources.get(kind)
    return have if isinstance(have, (list, tuple)) else ()


def numbers_in(maps: Iterable[Resources], kind: str) -> list[Number]:
    return [
        amount
        for it in maps
        if (amount := it.get(kind)) is not None and not isinstance(amount, (list, tuple))
    ]


def normalised(resources: Resources) -> Resources:
    """Without empty kinds and with ids in order, for comparing."""
    return {kind: sorted(it) if isinstance(it, (list, tuple)) else it for kind, it in resources.items() if it}


def usable(node: Node) -> Resources:
    """What tasks may hold of a node."""
    resources = node.resources
    for less in _USABLE:
        resources = less(node, resources)
    return resources


def offered(node: Node) -> Resources:
    """What new tasks may be given of a node."""
    resources = usable(node)
    for less in _OFFERED:
        resources = less(node, resources)
    return resources


def demand(task: Task) -> Reservation:
    for hook in _DEMAND:
        if (reservation := hook(task)) is not None:
            return reservation
    return task.reservation


def left_over(capacity: Resources, holdings: list[Resources]) -> Resources:
    """What a capacity has beside these holdings."""
    return {
        kind: [each for each in have if not any(each in ids_in(it, kind) for it in holdings)]
        if isinstance(have, (list, tuple))
        else exact(max(0, have - sum(numbers_in(holdings, kind))))
        for kind, have in capacity.items()
    }


class _Excess:
    """Most sums that do not fit are rightly refused, so their words are made only for a violation."""

    def __init__(self, kind: str, holdings: Sequence[Resources], have: Number) -> None:
        self.kind, self.holdings, self.have = kind, holdings, have

    def __str__(self) -> str:
        amounts = map(show_number, numbers_in(self.holdings, self.kind))
        return f"{self.kind} {' + '.join(amounts)} > {show_number(self.have)}"


@mypyc_attr(acyclic=True, free_list_len=1)
class Sum:
    """Holdings, added up."""

    def __init__(self, holdings: Sequence[Resources]) -> None:
        self.holdings: list[Resources] = []
        self._numbers: dict[str, Ratio] = {}
        self._ids: dict[str, set[str]] = {}
        self._overlap = False
        for holding in holdings:
            self.add(holding)

    def add(self, holding: Resources) -> None:
        assert isinstance(holding, dict)  # Compiled, its items are then read in place.
        self.holdings.append(holding)
        numbers = self._numbers
        for kind, amount in holding.items():
            if isinstance(amount, (list, tuple)):
                self._add_ids(kind, amount)
            elif (total := numbers.get(kind)) is None:
                numbers[kind] = Ratio(amount)
            else:
                total.add(amount)

    def _add_ids(self, kind: str, ids: Ids) -> None:
        if (taken := self._ids.get(kind)) is None:
            taken = self._ids[kind] = set()
        apart = len(taken) + len(ids)
        taken.update(ids)
        self._overlap = self._overlap or len(taken) < apart

    def left(self, capacity: Resources, kind: str, dialect: Dialect) -> Ratio:
        """How much of a kind, or how many devices, they leave."""
        assert isinstance(capacity, dict)
        have = capacity.get(kind)
        if have is None:
            have = number_in(capacity, kind, dialect)
        elif isinstance(have, (list, tuple)):
            return Ratio(len(have) - self._among(kind, have))
        left = Ratio(have)
        if (total := self._numbers.get(kind)) is not None:
            left.take(total)
        return left

    def misfit(self, capacity: Resources, dialect: Dialect) -> Misfit | None:
        """Why the capacity does not cover them, if it does not."""
        assert isinstance(capacity, dict)
        if self._ids and not self._ids_fit(capacity) and (reason := self._wrong_id(capacity)):
            return reason
        for kind, total in self._numbers.items():
            listed = capacity.get(kind)
            have = listed if type(listed) is int else number_in(capacity, kind, dialect)
            if total.compare(have) > 0:
                return "over-capacity", _Excess(kind, self.holdings[:], have)
            if listed is None and not total.compare(0) and dialect[ZERO_REQUEST] == "listed":
                return "kind-unlisted", f"{kind} is not listed"
        return None

    def _among(self, kind: str, devices: Ids) -> int:
        """How many of a node's devices, which are all different, are held."""
        count = 0
        if (taken := self._ids.get(kind)) is not None:
            for each in devices if isinstance(devices, list) else list(devices):
                if each in taken:
                    count += 1
        return count

    def _ids_fit(self, capacity: Resources) -> bool:
        """If not, shares may still explain it."""
        for kind, taken in self._ids.items():
            if self._among(kind, ids_in(capacity, kind)) < len(taken):
                return False
        return not self._overlap

    def _wrong_id(self, capacity: Resources) -> Misfit | None:
        taken: dict[tuple[str, str], Ids] = {}
        for kind, ids in [(kind, ids_in(it, kind)) for it in self.holdings for kind in it]:
            there = ids_in(capacity, kind)
            for each in ids:
                if each not in there:
                    return "id-missing", f"{kind} {each} is not there"
                if (kind, each) in taken and not type(ids) is type(taken[kind, each]) is Share:
                    return "two-holders", f"{kind} {each} is held twice"
                taken[kind, each] = ids
        return None


def misfit(holdings: Sequence[Resources], capacity: Resources, dialect: Dialect) -> Misfit | None:
    return Sum(holdings).misfit(capacity, dialect)


def why_it_fits(holding: Resources, beside: list[Resources], capacity: Resources, dialect: Dialect) -> str:
    """The comparisons which show that a holding fits beside others."""
    reasons = []
    for kind, amount in holding.items():
        if isinstance(amount, (list, tuple)):
            reasons.append(f"{kind} {show_amount(amount)} is there")
            continue
        amounts = [*filter(None, numbers_in(beside, kind)), amount]
        have = number_in(capacity, kind, dialect)
        limit = "no limit" if have == UNLIMITED else show_number(have)
        reasons.append(f"{kind} {' + '.join(map(show_number, amounts))} ≤ {limit}")
    return ", ".join(reasons) or "it needs nothing"


def overload(node: Node, holdings: list[Resources], dialect: Dialect) -> Misfit | None:
    """Why a node cannot carry tasks with these holdings, if it cannot."""
    for hook in _OVERLOADS:
        if reason := hook(node, holdings):
            return reason
    return misfit(holdings, usable(node), dialect)


def exclusion(node: Node, task: Task, dialect: Dialect) -> Misfit | None:
    """Why a task may not be on a node at all, if it may not."""
    for hook in _EXCLUDES:
        if reason := hook(node, task, dialect):
            return reason
    return None

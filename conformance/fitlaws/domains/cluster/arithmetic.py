"""The sums that laws rely on. The reference takes tasks out of a ledger one by one; laws add them all up."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from fitlaws.core.dialect import Dialect
from fitlaws.core.wire import Number, exact, show_number

Resources: TypeAlias = Mapping[str, Any]
Data: TypeAlias = Mapping[str, Any]
Misfit: TypeAlias = tuple[str, str]
"""A symptom, and what is wrong in words."""

UNLIMITED = 10**500


def show_amount(amount: Any) -> str:
    return f"[{','.join(amount)}]" if isinstance(amount, list) else show_number(amount)


def show_resources(resources: Resources) -> str:
    return " ".join(f"{kind}={show_amount(amount)}" for kind, amount in resources.items()) or "nothing"


def number_in(resources: Resources, kind: str, dialect: Dialect) -> Number:
    """How much of a kind there is, as a number. Ids are no number."""
    have = resources.get(kind)
    if have is None:
        return UNLIMITED if isinstance(dialect.absent, str) else dialect.absent
    return 0 if isinstance(have, list) else have


def ids_in(resources: Resources, kind: str) -> list[str]:
    have = resources.get(kind)
    return have if isinstance(have, list) else []


def usable(node: Data) -> Resources:
    """A node's resources, less its reserved share."""
    resources: Resources = node["resources"]
    reserved = node.get("reserved")
    if not reserved:
        return resources
    return {**resources, **{kind: resources[kind] - share for kind, share in reserved.items()}}


def left_over(capacity: Resources, holdings: list[Resources]) -> dict[str, Any]:
    """What a capacity has beside these holdings."""
    left: dict[str, Any] = {}
    for kind, have in capacity.items():
        held = [holding[kind] for holding in holdings if kind in holding]
        if isinstance(have, list):
            left[kind] = [each for each in have if not any(type(it) is list and each in it for it in held)]
        else:
            left[kind] = exact(max(0, have - sum(it for it in held if type(it) is not list)))
    return left


def misfit(holdings: Iterable[Resources], capacity: Resources, dialect: Dialect) -> Misfit | None:
    """Why the capacity does not cover all these holdings together, if it does not."""
    counts: dict[str, list[Number]] = {}
    taken: set[tuple[str, str]] = set()
    for holding in holdings:
        for kind, amount in holding.items():
            if type(amount) is not list:
                counts.setdefault(kind, []).append(amount)
                continue
            there = ids_in(capacity, kind)
            for each in amount:
                if each not in there:
                    return "id-missing", f"{kind} {each} is not there"
                if (kind, each) in taken:
                    return "two-holders", f"{kind} {each} is held twice"
                taken.add((kind, each))
    for kind, amounts in counts.items():
        have = capacity.get(kind)
        if type(have) is not int:
            have = number_in(capacity, kind, dialect)
        if (amounts[0] if len(amounts) == 1 else sum(amounts)) > have:
            return "over-capacity", f"{kind} {' + '.join(map(show_number, amounts))} > {show_number(have)}"
        if dialect.zero_request == "listed" and kind not in capacity and not any(amounts):
            return "kind-unlisted", f"{kind} is not listed"
    return None


def why_it_fits(
    holding: Resources, beside: Iterable[Resources], capacity: Resources, dialect: Dialect
) -> str:
    """The comparisons which show that a holding fits beside others."""
    others = list(beside)
    reasons = []
    for kind, amount in holding.items():
        if isinstance(amount, list):
            reasons.append(f"{kind} {show_amount(amount)} is there")
            continue
        amounts = [other[kind] for other in others if other.get(kind) and not isinstance(other[kind], list)]
        have = number_in(capacity, kind, dialect)
        limit = "no limit" if have == UNLIMITED else show_number(have)
        reasons.append(f"{kind} {' + '.join(map(show_number, [*amounts, amount]))} ≤ {limit}")
    return ", ".join(reasons) or "it needs nothing"


def broken_constraint(task: Data, node: Data, dialect: Dialect) -> str | None:
    """The first of a task's constraints that the node does not meet."""
    for constraint in task.get("constraints", ()):
        have, want = node.get("labels", {}).get(constraint["label"]), constraint["value"]
        if have is not None and dialect.label_case == "ignored":
            have, want = have.casefold(), want.casefold()
        if (have == want) != (constraint["op"] == "=="):
            return show_constraint(constraint)
    return None


def show_constraint(constraint: Data) -> str:
    return f"{constraint['label']}{constraint['op']}{constraint['value']}"


def is_active(node: Data) -> bool:
    return bool(node.get("availability", "active") == "active")


def overload(node: Data, holdings: list[Resources], dialect: Dialect) -> Misfit | None:
    """Why a node cannot carry tasks with these holdings, if it cannot."""
    if len(holdings) > node.get("max_tasks", len(holdings)):
        return "over-task-limit", f"{len(holdings)} tasks > the limit of {node['max_tasks']}"
    return misfit(holdings, usable(node), dialect)


def demand(task: Data) -> Resources:
    """What a task reserves: for one made of parts, the most that is in use at any one moment."""
    parts = task.get("parts")
    if not parts:
        return dict(task["reservation"])
    overhead = [part for part in parts if part["phase"] == "overhead"]
    moments = [[part for part in parts if part["phase"] != "init"]]
    for index, part in enumerate(parts):
        if part["phase"] == "init":
            moments.append([part, *overhead, *(it for it in parts[:index] if it["phase"] == "sidecar")])
    return {
        kind: max(sum(each["reservation"].get(kind, 0) for each in moment) for moment in moments)
        for part in parts
        for kind in part["reservation"]
    }

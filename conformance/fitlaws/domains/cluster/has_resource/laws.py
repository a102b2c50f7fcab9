"""Laws of `has_resource`. The first states the answer; the others relate it to answers on nearby cases."""

from __future__ import annotations

from typing import Any

from fitlaws.core.operation import UNTESTED, Exchange, Failure, FollowUp, Law, LawResult, Violation, no_crash
from fitlaws.core.wire import show
from fitlaws.domains.cluster.arithmetic import Resources, misfit, show_resources, why_it_fits


def agrees(exchange: Exchange) -> LawResult:
    want, available = exchange.case["want"], exchange.case["available"]
    reason = misfit([want], available, exchange.dialect)
    if exchange.answer and reason:
        return Violation(f"accepts-{reason[0]}", f"answered true, but {reason[1]}", expected=False)
    if not exchange.answer and not reason:
        fits = why_it_fits(want, [], available, exchange.dialect)
        return Violation("rejects-what-fits", f"answered false, but {fits}", expected=True)
    return None


def _expect(expected: bool, symptom: str, variants: list[tuple[Resources, Resources]]) -> FollowUp:
    outcome: LawResult = UNTESTED
    for want, available in variants:
        answer = yield {"op": "has_resource", "want": want, "available": available}
        if type(answer) is Failure:
            continue
        if answer != expected:
            asked = f"{show_resources(want)} out of {show_resources(available)}"
            return Violation(symptom, f"answered {show(answer)} for {asked}", expected)
        outcome = None
    return outcome


def equality_fits(exchange: Exchange) -> FollowUp:
    return _expect(True, "rejects-equal", [(exchange.case["want"], exchange.case["want"])])


def _more(resources: Resources, largest: int) -> Resources:
    more: dict[str, Any] = {}
    for kind, amount in resources.items():
        if type(amount) is list:
            more[kind] = amount if "spare" in amount else [*amount, "spare"]
        else:
            more[kind] = amount + 1 if amount < largest - 1 else largest
    return more


def _less(resources: Resources) -> Resources:
    """Never down to nothing, so that a fault about zero is not laid at the door of a case without one."""
    less: dict[str, Any] = {}
    for kind, amount in resources.items():
        if type(amount) is list:
            less[kind] = amount[1:] or amount
        else:
            less[kind] = amount - 1 if amount > 1 else amount
    return less


def monotone(exchange: Exchange) -> FollowUp:
    asked = want, available = exchange.case["want"], exchange.case["available"]
    largest = exchange.dialect.max_amount
    if exchange.answer:
        variants = [(want, _more(available, largest)), (_less(want), available)]
    else:
        variants = [(want, _less(available)), (_more(want, largest), available)]
        if exchange.dialect.zero_request == "listed":
            variants.pop()  # More than zero of an unlisted kind may fit where zero did not.
    while asked in variants:
        variants.remove(asked)
    return _expect(exchange.answer, "flips", variants)


def _backwards(resources: Resources) -> Resources:
    backwards = {}
    for kind in reversed([*resources]):
        amount = resources[kind]
        backwards[kind] = amount[::-1] if type(amount) is list else amount
    return backwards


def ignores_order(exchange: Exchange) -> LawResult | FollowUp:
    want, available = exchange.case["want"], exchange.case["available"]
    variant = _backwards(want), _backwards(available)
    if len(want) < 2 and len(available) < 2 and variant == (want, available):
        return UNTESTED
    return _expect(exchange.answer, "depends-on-order", [variant])


def _renamed(resources: Resources, kinds: dict[str, str], ids: dict[str, str]) -> Resources:
    renamed = {}
    for kind, amount in resources.items():
        if type(amount) is list:
            amount = [ids.get(each) or ids.setdefault(each, f"dev{len(ids)}x") for each in amount]
        renamed[kinds.get(kind) or kinds.setdefault(kind, f"kind{len(kinds)}x")] = amount
    return renamed


def ignores_names(exchange: Exchange) -> FollowUp:
    kinds: dict[str, str] = {}
    ids: dict[str, str] = {}
    variant = _renamed(exchange.case["want"], kinds, ids), _renamed(exchange.case["available"], kinds, ids)
    return _expect(exchange.answer, "depends-on-names", [variant])


def ignores_other_kinds(exchange: Exchange) -> LawResult | FollowUp:
    want, available = exchange.case["want"], exchange.case["available"]
    variant = {kind: amount for kind, amount in available.items() if kind in want}
    if len(variant) == len(available):
        if "other" in want:
            return UNTESTED
        variant = {"other": 1, **available}
    return _expect(exchange.answer, "depends-on-other-kinds", [(want, variant)])


LAWS = (
    no_crash("has_resource", "Asking for a kind that is absent raises no KeyError."),
    Law(
        "has_resource.agrees",
        "The answer is true exactly when every wanted number is covered and every wanted id is there.",
        "gpu=1 is in gpu=5; gpu=6 is not.",
        agrees,
    ),
    Law(
        "has_resource.equality-fits",
        "Resources cover themselves.",
        "gpu=5 is in gpu=5.",
        equality_fits,
    ),
    Law(
        "has_resource.monotone",
        "What fits still fits with more available or less wanted, and the other way round.",
        "If gpu=5 is in gpu=5, so is gpu=4.",
        monotone,
    ),
    Law(
        "has_resource.ignores-order",
        "The order of kinds and of ids does not matter.",
        "gpu=[A] is in gpu=[A,B] and in gpu=[B,A].",
        ignores_order,
    ),
    Law(
        "has_resource.ignores-names",
        "Renaming kinds and ids, the same way on both sides, does not change the answer.",
        "GPU-1 is no more in [GPU-10] than A is in [B].",
        ignores_names,
    ),
    Law(
        "has_resource.ignores-other-kinds",
        "A kind that is not wanted does not change the answer.",
        "gpu=1 is in gpu=1, with or without vram=400 beside it.",
        ignores_other_kinds,
    ),
)

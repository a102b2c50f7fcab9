"""Laws of `has_resource`. The first states the answer; the others relate it to answers on nearby cases."""

from __future__ import annotations

from typing import Any

from fitlaws.laws.arithmetic import Resources, misfit, show_resources, why_it_fits
from fitlaws.operation import VACUOUS, Failure, Inquiry, Law, Ruling, Trial, Violation, no_crash
from fitlaws.wire import show


def agrees(trial: Trial) -> Ruling:
    want, available = trial.case["want"], trial.case["available"]
    reason = misfit([want], available, trial.dialect)
    if trial.answer and reason:
        return Violation(f"accepts-{reason[0]}", f"answered true, but {reason[1]}", expected=False)
    if not trial.answer and not reason:
        fits = why_it_fits(want, [], available, trial.dialect)
        return Violation("rejects-what-fits", f"answered false, but {fits}", expected=True)
    return None


def _expect(expected: bool, symptom: str, *variants: tuple[Resources, Resources]) -> Inquiry:
    ruling: Ruling = VACUOUS
    for want, available in variants:
        answer = yield {"op": "has_resource", "want": want, "available": available}
        if isinstance(answer, Failure):
            continue
        if answer != expected:
            asked = f"{show_resources(want)} out of {show_resources(available)}"
            return Violation(symptom, f"answered {show(answer)} for {asked}", expected)
        ruling = None
    return ruling


def equality_fits(trial: Trial) -> Inquiry:
    return _expect(True, "rejects-equal", (trial.case["want"], trial.case["want"]))


def _more(resources: Resources, trial: Trial) -> Resources:
    def grown(amount: Any) -> Any:
        if isinstance(amount, list):
            return amount if "spare" in amount else [*amount, "spare"]
        return min(amount + 1, trial.dialect.max_amount)

    return {kind: grown(amount) for kind, amount in resources.items()}


def _less(resources: Resources) -> Resources:
    """Never down to nothing, so that a fault about zero is not laid at the door of a case without one."""

    def shrunk(amount: Any) -> Any:
        if isinstance(amount, list):
            return amount[1:] or amount
        return amount - 1 if amount > 1 else amount

    return {kind: shrunk(amount) for kind, amount in resources.items()}


def monotone(trial: Trial) -> Inquiry:
    want, available = trial.case["want"], trial.case["available"]
    if trial.answer:
        variants = [(want, _more(available, trial)), (_less(want), available)]
    else:
        variants = [(want, _less(available)), (_more(want, trial), available)]
        if trial.dialect.zero_request == "listed":
            variants.pop()  # More than zero of an unlisted kind may fit where zero did not.
    return _expect(trial.answer, "flips", *(pair for pair in variants if pair != (want, available)))


def ignores_order(trial: Trial) -> Ruling | Inquiry:
    def backwards(resources: Resources) -> Resources:
        pairs = reversed(list(resources.items()))
        return {kind: amount[::-1] if isinstance(amount, list) else amount for kind, amount in pairs}

    want, available = trial.case["want"], trial.case["available"]
    variant = backwards(want), backwards(available)
    if len(want) < 2 and len(available) < 2 and variant == (want, available):
        return VACUOUS
    return _expect(trial.answer, "depends-on-order", variant)


def ignores_names(trial: Trial) -> Inquiry:
    kinds: dict[str, str] = {}
    ids: dict[str, str] = {}

    def renamed(resources: Resources) -> Resources:
        result = {}
        for kind, amount in resources.items():
            if isinstance(amount, list):
                amount = [ids.setdefault(each, f"dev{len(ids)}x") for each in amount]
            result[kinds.setdefault(kind, f"kind{len(kinds)}x")] = amount
        return result

    variant = renamed(trial.case["want"]), renamed(trial.case["available"])
    return _expect(trial.answer, "depends-on-names", variant)


def ignores_other_kinds(trial: Trial) -> Ruling | Inquiry:
    want, available = trial.case["want"], trial.case["available"]
    variant = {kind: amount for kind, amount in available.items() if kind in want}
    if len(variant) == len(available):
        if "other" in want:
            return VACUOUS
        variant = {"other": 1, **available}
    return _expect(trial.answer, "depends-on-other-kinds", (want, variant))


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

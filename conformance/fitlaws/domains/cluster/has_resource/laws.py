"""Laws of `has_resource`. The first states the answer; the others relate it to answers on nearby cases."""

from __future__ import annotations

from fitlaws.core.dialect import MAX_AMOUNT, Dialect
from fitlaws.core.exchange import Exchange, Expectation
from fitlaws.core.law import UNTESTED, LawResult, Violation
from fitlaws.core.registry import law, no_crash
from fitlaws.core.wire import show
from fitlaws.domains.cluster.arithmetic import misfit, show_resources, why_it_fits
from fitlaws.domains.cluster.cases import HasResource
from fitlaws.domains.cluster.choices import KINDS, ZERO_REQUEST
from fitlaws.domains.cluster.validate import outside
from fitlaws_models.resources import Amount, Resources


def _detail(case: HasResource, answer: bool) -> str:
    return f"answered {show(answer)} for {show_resources(case.want)} out of {show_resources(case.available)}"


def _expect(dialect: Dialect, expected: bool, symptom: str, cases: list[HasResource]) -> Expectation:
    if dialect[KINDS]:
        cases = [it for it in cases if not outside(it, dialect)]
    return Expectation(cases, expected, symptom, _detail)


def _more(resources: Resources, largest: int) -> Resources:
    more: dict[str, Amount] = {}
    for kind, amount in resources.items():
        if isinstance(amount, (list, tuple)):
            more[kind] = amount if "spare" in amount else [*amount, "spare"]
        else:
            more[kind] = amount + 1 if amount < largest - 1 else largest
    return more


def _less(resources: Resources) -> Resources:
    """Never down to nothing, so that a fault about zero is not laid at the door of a case without one."""
    less: dict[str, Amount] = {}
    for kind, amount in resources.items():
        if isinstance(amount, (list, tuple)):
            less[kind] = amount[1:] or amount
        else:
            less[kind] = amount - 1 if amount > 1 else amount
    return less


def _backwards(resources: Resources) -> Resources:
    backwards: dict[str, Amount] = {}
    for kind in reversed([*resources]):
        amount = resources[kind]
        backwards[kind] = amount[::-1] if isinstance(amount, (list, tuple)) else amount
    return backwards


def _renamed(resources: Resources, kinds: dict[str, str], ids: dict[str, str]) -> Resources:
    renamed = {}
    for kind, amount in resources.items():
        if isinstance(amount, (list, tuple)):
            amount = [ids.get(each) or ids.setdefault(each, f"dev{len(ids)}x") for each in amount]
        renamed[kinds.get(kind) or kinds.setdefault(kind, f"kind{len(kinds)}x")] = amount
    return renamed


no_crash("has_resource", "Asking for a kind that is absent raises no KeyError.")


@law("has_resource.agrees", "gpu=1 is in gpu=5; gpu=6 is not.")
def agrees(exchange: Exchange[HasResource, bool]) -> LawResult:
    """The answer is true exactly when every wanted number is covered and every wanted id is there."""
    want, available = exchange.case.want, exchange.case.available
    reason = misfit([want], available, exchange.dialect)
    if exchange.answer and reason:
        return Violation(f"accepts-{reason[0]}", f"answered true, but {reason[1]}", expected=False)
    if not exchange.answer and not reason:
        fits = why_it_fits(want, [], available, exchange.dialect)
        return Violation("rejects-what-fits", f"answered false, but {fits}", expected=True)
    return None


@law("has_resource.equality-fits", "gpu=5 is in gpu=5.")
def equality_fits(exchange: Exchange[HasResource, bool]) -> Expectation:
    """Resources cover themselves."""
    want = exchange.case.want
    return _expect(exchange.dialect, True, "rejects-equal", [HasResource(want, want)])


@law("has_resource.monotone", "If gpu=5 is in gpu=5, so is gpu=4.")
def monotone(exchange: Exchange[HasResource, bool]) -> Expectation:
    """What fits still fits with more available or less wanted, and the other way round."""
    asked = want, available = exchange.case.want, exchange.case.available
    largest = exchange.dialect[MAX_AMOUNT]
    if exchange.answer:
        variants = [(want, _more(available, largest)), (_less(want), available)]
    else:
        variants = [(want, _less(available)), (_more(want, largest), available)]
        if exchange.dialect[ZERO_REQUEST] == "listed":
            variants.pop()  # More than zero of an unlisted kind may fit where zero did not.
    cases = [HasResource(it[0], it[1]) for it in variants if it != asked]
    return _expect(exchange.dialect, exchange.answer, "flips", cases)


@law("has_resource.ignores-order", "gpu=[A] is in gpu=[A,B] and in gpu=[B,A].")
def ignores_order(exchange: Exchange[HasResource, bool]) -> LawResult | Expectation:
    """The order of kinds and of ids does not matter."""
    want, available = exchange.case.want, exchange.case.available
    variant = _backwards(want), _backwards(available)
    if len(want) < 2 and len(available) < 2 and variant == (want, available):
        return UNTESTED
    return _expect(
        exchange.dialect, exchange.answer, "depends-on-order", [HasResource(variant[0], variant[1])]
    )


@law("has_resource.ignores-names", "GPU-1 is no more in [GPU-10] than A is in [B].")
def ignores_names(exchange: Exchange[HasResource, bool]) -> Expectation:
    """Renaming kinds and ids, the same way on both sides, does not change the answer."""
    kinds = {kind: kind for kind in exchange.dialect[KINDS]}
    ids: dict[str, str] = {}
    want, available = exchange.case.want, exchange.case.available
    variant = HasResource(_renamed(want, kinds, ids), _renamed(available, kinds, ids))
    return _expect(exchange.dialect, exchange.answer, "depends-on-names", [variant])


@law("has_resource.ignores-other-kinds", "gpu=1 is in gpu=1, with or without vram=400 beside it.")
def ignores_other_kinds(exchange: Exchange[HasResource, bool]) -> LawResult | Expectation:
    """A kind that is not wanted does not change the answer."""
    want, available = exchange.case.want, exchange.case.available
    variant = {kind: amount for kind, amount in available.items() if kind in want}
    if len(variant) == len(available):
        if "other" in want:
            return UNTESTED
        spare = [(name, it) for name, it in exchange.dialect[KINDS].items() if name not in want]
        variant = {name: ["A"] if it.named else it.min or 1 for name, it in spare} or {"other": 1}
        variant |= available
    return _expect(exchange.dialect, exchange.answer, "depends-on-other-kinds", [HasResource(want, variant)])

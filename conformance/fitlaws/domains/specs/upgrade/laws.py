"""Laws of an upgrade: what one version stored, a later one loads with the same meaning."""

from __future__ import annotations

from collections.abc import Iterator

from fitlaws.core.exchange import Exchange
from fitlaws.core.law import UNTESTED, LawResult, Violation
from fitlaws.core.registry import law, no_crash
from fitlaws.core.wire import show
from fitlaws.domains.specs.cases import Upgrade, Upgraded
from fitlaws.domains.specs.neutral import Written, section
from fitlaws.domains.specs.spec.laws import exception_name


def _error(exchange: Exchange[Upgrade, Upgraded], sort: str) -> tuple[str, str] | None:
    """The step that ended in this sort of error, and its message."""
    for step, outcome in exchange.answer.outcomes.items():
        if "error" in outcome and outcome["error"]["type"] == sort:
            return step, " ".join(outcome["error"]["message"].split())
    return None


def never_crashes(exchange: Exchange[Upgrade, Upgraded]) -> LawResult:
    """A spec that one version stored never crashes a later one."""
    if crash := _error(exchange, "crash"):
        step, message = crash
        return Violation(f"{exception_name(message)} in {step}", f"{step} crashed: {message}", "no crash")
    return None


def _limits(demand: Written) -> Iterator[tuple[tuple[str, str], object]]:
    """What a demand rules out, in one spelling. The two versions need not have the same kinds or dialect."""
    for kind, need in section(demand, "resources").items():
        bounds = need if isinstance(need, dict) else {"min": need}
        if bounds.get("min") or bounds.get("max") is not None:
            yield ("amount", kind), {"min": bounds.get("min") or 0, "max": bounds.get("max")}
    for name, condition in section(demand, "attributes").items():
        lists = {"in": [condition]} if isinstance(condition, str) else condition or {}
        for form, values in lists.items():
            if values or form == "in":
                yield ("attribute", name), {form: sorted(set(values))}


no_crash("upgrade", "A field that the old version did not store is not read as a number.", never_crashes)


@law("upgrade.still-loads", "A stored service still loads after its unset GPU field gets a new default.")
def still_loads(exchange: Exchange[Upgrade, Upgraded]) -> LawResult:
    """A spec that one version stored, and could load, loads in a later one."""
    if refusal := _error(exchange, "refused"):
        step, message = refusal
        return Violation("refused", f"{step} refused it: {message}", "loaded")
    return UNTESTED if "error" in exchange.answer.outcomes["load"] else None


@law(
    "upgrade.keeps-meaning",
    "A spec stored when the default was 1 CPU does not ask for 2 once the default is 2.",
)
def keeps_meaning(exchange: Exchange[Upgrade, Upgraded]) -> LawResult:
    """A stored spec demands the same after an upgrade as before."""
    meant = exchange.answer.record.meant
    found = exchange.answer.outcomes.get("demand", {}).get("result")
    if meant is None or found is None:
        return UNTESTED
    if len(meant) != len(found):
        return Violation("groups", f"it made {len(meant)} demands, and now makes {len(found)}", meant)
    for before, after in zip(meant, found, strict=True):
        old, new = dict(_limits(before)), dict(_limits(after))
        for word, name in {**old, **new}:
            was, now = old.get((word, name), "anything"), new.get((word, name), "anything")
            if was != now:
                return Violation(word, f"{name} was {show(was)}, and is now {show(now)}", meant)
    return None

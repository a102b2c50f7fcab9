"""Laws of a spec's way through a system: parsed, normalised, stored, loaded and put to use."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from functools import cached_property
from itertools import takewhile
from operator import eq
from typing import Any, NamedTuple

from attrs import evolve

from fitlaws.core.dialect import Dialect
from fitlaws.core.operation import UNTESTED, Exchange, Failure, FollowUp, Law, LawResult, Violation, no_crash
from fitlaws.core.wire import Case, show
from fitlaws.domains.specs.dialect import SpecDialect, spec_dialect
from fitlaws.domains.specs.meaning import (
    MEANINGLESS,
    Meaning,
    described,
    features,
    meanings,
    reported,
    show_values,
)
from fitlaws.domains.specs.neutral import Written, demanding, section
from fitlaws.domains.specs.spellings import spellings


class Step(NamedTuple):
    position: int
    name: str
    result: Any
    error: Failure | None


class SpecRun:
    """The steps that a system took with a spec. Only the last can have failed."""

    def __init__(self, case: Case, answer: Any, dialect: Dialect) -> None:
        self.dialect = spec_dialect(dialect)
        self.steps = [
            Step(position, name, outcome.get("result"), _failure(outcome))
            for position, (name, outcome) in enumerate(zip(case["steps"], answer, strict=False))
        ]
        self.last = self.steps[-1]
        self._spec = case["spec"]
        gate = "normalise" if "normalise" in self.dialect.steps else "parse"
        self.accepted_at = next((step.position for step in self.passed(gate)), None)
        """The step after which the spec counts as accepted, if it got that far."""

    def passed(self, *names: str) -> list[Step]:
        return [step for step in self.steps if step.name in names and not step.error]

    def ended_in(self, sort: str) -> Failure | None:
        return self.last.error if self.last.error and self.last.error.type == sort else None

    def view_before(self, step: Step) -> Any:
        views = self.passed("parse", "normalise", "load")
        return [each for each in views if each.position < step.position][-1].result

    @cached_property
    def features(self) -> Counter[str]:
        return features(self._spec, self.dialect)

    @property
    def turned_away(self) -> Failure | None:
        """The refusal, if the spec was refused when it may be."""
        at_the_gate = self.accepted_at is None and self.last.name in ("parse", "normalise")
        return self.ended_in("refused") if at_the_gate else None


def _failure(outcome: dict[str, Any]) -> Failure | None:
    error = outcome.get("error")
    return Failure(error["type"], " ".join(error["message"].split())) if error else None


def _ask(exchange: Exchange, spec: Written, *steps: str) -> Generator[Case, Any, SpecRun | None]:
    """Submit a spec afresh, and take those of the further steps that the system has."""
    wanted = [step for step in ("parse", "normalise", *steps) if step in exchange.facts.dialect.steps]
    case = {"op": "spec", "spec": spec, "steps": wanted}
    answer = yield case
    return None if isinstance(answer, Failure) else SpecRun(case, answer, exchange.dialect)


def _needs(step: str) -> Callable[[Dialect], str | None]:
    return lambda dialect: None if step in spec_dialect(dialect).steps else f"the system has no {step} step"


def exception_name(message: str) -> str:
    found = re.match(r"[A-Za-z_][\w.]*(?=:)", message)
    return found[0] if found else "a crash"


def _crash(step: Step, crash: Failure) -> Violation:
    symptom = f"{exception_name(crash.message)} in {step.name}"
    return Violation(symptom, f"{step.name} crashed: {crash.message}", "no crash", step.position)


def parses_or_refuses(exchange: Exchange) -> LawResult:
    run: SpecRun = exchange.facts
    crash = run.ended_in("crash")
    return _crash(run.last, crash) if crash and run.last.name == "parse" else None


def no_late_crash(exchange: Exchange) -> LawResult:
    run: SpecRun = exchange.facts
    if len(run.steps) == 1:
        return UNTESTED
    crash = run.ended_in("crash")
    return _crash(run.last, crash) if crash else None


def accepts_valid(exchange: Exchange) -> LawResult:
    run: SpecRun = exchange.facts
    if not run.features.keys() <= run.dialect.accepts:
        return UNTESTED
    if refusal := run.turned_away:
        detail = f"{run.last.name} refused a valid spec: {refusal.message}"
        return Violation("refused", detail, "accepted", run.last.position)
    return None


def refuses_invalid(exchange: Exchange) -> LawResult:
    run: SpecRun = exchange.facts
    invalid = run.dialect.refuses & run.features.keys()
    if not invalid:
        return UNTESTED
    if run.accepted_at is None:
        return None if run.turned_away else UNTESTED
    detail = f"accepted, although the system says that it refuses {min(invalid)}"
    return Violation(min(invalid), detail, "refused", run.accepted_at)


def stays_valid(exchange: Exchange) -> LawResult:
    run: SpecRun = exchange.facts
    last = run.last
    if run.accepted_at in (None, last.position):
        return UNTESTED
    if (refusal := run.ended_in("refused")) and last.name != "load":
        detail = f"accepted, and then refused by {last.name}: {refusal.message}"
        return Violation("refused", detail, "still valid", last.position)
    return None


def normalising_is_idempotent(exchange: Exchange) -> LawResult:
    run: SpecRun = exchange.facts
    repeats = run.passed("normalise")[1:]
    for step in repeats:
        if (before := run.view_before(step)) != step.result:
            detail = f"normalising again {_change(before, step.result)}"
            return Violation("changed", detail, before, step.position)
    return None if repeats else UNTESTED


def round_trip(exchange: Exchange) -> LawResult | FollowUp:
    run: SpecRun = exchange.facts
    for step in run.passed("load"):
        if (before := run.view_before(step)) != step.result:
            return Violation(
                "changed", f"dump and load {_change(before, step.result)}", before, step.position
            )
    refusal = run.ended_in("refused")
    if not refusal or run.last.name != "load":
        return None if run.passed("load") else UNTESTED
    return _unloadable(exchange, refusal)


def _unloadable(exchange: Exchange, refusal: Failure) -> FollowUp:
    """A spec that is invalid by now is not storage's fault, and one that never gets in is never stored."""
    run: SpecRun = exchange.facts
    checks = ["validate"] if run.accepted_at is not None else []
    again = yield from _ask(exchange, exchange.case["spec"], *checks)
    if again is None or again.last.error:
        return UNTESTED
    return Violation("refused", f"its own dump does not load: {refusal.message}", "loaded", run.last.position)


def _change(before: Any, after: Any) -> str:
    """The place where two views part."""
    old, new = (view if isinstance(view, str) else show(view) for view in (before, after))
    same = sum(1 for _ in takewhile(bool, map(eq, old, new)))
    start = max(same - 30, 0)
    lead = "…" if start else ""
    return f"turned {lead}{old[start : start + 70]} into {lead}{new[start : start + 70]}"


def differences(meant: list[Meaning], found: list[Meaning]) -> Iterator[tuple[str, int, str, str]]:
    """Each as a word, the group's index, the kind or attribute, and a sentence."""
    if len(meant) != len(found):
        yield "groups", 0, "groups", f"there are {len(found)} demands, not {len(meant)}"
        return
    for index, (due, seen) in enumerate(zip(meant, found, strict=True)):
        where = f"group {index + 1}'s " if len(meant) > 1 else ""
        for name, bounds in due.bounds.items():
            if bounds is not None and seen.bounds[name] != bounds:
                yield (
                    "amount",
                    index,
                    name,
                    f"{where}{name} is {seen.bounds[name] or 'nonsense'}, not {bounds}",
                )
        for name, allowed in due.allowed.items():
            if seen.allowed[name] != allowed:
                sentence = f"{where}{name} is {show_values(seen.allowed[name])}, not {show_values(allowed)}"
                yield "attribute", index, name, sentence


def demands(step: Step, dialect: SpecDialect) -> list[Meaning]:
    return [reported(demand, dialect) for demand in step.result]


def demand_is_as_written(exchange: Exchange) -> LawResult:
    run: SpecRun = exchange.facts
    spec, dialect = exchange.case["spec"], run.dialect
    steps = run.passed("demand")
    if not steps:
        return UNTESTED
    meant = meanings(spec, dialect)
    for step in steps:
        for word, index, name, sentence in differences(meant, demands(step, dialect)):
            unstated = section(demanding(spec)[index], "attributes").get(name) is None
            if not (word == "attribute" and unstated and dialect.attributes[name].inferred):
                return Violation(word, f"in the demand, {sentence}", "the demand as written", step.position)
    return None


def _accepted_alike(spec: Written, spelling: Written, own: Counter[str], dialect: SpecDialect) -> bool:
    """A system may refuse a null or a zero as such, even where it would mean nothing new.

    It may also take one for a kind alone, and refuse it once the spec describes that kind.
    """
    theirs = features(spelling, dialect)
    if not ((own - theirs) + (theirs - own)).keys() <= dialect.accepts:
        return False
    return own.keys() <= dialect.accepts or described(spec, dialect) == described(spelling, dialect)


def spellings_agree(exchange: Exchange) -> FollowUp:
    run: SpecRun = exchange.facts
    spec, dialect = exchange.case["spec"], run.dialect
    own = run.features
    demand = next(iter(run.passed("demand")), None)
    # What changes on the way through storage is not down to the spelling.
    if run.passed("load") or MEANINGLESS & own.keys():
        return UNTESTED
    if run.accepted_at is None and not run.turned_away:
        return UNTESTED
    outcome: LawResult = UNTESTED
    for word, spelling in spellings(spec, dialect):
        same_fate = _accepted_alike(spec, spelling, own, dialect)
        if not (demand or same_fate) or (other := (yield from _ask(exchange, spelling, "demand"))) is None:
            continue
        outcome = None
        if same_fate and (refusal := run.turned_away) and other.accepted_at is not None:
            detail = f"refused ({refusal.message}), but {show(spelling)} is accepted"
            return Violation(word, detail, "accepted", run.last.position)
        if same_fate and (refusal := other.turned_away) and run.accepted_at is not None:
            detail = f"accepted, but {show(spelling)} is refused: {refusal.message}"
            return Violation(word, detail, "both accepted", run.accepted_at)
        if demand and other.passed("demand"):
            for *_, sentence in differences(demands(demand, dialect), demands(other.last, dialect)):
                detail = f"written as {show(spelling)}, {sentence}"
                return Violation(word, detail, "the same demand", demand.position)
    return outcome


LAWS = (
    evolve(
        no_crash("spec", 'memory "nan" is refused or accepted, and raises nothing.'), check=parses_or_refuses
    ),
    Law(
        "spec.no-late-crash",
        "A spec that was parsed never crashes a later step, diagnostic paths included.",
        "With gpu null accepted, explaining why the task waits must not compare null with 0.",
        no_late_crash,
    ),
    Law(
        "spec.accepts-valid",
        "A spec is accepted if it has no features but those that the system says it accepts.",
        "cpu 1 is never refused.",
        accepts_valid,
    ),
    Law(
        "spec.refuses-invalid",
        "A spec is refused if it has a feature that the system says it refuses.",
        "A system that refuses negative amounts refuses them inside a group too.",
        refuses_invalid,
        lambda dialect: None if spec_dialect(dialect).refuses else "the dialect lists nothing as refused",
    ),
    Law(
        "spec.stays-valid",
        "Normalising keeps a valid spec valid: once it is accepted, no later step refuses it.",
        "After the server fills in a GPU vendor, the spec still passes validation.",
        stays_valid,
    ),
    Law(
        "spec.normalise-is-idempotent",
        "Normalising a normalised spec changes nothing.",
        "A default is not added to itself on a second submission.",
        normalising_is_idempotent,
        _needs("normalise"),
    ),
    Law(
        "spec.round-trip",
        "Dump and then load gives the same spec, before and after normalising.",
        "cpu 0 does not come back unset.",
        round_trip,
        _needs("dump"),
    ),
    Law(
        "spec.demand-is-as-written",
        "A spec demands what it says, and the declared default where it says nothing.",
        "cpu 0 demands no CPU, although cpu left out demands 1.",
        demand_is_as_written,
        _needs("demand"),
    ),
    Law(
        "spec.spellings-agree",
        "Specs that mean the same are accepted alike and demand the same, inferred attributes included.",
        "1GB and 1024MB; a default left out and written out; up to 4, and 0 to 4.",
        spellings_agree,
    ),
)

"""Laws of a spec's way through a system: parsed, normalised, stored, loaded and put to use."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from functools import cached_property
from itertools import takewhile
from operator import eq
from typing import Any, NamedTuple

from fitlaws.core.dialect import Dialect
from fitlaws.core.exchange import Exchange
from fitlaws.core.law import UNTESTED, Failure, FollowUp, LawResult, Violation
from fitlaws.core.operation import Case
from fitlaws.core.registry import law, no_crash
from fitlaws.core.wire import show
from fitlaws.domains.specs.cases import SpecSteps, StepOutcome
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
from fitlaws.domains.specs.neutral import Step, Written, demanding, section
from fitlaws.domains.specs.spellings import spellings


class Taken(NamedTuple):
    position: int
    name: str
    result: Any
    error: Failure | None


class SpecRun(Exchange[SpecSteps, list[StepOutcome]]):
    """The steps that a system took with a spec. Only the last can have failed."""

    def __init__(self, case: SpecSteps, answer: list[StepOutcome], dialect: Dialect) -> None:
        super().__init__(case, answer, dialect)
        self.chosen = spec_dialect(dialect)
        self.steps = [
            Taken(position, name, outcome.get("result"), _failure(outcome))
            for position, (name, outcome) in enumerate(zip(case.steps, answer, strict=False))
        ]
        self.last = self.steps[-1]
        self.spec = case.spec or {}
        gate = "normalise" if "normalise" in self.chosen.steps else "parse"
        self.accepted_at = next((step.position for step in self.passed(gate)), None)
        """The step after which the spec counts as accepted, if it got that far."""

    def passed(self, *names: str) -> list[Taken]:
        return [step for step in self.steps if step.name in names and not step.error]

    def ended_in(self, sort: str) -> Failure | None:
        return self.last.error if self.last.error and self.last.error.type == sort else None

    def view_before(self, step: Taken) -> object:
        views = self.passed("parse", "normalise", "load")
        return [each for each in views if each.position < step.position][-1].result

    @cached_property
    def features(self) -> Counter[str]:
        return features(self.spec, self.chosen)

    @property
    def turned_away(self) -> Failure | None:
        """The refusal, if the spec was refused when it may be."""
        at_the_gate = self.accepted_at is None and self.last.name in ("parse", "normalise")
        return self.ended_in("refused") if at_the_gate else None


def _failure(outcome: StepOutcome) -> Failure | None:
    error = outcome.get("error")
    return Failure(error["type"], " ".join(error["message"].split())) if error else None


def _ask(
    run: SpecRun, spec: Written, *steps: Step
) -> Generator[Case, list[StepOutcome] | Failure, SpecRun | None]:
    """Submit a spec afresh, and take those of the further steps that the system has."""
    every: list[Step] = ["parse", "normalise", *steps]
    wanted = [step for step in every if step in run.chosen.steps]
    case = SpecSteps(spec=spec, steps=wanted)
    answer = yield case
    return None if isinstance(answer, Failure) else SpecRun(case, answer, run.dialect)


def _needs(step: str) -> Callable[[Dialect], str | None]:
    return lambda dialect: None if step in spec_dialect(dialect).steps else f"the system has no {step} step"


def exception_name(message: str) -> str:
    found = re.match(r"[A-Za-z_][\w.]*(?=:)", message)
    return found[0] if found else "a crash"


def _crash(step: Taken, crash: Failure) -> Violation:
    symptom = f"{exception_name(crash.message)} in {step.name}"
    return Violation(symptom, f"{step.name} crashed: {crash.message}", "no crash", step.position)


def parses_or_refuses(run: SpecRun) -> LawResult:
    crash = run.ended_in("crash")
    return _crash(run.last, crash) if crash and run.last.name == "parse" else None


def _unloadable(run: SpecRun, refusal: Failure) -> FollowUp:
    """A spec that is invalid by now is not storage's fault, and one that never gets in is never stored."""
    checks: list[Step] = ["validate"] if run.accepted_at is not None else []
    again = yield from _ask(run, run.spec, *checks)
    if again is None or again.last.error:
        return UNTESTED
    return Violation("refused", f"its own dump does not load: {refusal.message}", "loaded", run.last.position)


def _change(before: object, after: object) -> str:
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


def demands(step: Taken, dialect: SpecDialect) -> list[Meaning]:
    return [reported(demand, dialect) for demand in step.result]


def _accepted_alike(spec: Written, spelling: Written, own: Counter[str], dialect: SpecDialect) -> bool:
    """A system may refuse a null or a zero as such, even where it would mean nothing new.

    It may also take one for a kind alone, and refuse it once the spec describes that kind.
    """
    theirs = features(spelling, dialect)
    if not ((own - theirs) + (theirs - own)).keys() <= set(dialect.accepts):
        return False
    return own.keys() <= set(dialect.accepts) or described(spec, dialect) == described(spelling, dialect)


no_crash("spec", 'memory "nan" is refused or accepted, and raises nothing.', parses_or_refuses)


@law(
    "spec.no-late-crash",
    "With gpu null accepted, explaining why the task waits must not compare null with 0.",
)
def no_late_crash(run: SpecRun) -> LawResult:
    """A spec that was parsed never crashes a later step, diagnostic paths included."""
    if len(run.steps) == 1:
        return UNTESTED
    crash = run.ended_in("crash")
    return _crash(run.last, crash) if crash else None


@law("spec.accepts-valid", "cpu 1 is never refused.")
def accepts_valid(run: SpecRun) -> LawResult:
    """A spec is accepted if it has no features but those that the system says it accepts."""
    if not run.features.keys() <= set(run.chosen.accepts):
        return UNTESTED
    if refusal := run.turned_away:
        detail = f"{run.last.name} refused a valid spec: {refusal.message}"
        return Violation("refused", detail, "accepted", run.last.position)
    return None


@law(
    "spec.refuses-invalid",
    "A system that refuses negative amounts refuses them inside a group too.",
    lambda dialect: None if spec_dialect(dialect).refuses else "the dialect lists nothing as refused",
)
def refuses_invalid(run: SpecRun) -> LawResult:
    """A spec is refused if it has a feature that the system says it refuses."""
    invalid = run.features.keys() & run.chosen.refuses
    if not invalid:
        return UNTESTED
    if run.accepted_at is None:
        return None if run.turned_away else UNTESTED
    detail = f"accepted, although the system says that it refuses {min(invalid)}"
    return Violation(min(invalid), detail, "refused", run.accepted_at)


@law("spec.stays-valid", "After the server fills in a GPU vendor, the spec still passes validation.")
def stays_valid(run: SpecRun) -> LawResult:
    """Normalising keeps a valid spec valid: once it is accepted, no later step refuses it."""
    last = run.last
    if run.accepted_at in (None, last.position):
        return UNTESTED
    if (refusal := run.ended_in("refused")) and last.name != "load":
        detail = f"accepted, and then refused by {last.name}: {refusal.message}"
        return Violation("refused", detail, "still valid", last.position)
    return None


@law(
    "spec.normalise-is-idempotent",
    "A default is not added to itself on a second submission.",
    _needs("normalise"),
)
def normalising_is_idempotent(run: SpecRun) -> LawResult:
    """Normalising a normalised spec changes nothing."""
    repeats = run.passed("normalise")[1:]
    for step in repeats:
        if (before := run.view_before(step)) != step.result:
            detail = f"normalising again {_change(before, step.result)}"
            return Violation("changed", detail, before, step.position)
    return None if repeats else UNTESTED


@law("spec.round-trip", "cpu 0 does not come back unset.", _needs("dump"))
def round_trip(run: SpecRun) -> LawResult | FollowUp:
    """Dump and then load gives the same spec, before and after normalising."""
    for step in run.passed("load"):
        if (before := run.view_before(step)) != step.result:
            return Violation(
                "changed", f"dump and load {_change(before, step.result)}", before, step.position
            )
    refusal = run.ended_in("refused")
    if not refusal or run.last.name != "load":
        return None if run.passed("load") else UNTESTED
    return _unloadable(run, refusal)


@law("spec.demand-is-as-written", "cpu 0 demands no CPU, although cpu left out demands 1.", _needs("demand"))
def demand_is_as_written(run: SpecRun) -> LawResult:
    """A spec demands what it says, and the declared default where it says nothing."""
    spec, dialect = run.spec, run.chosen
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


@law("spec.spellings-agree", "1GB and 1024MB; a default left out and written out; up to 4, and 0 to 4.")
def spellings_agree(run: SpecRun) -> FollowUp:
    """Specs that mean the same are accepted alike and demand the same, inferred attributes included."""
    spec, dialect = run.spec, run.chosen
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
        if not (demand or same_fate) or (other := (yield from _ask(run, spelling, "demand"))) is None:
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

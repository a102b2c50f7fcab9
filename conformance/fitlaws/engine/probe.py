"""Runs the probes, and puts what they are sure of into a declaration."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib import import_module
from typing import cast

from attrs import frozen

from fitlaws.adapters.base import Hello
from fitlaws.adapters.lenient import Lenient
from fitlaws.core.dialect import CHOICES
from fitlaws.core.operation import Case
from fitlaws.core.probe import PROBES, Guess, Probe, Survey, Unanswered
from fitlaws.core.registry import read_dialect
from fitlaws.core.wire import Data, plain
from fitlaws.errors import Invalid

REPEATS = 10


@frozen
class Reading:
    """One choice for one operation."""

    probe: Probe
    op: str
    guess: Guess
    asked: list[tuple[Case, object]]
    declared: object

    @property
    def suggested(self) -> object:
        guess, default = self.guess, plain(self.probe.choice.default)
        if guess.status == "sure":
            return guess.value
        if guess.status == "unprobed" or self.probe.stays(self.declared):
            if isinstance(guess.least, list) and isinstance(self.declared, list):
                return list(dict.fromkeys(self.declared + guess.least))
            return self.declared
        return guess.least or default


def probes() -> list[Probe]:
    import_module("fitlaws.domains.cluster.probes")
    return PROBES


def declared_for(hello: Hello, op: str, name: str) -> object:
    layers = [_overrides(hello.declared).get(op, {}), hello.declared]
    return next((it[name] for it in layers if it.get(name) is not None), plain(CHOICES[name].default))


def _overrides(declared: Mapping[str, object]) -> dict[str, Data]:
    overrides = cast("dict[str, Data | None]", declared.get("per_operation") or {})
    return {op: dict(it or {}) for op, it in overrides.items()}


def declaring(declared: Mapping[str, object], name: str, values: Mapping[str, object]) -> Data:
    """The declaration with one choice set anew for some operations, in the fewest words."""
    default, first = plain(CHOICES[name].default), next(iter(values.values()))
    general = first if all(it == first for it in values.values()) else default
    overrides = _overrides(declared)
    for op, value in values.items():
        overrides.setdefault(op, {}).pop(name, None)
        overrides[op] |= {name: value} if value != general else {}
    result = {key: it for key, it in declared.items() if key not in (name, "per_operation")}
    result |= {name: general} if general != default else {}
    return result | (
        {"per_operation": own} if (own := {op: it for op, it in overrides.items() if it}) else {}
    )


def _guess(probe: Probe, survey: Survey) -> Guess:
    """Whole conclusions are compared, since a system is free to place tasks at random."""
    first = None
    for _ in range(REPEATS):
        survey.asked = []
        try:
            guess = probe.ask(survey)
        except Unanswered as error:
            guess = error.guess(probe.off)
        if guess != (first := first or guess):
            return Guess("unknown", None, f"its answers vary: once {first.why}; then {guess.why}")
    return guess


def read(adapter: Lenient) -> Iterator[Reading]:
    for op, declared in adapter.hello.dialects.items():
        survey = Survey(op, declared, adapter.send)
        for probe in (it for it in probes() if op in it.ops):
            guess = survey.found[probe.choice] = _guess(probe, survey)
            yield Reading(probe, op, guess, survey.asked, declared_for(adapter.hello, op, probe.choice.name))


def suggest(hello: Hello, readings: list[Reading]) -> Data:
    """What is not probed stays as declared. A value that would make the whole invalid is left out."""
    names = {it.probe.choice.name: None for it in readings if it.guess.status != "unprobed"}
    dialect = {key: it for key, it in hello.declared.items() if key != "sources"}
    for name in names:
        dialect = declaring(dialect, name, dict.fromkeys(hello.dialects, plain(CHOICES[name].default)))
    for name in [*names] * 2:  # One choice may be valid only beside a later one.
        values = {it.op: it.suggested for it in readings if it.probe.choice.name == name}
        with suppress(Invalid):
            draft = declaring(dialect, name, values)
            dialect = draft if [read_dialect(draft, op) for op in hello.dialects] else dialect
    changed = {it.probe.choice.name for it in readings if it.suggested != it.declared}
    sources = cast("dict[str, str]", hello.declared.get("sources") or {})
    return dialect | (
        {"sources": own} if (own := {k: it for k, it in sources.items() if k not in changed}) else {}
    )

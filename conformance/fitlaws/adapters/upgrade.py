"""Answers `upgrade` cases with `spec` requests: one to the old version to store, one to the new to load."""

from __future__ import annotations

from collections.abc import Sequence
from textwrap import shorten
from typing import Any

from attrs import evolve

from fitlaws.adapters.base import Adapter
from fitlaws.core import codec
from fitlaws.core.law import Failure
from fitlaws.core.operation import Case
from fitlaws.domains.specs.cases import SpecSteps, StepOutcome, Stored, Upgrade, Upgraded
from fitlaws.domains.specs.dialect import spec_dialect
from fitlaws.domains.specs.neutral import Step, Written
from fitlaws.errors import AdapterError, SetupError

STORING: Sequence[Step] = ("parse", "normalise", "dump", "load", "demand", "explain")
LOADING: Sequence[Step] = ("load", "demand", "explain")


def stores_specs(adapter: Adapter) -> bool:
    dialect = adapter.hello.dialects.get("spec")
    return dialect is not None and "dump" in spec_dialect(dialect).steps


def require_storage(adapter: Adapter) -> None:
    if not stores_specs(adapter):
        raise SetupError(
            f"{adapter.hello.name} stores no specs: an upgrade needs the spec operation, with dump and load"
        )


def release_name(adapter: Adapter) -> str:
    return " ".join(filter(None, [adapter.hello.name, adapter.hello.version]))


def store(old: Adapter, specs: Sequence[Written]) -> list[Stored | Failure]:
    """A record of each spec that the version accepts, and can itself load and use once it is stored."""
    records: list[Stored | Failure] = []
    steps = _steps(old, STORING)
    for outcomes in _take(old, [SpecSteps(spec=spec, steps=steps) for spec in specs]):
        if error := next((each["error"] for each in outcomes.values() if "error" in each), None):
            cause = shorten(error["message"], 120, placeholder=" …")
            records.append(Failure("refused", f"{release_name(old)} cannot store it: {cause}"))
        else:
            meant = outcomes.get("demand", {}).get("result")
            records.append(Stored(release_name(old), outcomes["dump"]["result"], meant))
    return records


def _steps(adapter: Adapter, wanted: Sequence[Step]) -> list[Step]:
    return [step for step in wanted if step in spec_dialect(adapter.hello.dialects["spec"]).steps]


def _take(adapter: Adapter, cases: Sequence[SpecSteps]) -> list[dict[str, StepOutcome]]:
    """For each case, the outcome of every step that was taken."""
    answers: list[Any] = adapter.read_answers(cases, adapter.ask(cases), adapter.hello.dialects)
    return [
        dict(zip(case.steps, [{"error": codec.write(it)}] if isinstance(it, Failure) else it, strict=False))
        for case, it in zip(cases, answers, strict=True)
    ]


class Upgrading(Adapter):
    """The `new` adapter with one more operation. With no `old` one, a case must bring its record."""

    def __init__(self, new: Adapter, old: Adapter | None = None) -> None:
        self._new, self._old = new, old
        self.pipelined, self.typed = new.pipelined, new.typed
        self.hello = new.hello
        if stores_specs(new):
            dialect = (old or new).hello.dialects["spec"]
            self.hello = evolve(new.hello, dialects={**new.hello.dialects, "upgrade": dialect})

    def ask(self, cases: Sequence[Case]) -> list[object]:
        upgrades = iter(self._upgrade([case for case in cases if isinstance(case, Upgrade)]))
        others = iter(self._new.ask([case for case in cases if case.op != "upgrade"]))
        return [next(upgrades if case.op == "upgrade" else others) for case in cases]

    def _upgrade(self, cases: Sequence[Upgrade]) -> list[object]:
        if not cases:
            return []
        records, steps = self._records(cases), _steps(self._new, LOADING)
        stored = [(case, it) for case, it in zip(cases, records, strict=True) if isinstance(it, Stored)]
        try:
            taken = iter(_take(self._new, [SpecSteps(stored=it.stored, steps=steps) for _, it in stored]))
        except AdapterError as error:
            text = error.case and error.case.get("stored")
            blamed = (evolve(case, record=it).data for case, it in stored if it.stored == text)
            raise AdapterError(str(error), next(blamed, None)) from None
        return [it if isinstance(it, Failure) else Upgraded(it, next(taken)) for it in records]

    def _records(self, cases: Sequence[Upgrade]) -> list[Stored | Failure]:
        if self._old is None:
            missing = Failure("refused", "the case has no record, and there is no old version to store it")
            return [case.record or missing for case in cases]
        try:
            made = iter(store(self._old, [case.spec for case in cases if not case.record]))
        except AdapterError as error:
            # Its case would be replayed on the new version, which is not the one that broke.
            raise AdapterError(f"the old version, {release_name(self._old)}: {error}") from None
        return [case.record or next(made) for case in cases]

    def replayable(self, case: Case, answer: object) -> Case:
        """With what the old version stored, the new one alone can replay the case."""
        if isinstance(case, Upgrade) and isinstance(answer, Upgraded):
            return Upgrade(case.spec, answer.record)
        return case

    def stderr_tail(self) -> str:
        return self._new.stderr_tail()

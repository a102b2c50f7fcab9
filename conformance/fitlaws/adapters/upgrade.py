"""Answers `upgrade` cases with `spec` requests: one to the old version to store, one to the new to load."""

from __future__ import annotations

from collections.abc import Sequence
from textwrap import shorten
from typing import Any

from attrs import evolve

from fitlaws.adapters.base import Adapter
from fitlaws.core.operation import Failure
from fitlaws.core.wire import Case
from fitlaws.domains.specs.dialect import spec_dialect
from fitlaws.errors import AdapterError, SetupError

STORING = ("parse", "normalise", "dump", "load", "demand", "explain")
LOADING = ("load", "demand", "explain")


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


def store(old: Adapter, specs: Sequence[object]) -> list[dict[str, Any] | Failure]:
    """A record of each spec that the version accepts, and can itself load and use once it is stored."""
    records: list[dict[str, Any] | Failure] = []
    for outcomes in _take(old, STORING, [{"spec": spec} for spec in specs]):
        if error := next((each["error"] for each in outcomes.values() if "error" in each), None):
            cause = shorten(error["message"], 120, placeholder=" …")
            records.append(Failure("refused", f"{release_name(old)} cannot store it: {cause}"))
            continue
        meant = outcomes.get("demand", {}).get("result")
        records.append({"by": release_name(old), "stored": outcomes["dump"]["result"], "meant": meant})
    return records


def _take(adapter: Adapter, steps: Sequence[str], starts: Sequence[Case]) -> list[dict[str, Any]]:
    """For each start, the outcome of every step that was taken."""
    had = [step for step in steps if step in spec_dialect(adapter.hello.dialects["spec"]).steps]
    cases = [{"op": "spec", **start, "steps": had} for start in starts]
    answers: list[Any] = adapter.ask(cases)
    adapter.check_answers(cases, answers, adapter.hello.dialects)
    taken = []
    for answer in answers:
        if isinstance(answer, Failure):
            answer = [{"error": {"type": answer.type, "message": answer.message}}]
        taken.append(dict(zip(had, answer, strict=False)))
    return taken


class Upgrading(Adapter):
    """The `new` adapter with one more operation. With no `old` one, a case must bring its record."""

    def __init__(self, new: Adapter, old: Adapter | None = None) -> None:
        self._new, self._old = new, old
        self.pipelined = new.pipelined
        self.hello = new.hello
        if stores_specs(new):
            dialect = (old or new).hello.dialects["spec"]
            self.hello = evolve(new.hello, dialects={**new.hello.dialects, "upgrade": dialect})

    def ask(self, cases: Sequence[Case]) -> list[object]:
        upgrades = iter(self._upgrade([case for case in cases if case["op"] == "upgrade"]))
        others = iter(self._new.ask([case for case in cases if case["op"] != "upgrade"]))
        return [next(upgrades if case["op"] == "upgrade" else others) for case in cases]

    def _upgrade(self, cases: Sequence[Case]) -> list[object]:
        if not cases:
            return []
        records = self._records(cases)
        stored = [
            {**case, "record": it} for case, it in zip(cases, records, strict=True) if isinstance(it, dict)
        ]
        try:
            taken = iter(_take(self._new, LOADING, [{"stored": case["record"]["stored"]} for case in stored]))
        except AdapterError as error:
            text = error.case and error.case.get("stored")
            blamed = next((case for case in stored if case["record"]["stored"] == text), None)
            raise AdapterError(str(error), blamed) from None
        return [it if isinstance(it, Failure) else {"record": it, "outcomes": next(taken)} for it in records]

    def _records(self, cases: Sequence[Case]) -> list[dict[str, Any] | Failure]:
        if self._old is None:
            missing = Failure("refused", "the case has no record, and there is no old version to store it")
            return [case.get("record", missing) for case in cases]
        try:
            made = iter(store(self._old, [case["spec"] for case in cases if "record" not in case]))
        except AdapterError as error:
            # Its case would be replayed on the new version, which is not the one that broke.
            raise AdapterError(f"the old version, {release_name(self._old)}: {error}") from None
        return [case.get("record") or next(made) for case in cases]

    def replayable(self, case: Case, answer: object) -> Case:
        """With what the old version stored, the new one alone can replay the case."""
        return {**case, "record": answer["record"]} if isinstance(answer, dict) else case

    def stderr_tail(self) -> str:
        return self._new.stderr_tail()

"""A suite as pytest tests.

The laws of one operation share their cases, so the first of its tests to run does the search, and each test
reports its own law. That is the same search as `fitlaws check`, with the same findings for a seed.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import hypothesis
import pytest

from fitlaws._suite import Suite
from fitlaws.core.shape import suggestion
from fitlaws.domains import OPERATIONS
from fitlaws.engine.against import open_other
from fitlaws.engine.check import Check
from fitlaws.errors import FitlawsError, InputError
from fitlaws.formats.baseline import Entry
from fitlaws.formats.cases import SavedCases
from fitlaws.formats.settings import Settings, load_settings
from fitlaws.fuzz.guided import GuidedLaws, under_hypothesis_fuzz
from fitlaws.pytest_plugin import RANDOM_SEED
from fitlaws.reports.record import target_record
from fitlaws.reports.text import error_lines, finding_lines, safe, stale_lines
from fitlaws.reports.types import (
    TargetRecord,
)
from fitlaws.targets._target import Target

_USUAL_EXAMPLES = 100
"""Hypothesis's default `max_examples`, which stands for the default budget."""


def say(text: str) -> None:
    print(safe(text), file=sys.stderr)


class SuiteCollector(pytest.Collector):
    def __init__(self, *, suite: Suite, **options: Any) -> None:
        super().__init__(**options)
        self.suite = suite
        self._check: Check | None = None
        self._error: FitlawsError | None = None
        self._records: dict[str | None, TargetRecord] = {}

    def collect(self) -> Iterator[pytest.Item]:
        try:
            self.settings = self._settings()
            against = self.config.getoption("fitlaws_against") or self.suite.against
            timeout = self.settings.timeout
            self.other = None if against is None else Target(against, apart=True, timeout=timeout)
            self.target = Target(self.suite.target, self.other is not None, timeout)
        except FitlawsError as error:
            raise self.CollectError("\n".join(map(safe, str(error).split("\n")))) from None
        for op in self.suite.operations or ():
            if op not in OPERATIONS:
                raise self.CollectError(f"unknown operation {op!r}; {suggestion(op, OPERATIONS)}")
        if under_hypothesis_fuzz():
            yield from self._given_tests()
            return
        for op, operation in OPERATIONS.items():
            if self.suite.operations is None or op in self.suite.operations:
                yield from (LawItem.from_parent(self, name=law.name, op=op) for law in operation.laws)
        yield BaselineItem.from_parent(self, name="baseline")

    def _given_tests(self) -> Iterator[pytest.Item]:
        try:
            tests = GuidedLaws(self.target, self._baseline(), self.settings.timeout, self.other).tests()
        except FitlawsError as error:
            raise self.CollectError("\n".join(map(safe, str(error).split("\n")))) from None
        for op, test in tests.items():
            if self.suite.operations is None or op in self.suite.operations:
                item = pytest.Function.from_parent(self, name=op, callobj=test)
                item.add_marker("hypothesis")
                yield item

    def _baseline(self) -> list[Entry]:
        wanted = self.suite.baseline is not False and not self.config.getoption("fitlaws_no_baseline")
        return self.target.baseline(self.settings) if wanted else []

    def _settings(self) -> Settings:
        option, baseline = self.config.getoption, self.suite.baseline
        cases = self.suite.cases if option("fitlaws_cases") is None else option("fitlaws_cases")
        if cases is not None and cases < 1:
            raise InputError(f"the number of cases must be 1 or more, not {cases}")
        seed = option("fitlaws_seed")
        if seed is None and (text := option("hypothesis_seed", None)):
            seed = int(text) if text.isdecimal() else int.from_bytes(text.encode())
        folder = self.path if self.path.is_dir() else self.path.parent
        named = None if isinstance(baseline, bool) else folder / baseline
        return load_settings(folder).overridden(
            seed=seed, cases=cases, baseline=named, timeout=self.suite.timeout
        )

    @property
    def seed(self) -> int:
        if self.settings.seed is not None:
            return self.settings.seed
        return 0 if hypothesis.settings().derandomize else self.config.stash[RANDOM_SEED]

    def record(self, op: str | None) -> TargetRecord:
        """The report as it stands once the operation has been searched."""
        if op not in self._records:
            saved = SavedCases()
            try:
                if self._error is None:
                    self._search(op, saved)
            except FitlawsError as error:
                self._error = error
            self._records[op] = target_record(self.target.spec, self._check, saved, self._error)
        return self._records[op]

    def _search(self, op: str | None, saved: SavedCases) -> None:
        if self._check is None:
            entries = self._baseline()
            timeout, stack = self.settings.timeout, ExitStack()
            self.config.add_cleanup(stack.close)
            adapter = stack.enter_context(self.target.open(timeout, say))
            self._check = Check(adapter, self.seed, stack.enter_context(open_other(self.other, timeout, say)))
            self._check.min_judged = self.settings.min_judged
            self._check.require(self.suite.operations or ())
            self._check.load_baseline(entries)
            self._check.require_entries(self.suite.operations or OPERATIONS)
        if op is None:
            return
        profile = hypothesis.settings()
        first, notes = saved.load() if hypothesis.Phase.reuse in profile.phases else ([], [])
        for note in notes:
            self.warn(pytest.PytestWarning(safe(note)))
        count = self.settings.cases or max(
            1, self._check.budget(op) * profile.max_examples // _USUAL_EXAMPLES
        )
        self._check.search(op, count if hypothesis.Phase.generate in profile.phases else 0, first)


class _SuiteItem(pytest.Item):
    def record(self, op: str | None) -> TargetRecord:
        assert isinstance(self.parent, SuiteCollector)
        self.user_properties.append(("fitlaws-seed", self.parent.seed))
        record = self.parent.record(op)
        if record["error"]:
            pytest.fail("\n".join(error_lines(record)), pytrace=False)
        return record

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class LawItem(_SuiteItem):
    def __init__(self, *, op: str, **options: Any) -> None:
        super().__init__(**options)
        self.op = op

    def runtest(self) -> None:
        record = self.record(self.op)
        fixed = [it for it in record["fixed"] if it["law"] == self.name]
        self.user_properties += [("fitlaws-note", safe(f"fixed {it['law']}: {it['detail']}")) for it in fixed]
        law = next(law for law in record["laws"] if law["name"] == self.name)
        if law["status"] == "failed":
            findings = [finding for finding in record["findings"] if self.name in finding["laws"]]
            text = "\n\n".join("\n".join(finding_lines(finding)) for finding in findings)
            pytest.fail(text or "broken, among more faults than a run lists", pytrace=False)
        causes = [it["cause"] for it in record["unjudged"] if it["operation"] == self.op]
        if causes and law["status"] != "not-applicable":
            pytest.fail(safe(f"no verdict on {self.op}: {causes[0]}"), pytrace=False)
        if law["status"] == "known":
            pytest.xfail(safe(f"known: {', '.join(law['findings'])}"))
        if law["status"] == "unchecked" and self.op not in record["operations"]:
            pytest.fail(
                "\n".join(map(safe, [f"nothing was checked: {law['reason']}", *record["notes"]])), False
            )
        if law["status"] != "passed":
            pytest.skip(f"{law['status']}: {law['reason']}")


class BaselineItem(_SuiteItem):
    """Every entry of the baseline still fails."""

    def runtest(self) -> None:
        record = self.record(None)
        if all(law["status"] == "unsupported" for law in record["laws"]):
            pytest.fail("nothing was checked: the adapter has none of the operations", pytrace=False)
        self.user_properties += [("fitlaws-note", safe(note)) for note in record["notes"]]
        if record["stale"]:
            pytest.fail("\n".join(line for it in record["stale"] for line in stale_lines(it)), pytrace=False)

"""A suite as pytest tests.

The laws of one operation share their cases, so the first of its tests to run does the search, and each test
reports its own law. That is the search of `fitlaws check`, with a phase that Hypothesis draws.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import hypothesis
import pytest

from fitlaws._law import DEFINED
from fitlaws._suite import Suite
from fitlaws.adapters.own_laws import load_laws
from fitlaws.core.operation import Case
from fitlaws.core.registry import OPERATIONS
from fitlaws.core.shape import suggestion
from fitlaws.core.wire import digest
from fitlaws.engine.against import open_other
from fitlaws.engine.judge import Judge
from fitlaws.engine.pipeline import Pipeline, PipelineMaker
from fitlaws.errors import AdapterError, FitlawsError, InputError, LawError
from fitlaws.formats.baseline import Entry
from fitlaws.formats.cases import SavedCases
from fitlaws.formats.settings import Settings, load_settings
from fitlaws.fuzz.search import REMEMBERED
from fitlaws.pytest import RANDOM_SEED
from fitlaws.pytest.drawn import DrawnCheck, given_test, growing_cases, patient, under_hypothesis_fuzz
from fitlaws.pytest.helpers import Helpers
from fitlaws.pytest.once import once
from fitlaws.reports.finding import finding_record
from fitlaws.reports.record import save_case, target_record
from fitlaws.reports.text import error_lines, finding_lines, safe, stale_lines
from fitlaws.reports.types import TargetRecord
from fitlaws.runs.check import collecting_rarely
from fitlaws.targets._target import Target

COLLECTED = pytest.StashKey[set[str]]()
"""The laws that users had added when the tests were collected."""
SUITES = pytest.StashKey[list["SuiteCollector"]]()
_USUAL_EXAMPLES = 100
"""Hypothesis's default `max_examples`, which stands for the default budget."""


def say(text: str) -> None:
    print(safe(text), file=sys.stderr)


class SuiteCollector(pytest.Collector):
    def __init__(self, *, suite: Suite, **options: Any) -> None:
        super().__init__(**options)
        self.suite = suite
        self.ops = [op for op in OPERATIONS if suite.operations is None or op in suite.operations]
        self.laws: set[str] = set()
        """Those that have been given a test."""
        self._check: DrawnCheck | None = None
        self._pipeline: PipelineMaker = Pipeline
        self._started = ExitStack()
        self._error: FitlawsError | None = None
        self._records: dict[str | None, TargetRecord] = {}
        self.config.stash.setdefault(SUITES, []).append(self)

    def collect(self) -> Iterator[pytest.Item]:
        try:
            self.settings = self._settings()
            yield from self._tests()
        except FitlawsError as error:
            raise self.CollectError("\n".join(map(safe, str(error).split("\n")))) from None

    def _tests(self) -> Iterator[pytest.Item]:
        for op in self.suite.operations or ():
            if op not in OPERATIONS:
                raise self.CollectError(f"unknown operation {op!r}; {suggestion(op, OPERATIONS)}")
        against = self.config.getoption("fitlaws_against") or self.suite.against
        self.other = (
            None if against is None else Target(against, True, self.settings.timeout, self.settings.folder)
        )
        self.target = Target(
            self.suite.target, self.other is not None, self.settings.timeout, self.settings.folder
        )
        if under_hypothesis_fuzz():
            yield from self._fuzz_tests()
        else:
            yield from [*self.new_tests(), BaselineItem.from_parent(self, name="baseline")]

    def new_tests(self) -> list[pytest.Item]:
        """One for each law of the suite's operations that has none yet."""
        due = [it.name for op in self.ops for it in OPERATIONS[op].laws if it.name not in self.laws]
        self.laws.update(due)
        return [LawItem.from_parent(self, name=name) for name in due]

    def _fuzz_tests(self) -> Iterator[pytest.Item]:
        """One for each operation. This process may never run them, so the adapter is not kept."""
        self._baseline()  # A broken one stops the collection.
        with self.target.open(self.settings.timeout) as adapter:
            judge = Judge(adapter)
        for op in self.ops:
            if not (reason := judge.unsupported(op)):
                test = patient()(given_test(growing_cases(op, judge.dialects[op]), self._judge_one))
                yield pytest.Function.from_parent(self, name=op, callobj=test)
            elif own := [law.name for law in OPERATIONS[op].laws if law.required]:
                raise LawError(own[0], f"cannot run: {reason}")

    def _judge_one(self, case: Case) -> None:
        check = self._check or self._start(remembered=REMEMBERED)
        hypothesis.assume(check.judge.wants(case))
        try:
            (verdict,) = check.judge.judge([case])
            finding = check.identify(verdict) if verdict.broken else None
        except AdapterError as error:
            save_case(SavedCases(), error.case or case.data, [])
            self._stop()
            raise
        if finding and finding.is_new:
            path = save_case(SavedCases(), finding.verdict.case.data, [])
            raise AssertionError("\n".join(finding_lines(finding_record(finding, self.target.spec, path))))
        if verdict.broken and not finding:
            raise AssertionError(f"{verdict.law}: {verdict.violation.detail}")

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
        load_laws(folder)
        named = None if isinstance(baseline, bool) else folder / baseline
        return load_settings(folder).overridden(
            seed=seed,
            cases=cases,
            baseline=named,
            timeout=self.suite.timeout,
            ordinary=option("fitlaws_ordinary") or None,
        )

    @property
    def seed(self) -> int:
        if self.settings.seed is not None:
            return self.settings.seed
        return 0 if hypothesis.settings().derandomize else self.config.stash[RANDOM_SEED]

    def record(self, op: str | None) -> TargetRecord:
        """The report as it stands once the operation has been searched."""
        folder = getattr(self.config, "workerinput", {}).get("fitlaws_folder")
        if folder and not self._records and Path(folder).parent.is_dir():
            self._records = once(Path(folder, digest(ascii(self.nodeid))), self._search_all, self._helping)
        return self._own_record(op)

    def _search_all(self, helpers: Helpers) -> dict[str | None, TargetRecord]:
        """For each selected test, in the order in which one process would come to them."""
        self._pipeline = helpers.pipeline
        try:
            ops = [it.op for it in self.session.items if isinstance(it, _SuiteItem) and it.parent is self]
            return {op: self._own_record(op) for op in ops}
        finally:
            self._stop()

    @contextmanager
    def _helping(self) -> Iterator[Judge]:
        with self.target.open(self.settings.timeout) as adapter, collecting_rarely():
            yield Judge(adapter)

    def _own_record(self, op: str | None) -> TargetRecord:
        if op not in self._records:
            saved = SavedCases()
            try:
                if self._error is None:
                    self._search(op, saved)
            except FitlawsError as error:
                self._error = error
            self._records[op] = target_record(self.target.spec, self._check, saved, self._error, self.ops)
        return self._records[op]

    def _start(self, remembered: int = 20_000) -> DrawnCheck:
        entries, timeout = self._baseline(), self.settings.timeout
        adapter = self._started.enter_context(self.target.open(timeout, say))
        other = self._started.enter_context(open_other(self.other, timeout, say))
        self._check = check = DrawnCheck(adapter, self.seed, other, remembered)
        check.key, check.most, check.min_judged = self.nodeid, self.settings.cases, self.settings.min_judged
        check.pipeline = self._pipeline
        if self.settings.ordinary:
            check.limit_to_ordinary()
        check.require(self.suite.operations or ())
        check.load_baseline(entries)
        check.require_entries(self.ops)
        return check

    def _stop(self) -> None:
        """The check is let go too, or pytest would search its verdicts for garbage many times at its end."""
        self._check = None
        self._started.close()

    @collecting_rarely()
    def _search(self, op: str | None, saved: SavedCases) -> None:
        self.config.add_cleanup(self._started.close)
        check = self._check or self._start()
        for name in DEFINED.keys() - self.config.stash.get(COLLECTED, set()):
            raise LawError(name, "has no test, as it was registered after pytest had collected them")
        if op is None:
            return
        profile = hypothesis.settings()
        first, notes = saved.load() if hypothesis.Phase.reuse in profile.phases else ([], [])
        for note in notes:
            self.warn(pytest.PytestWarning(safe(note)))
        count = self.settings.cases or max(1, check.new_cases(op) * profile.max_examples // _USUAL_EXAMPLES)
        check.search(op, count if hypothesis.Phase.generate in profile.phases else 0, first)
        for triage in check.comparison.triages:
            triage.judge.passes.clear()  # At its end, pytest would search them for garbage five times over.


class NamedItem(pytest.Item):
    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class _SuiteItem(NamedItem):
    @property
    def op(self) -> str | None:
        return None

    def record(self) -> TargetRecord:
        assert isinstance(self.parent, SuiteCollector)
        self.user_properties.append(("fitlaws-seed", self.parent.seed))
        record = self.parent.record(self.op)
        if record["error"]:
            pytest.fail("\n".join(error_lines(record)), pytrace=False)
        return record


class LawItem(_SuiteItem):
    obj = staticmethod(patient()(given_test(hypothesis.strategies.nothing(), id)))
    """Never called. Hypothesis's plugin gathers statistics only from an item with such an `obj`."""

    @property
    def op(self) -> str:
        return self.name.partition(".")[0]

    def runtest(self) -> None:
        record, op = self.record(), self.op
        fixed = [it for it in record["fixed"] if it["law"] == self.name]
        self.user_properties += [("fitlaws-note", safe(f"fixed {it['law']}: {it['detail']}")) for it in fixed]
        law = next(law for law in record["laws"] if law["name"] == self.name)
        if law["status"] == "failed":
            findings = [finding for finding in record["findings"] if self.name in finding["laws"]]
            text = "\n\n".join("\n".join(finding_lines(finding)) for finding in findings)
            pytest.fail(text or "broken, among more faults than a run lists", pytrace=False)
        unjudged = [it for it in record["unjudged"] if it["operation"] == op]
        causes = [it["cause"] for it in unjudged if it.get("law", self.name) == self.name]
        if causes and law["status"] != "not-applicable":
            pytest.fail(safe(f"no verdict on {op}: {causes[0]}"), pytrace=False)
        if law["status"] == "known":
            pytest.xfail(safe(f"known: {', '.join(law['findings'])}"))
        if law["status"] == "unchecked" and op not in record["operations"]:
            pytest.fail(
                "\n".join(map(safe, [f"nothing was checked: {law['reason']}", *record["notes"]])), False
            )
        if law["status"] != "passed":
            pytest.skip(f"{law['status']}: {law['reason']}")


class BaselineItem(_SuiteItem):
    """Every entry of the baseline still fails."""

    def runtest(self) -> None:
        record = self.record()
        if all(law["status"] == "unsupported" for law in record["laws"]):
            pytest.fail("nothing was checked: the adapter has none of the operations", pytrace=False)
        self.user_properties += [("fitlaws-note", safe(note)) for note in record["notes"]]
        if record["stale"]:
            pytest.fail("\n".join(line for it in record["stale"] for line in stale_lines(it)), pytrace=False)

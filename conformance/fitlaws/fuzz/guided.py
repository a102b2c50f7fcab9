"""The laws as `@given` tests, which `hypothesis fuzz` can guide by the coverage of a Python adapter."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cached_property

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fitlaws.core.dialect import Dialect
from fitlaws.core.wire import Case
from fitlaws.domains import OPERATIONS
from fitlaws.engine.against import open_other
from fitlaws.engine.check import Check
from fitlaws.engine.judge import Judge
from fitlaws.errors import AdapterError
from fitlaws.formats.baseline import Entry
from fitlaws.formats.cases import SavedCases
from fitlaws.fuzz.picker import GROWTHS
from fitlaws.fuzz.search import REMEMBERED
from fitlaws.reports.finding import finding_record
from fitlaws.reports.record import save_case
from fitlaws.reports.text import finding_lines
from fitlaws.strategies._source import Draw, HypothesisSource
from fitlaws.targets._target import Target


def under_hypothesis_fuzz() -> bool:
    detection = sys.modules.get("hypothesis.extra.hypofuzz.detection")
    return bool(detection and detection.in_hypofuzz_run())


class _Growing(HypothesisSource):
    def __init__(self, draw: Draw) -> None:
        super().__init__(draw)
        self._growth = self.pick(GROWTHS)

    def size(self, usual: int) -> int:
        return usual * self._growth


@st.composite
def growing_cases(draw: st.DrawFn, op: str, dialect: Dialect) -> Case:
    """Cases as large as those of `fitlaws fuzz`."""
    return OPERATIONS[op].generate(_Growing(draw), dialect)


class GuidedLaws:
    """The process that collects the tests may never run them, so the adapter is started at the first case."""

    def __init__(
        self, target: Target, baseline: Sequence[Entry], timeout: float | None, other: Target | None = None
    ) -> None:
        self._target, self._baseline, self._timeout, self._other = target, baseline, timeout, other
        self._started = ExitStack()

    def tests(self) -> dict[str, Callable[[], None]]:
        """One for each operation that the adapter has."""
        with self._target.open(self._timeout) as adapter:
            judge = Judge(adapter)
        return {op: self._test(op, judge.dialects[op]) for op in OPERATIONS if not judge.unsupported(op)}

    def _test(self, op: str, dialect: Dialect) -> Callable[[], None]:
        @settings(deadline=None, suppress_health_check=list(HealthCheck))
        @given(growing_cases(op, dialect))
        def test_laws(case: Case) -> None:
            self._judge(case)

        return test_laws

    @cached_property
    def _check(self) -> Check:
        adapter = self._started.enter_context(self._target.open(self._timeout))
        other = self._started.enter_context(open_other(self._other, self._timeout))
        check = Check(adapter, against=other, remembered=REMEMBERED)
        check.load_baseline(self._baseline)
        return check

    def _judge(self, case: Case) -> None:
        check = self._check
        try:
            (verdict,) = check.judge.judge([case])
            finding = check.identify(verdict) if verdict.broken else None
        except AdapterError as error:
            save_case(SavedCases(), error.case or case, [])
            self._started.close()
            del self._check
            raise
        if finding and finding.is_new:
            path = save_case(SavedCases(), finding.verdict.case, [])
            raise AssertionError("\n".join(finding_lines(finding_record(finding, self._target.spec, path))))
        if verdict.broken and not finding:
            raise AssertionError(f"{verdict.law}: {verdict.violation.detail}")

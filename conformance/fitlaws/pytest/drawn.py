"""Cases that Hypothesis draws: a phase of each operation's search, and the tests for `hypothesis fuzz`."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from unittest import SkipTest

from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings
from hypothesis import strategies as st
from hypothesis.database import ExampleDatabase
from hypothesis.errors import Unsatisfiable

from fitlaws.core.dialect import Dialect
from fitlaws.core.operation import Case
from fitlaws.core.registry import OPERATIONS
from fitlaws.core.source import Source
from fitlaws.engine.batch import Batch
from fitlaws.engine.check import Check
from fitlaws.errors import FitlawsError
from fitlaws.fuzz.picker import GROWTHS
from fitlaws.strategies._cluster import typed_cases
from fitlaws.strategies._source import Draw, HypothesisSource


def given_test(strategy: st.SearchStrategy[Case], judge: Callable[[Case], object]) -> Callable[[], None]:
    @given(strategy)
    def test_laws(case: Case) -> None:
        judge(case)

    return test_laws


def patient(parent: settings | None = None) -> settings:
    """An adapter has a timeout of its own, and a case may be large."""
    return settings(parent, deadline=None, suppress_health_check=list(HealthCheck))


class _NewFault(Exception):
    """Has Hypothesis save the example. It is for the law's test to report the fault."""


class _Prefixed(ExampleDatabase):
    """Hypothesis keys examples by the test's source, which is the same for every suite and operation."""

    def __init__(self, database: ExampleDatabase, prefix: str) -> None:
        super().__init__()
        self._database, self._prefix = database, f"{prefix}\0".encode(errors="replace")

    def save(self, key: bytes, value: bytes) -> None:
        self._database.save(self._prefix + key, value)

    def fetch(self, key: bytes) -> Iterable[bytes]:
        return self._database.fetch(self._prefix + key)

    def delete(self, key: bytes, value: bytes) -> None:
        self._database.delete(self._prefix + key, value)


class DrawnCheck(Check):
    """Lets Hypothesis draw cases before the seeded ones."""

    key = ""
    """Names the suite in the example database."""
    most: int | None = None
    """A cap on the profile's `max_examples`."""

    def explore(self, op: str, count: int, source: Source) -> None:
        self._draw(op)
        super().explore(op, count, source)

    def _draw(self, op: str) -> None:
        profile, budget = settings(), self._requests(300)
        # Each case is judged once, so that Hypothesis's last replay sees the same, even of a random system.
        fails: dict[bytes, bool] = {}
        errors: list[FitlawsError] = []

        def judge(case: Case) -> None:
            if not self.judge.wants(case):
                return
            if (key := case.text) not in fails and not errors:
                before = self._new_failures()
                try:
                    self.run([Batch([case])], lambda _: budget)
                    fails[key] = self._new_failures() > before
                except FitlawsError as error:
                    errors.append(error)
            if fails.get(key, True):
                raise _NewFault

        chosen = settings(
            max_examples=min(profile.max_examples, self.most or profile.max_examples),
            phases=[it for it in profile.phases if it in (Phase.reuse, Phase.generate)],
            derandomize=False,  # The seed already follows it.
            database=profile.database and _Prefixed(profile.database, f"{self.key}::{op}"),
            verbosity=Verbosity.quiet if profile.verbosity == Verbosity.normal else profile.verbosity,
        )
        test = seed(f"{self.seed}/{op}")(given_test(typed_cases(op, self.judge.dialects[op]), judge))
        with suppress(_NewFault, SkipTest, Unsatisfiable):  # The last two say that no phase had a case.
            patient(chosen)(test)()
        if errors:
            raise errors[0]

    def _new_failures(self) -> int:
        return sum(it.failures for it in self.findings if it.is_new) + self.triage.unsorted.total()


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
    case: Case = OPERATIONS[op].generate(_Growing(draw), dialect)
    return case

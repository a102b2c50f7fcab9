"""An upgrade suite as pytest tests: the same check as `fitlaws upgrade`, with a test for each law."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import pytest

from fitlaws._suite import UpgradeSuite
from fitlaws.core.registry import JUDGED
from fitlaws.errors import FitlawsError
from fitlaws.pytest.items import BaselineItem, LawItem, NamedItem, SuiteCollector, say
from fitlaws.reports.record import target_record
from fitlaws.reports.text import safe
from fitlaws.reports.types import TargetRecord
from fitlaws.runs.upgrade import SIZE, origin, record_corpus, upgrade_on
from fitlaws.targets._target import Target


class UpgradeCollector(SuiteCollector):
    suite: UpgradeSuite

    def _tests(self) -> Iterator[pytest.Item]:
        self.target = Target(self.suite.target, timeout=self.settings.timeout)
        old = origin(self.suite.old, self.settings.timeout)
        self.old = self.path.parent / old if isinstance(old, Path) else old
        if isinstance(self.old, Path) and self.config.getoption("fitlaws_record_corpus"):
            yield RecordItem.from_parent(self, name="record-corpus")
            return
        yield from (LawItem.from_parent(self, name=law.name) for law in JUDGED["upgrade"].laws)
        yield BaselineItem.from_parent(self, name="baseline")

    def record(self, op: str | None) -> TargetRecord:
        if None not in self._records:
            self._records[None] = self._run()
        return self._records[None]

    def _run(self) -> TargetRecord:
        try:
            return upgrade_on(self.old, self.target, self._baseline(), self.settings, self.seed, say)
        except FitlawsError as error:
            return target_record(self.target.spec, None, error=error)


class RecordItem(NamedItem):
    """Adds the new version to the corpus, for the releases after it."""

    def runtest(self) -> None:
        suite = self.parent
        assert isinstance(suite, UpgradeCollector)
        assert isinstance(suite.old, Path)
        try:
            with suite.target.open(suite.settings.timeout, say) as adapter:
                record_corpus(adapter, suite.old, suite.settings.cases or SIZE, suite.settings.seed or 0)
        except FitlawsError as error:
            raise pytest.fail.Exception(safe(str(error)), pytrace=False) from None

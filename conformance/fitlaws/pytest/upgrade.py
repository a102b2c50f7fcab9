"""An upgrade suite as pytest tests: the same check as `fitlaws upgrade`, with a test for each law."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import pytest

from fitlaws._suite import UpgradeSuite
from fitlaws.domains.specs.upgrade.operation import UPGRADE
from fitlaws.errors import FitlawsError
from fitlaws.formats.cases import SavedCases
from fitlaws.pytest.items import BaselineItem, LawItem, NamedItem, SuiteCollector, say
from fitlaws.reports.record import Record
from fitlaws.reports.text import safe
from fitlaws.targets._target import Target
from fitlaws.upgrade.check import open_upgrade, origin, upgrade_record
from fitlaws.upgrade.corpus import SIZE, record_corpus


class UpgradeCollector(SuiteCollector):
    suite: UpgradeSuite

    def _tests(self) -> Iterator[pytest.Item]:
        self.target = Target(self.suite.target, timeout=self.settings.timeout)
        old = origin(self.suite.old, self.settings.timeout)
        self.old = self.path.parent / old if isinstance(old, Path) else old
        if isinstance(self.old, Path) and self.config.getoption("fitlaws_record_corpus"):
            yield RecordItem.from_parent(self, name="record-corpus")
            return
        yield from (LawItem.from_parent(self, name=law.name) for law in UPGRADE.laws)
        yield BaselineItem.from_parent(self, name="baseline")

    def record(self, op: str | None) -> Record:
        if None not in self._records:
            self._records[None] = self._run()
        return self._records[None]

    def _run(self) -> Record:
        run, error = None, None
        try:
            entries = self._baseline()
            with open_upgrade(self.old, self.target, self.seed, self.settings.timeout, say) as run:
                run.min_judged = self.settings.min_judged
                run.load_baseline(entries)
                run.require_entries(["upgrade"])
                run.search("upgrade", self.settings.cases or run.budget("upgrade"))
        except FitlawsError as caught:
            error = caught
        return upgrade_record(self.old, self.target, run, SavedCases(), error)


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

"""Sees to it that every law which a user added has a test, once all modules are collected."""

from __future__ import annotations

from pathlib import Path

import pytest

from fitlaws._law import DEFINED, place_of
from fitlaws.adapters.own_laws import LOADED
from fitlaws.pytest.items import COLLECTED, SUITES, BaselineItem, NamedItem, SuiteCollector


def add_tests(session: pytest.Session, items: list[pytest.Item]) -> None:
    config = session.config
    config.stash[COLLECTED] = set(DEFINED)
    for index, item in reversed(list(enumerate(items))):
        if isinstance(item, BaselineItem) and isinstance(item.parent, SuiteCollector):
            items[index:index] = item.parent.new_tests()
    ops = {op for suite in config.stash.get(SUITES, []) for op in suite.ops}
    for name in DEFINED:
        if name.partition(".")[0] not in ops and not _left_out(name, config):
            items.append(NoSuiteItem.from_parent(session, name=name, nodeid=f"fitlaws::{name}"))


def _left_out(name: str, config: pytest.Config) -> bool:
    """A package's law may be for another sort of system. A project's may be for tests that were not named."""
    file = Path(place_of(DEFINED[name])[0])
    named = any(file.is_relative_to(Path(it.partition("::")[0]).resolve()) for it in config.args)
    elsewhere = config.args_source is config.ArgsSource.ARGS and not named
    return LOADED.get(name) or (elsewhere and (name in LOADED or file.name == "conftest.py"))


class NoSuiteItem(NamedItem):
    def runtest(self) -> None:
        pytest.fail(f"{self.name} never ran: no fitlaws.suite(...) in this run has its operation", False)

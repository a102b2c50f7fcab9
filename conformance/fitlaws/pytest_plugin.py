"""The pytest plugin's hooks. Until a project asks for the suite, they import nothing and change nothing."""

from __future__ import annotations

import os
import shutil
import tempfile
from typing import TYPE_CHECKING

import pytest

from fitlaws._law import DEFINED
from fitlaws._suite import Suite, UpgradeSuite, suite
from fitlaws.adapters.ending import limit_exit
from fitlaws.pytest import RANDOM_SEED

if TYPE_CHECKING:
    from _pytest.terminal import TerminalReporter
    from xdist.workermanage import WorkerController  # type: ignore[import-untyped]

_FOLDER = pytest.StashKey[str]()
"""Where xdist's workers meet to share a search."""


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("fitlaws", "laws for the resource logic of schedulers")
    group.addoption("--fitlaws", action="append", metavar="TARGET", help="Add a test of TARGET for each law.")
    group.addoption("--fitlaws-seed", type=int, metavar="N", help="Repeat a run.")
    group.addoption("--fitlaws-cases", type=int, metavar="N", help="Cases to generate for each operation.")
    group.addoption("--fitlaws-no-baseline", action="store_true", help="Fail on known faults too.")
    group.addoption("--fitlaws-against", metavar="OTHER", help="Fail only on what OTHER does not break.")
    group.addoption("--fitlaws-ordinary", action="store_true", help="Try only ordinary amounts.")
    group.addoption("--fitlaws-record-corpus", action="store_true", help="Add this release to each corpus.")


def pytest_configure(config: pytest.Config) -> None:
    handed = getattr(config, "workerinput", {}).get("fitlaws_seed")
    config.stash[RANDOM_SEED] = int.from_bytes(os.urandom(4)) % 10**6 if handed is None else handed


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: WorkerController) -> None:
    folder = os.path.join(tempfile.gettempdir(), f"fitlaws-{os.urandom(8).hex()}")  # Made if a suite runs.
    node.workerinput["fitlaws_folder"] = node.config.stash.setdefault(_FOLDER, folder)
    node.workerinput["fitlaws_seed"] = node.config.stash[RANDOM_SEED]


def pytest_unconfigure(config: pytest.Config) -> None:
    if _FOLDER in config.stash:
        shutil.rmtree(config.stash[_FOLDER], ignore_errors=True)


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(collector: pytest.Collector, name: str, obj: object) -> pytest.Collector | None:
    if type(obj) is UpgradeSuite:
        from fitlaws.pytest.upgrade import UpgradeCollector

        return UpgradeCollector.from_parent(collector, name=name, suite=obj)
    if type(obj) is not Suite:
        return None
    from fitlaws.pytest.items import SuiteCollector

    return SuiteCollector.from_parent(collector, name=name, suite=obj)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(session: pytest.Session, items: list[pytest.Item]) -> None:
    for target in dict.fromkeys(session.config.getoption("fitlaws") or ()):
        from fitlaws.pytest.items import SuiteCollector

        name = f"fitlaws[{target}]"
        items += session.genitems(
            SuiteCollector.from_parent(session, name=name, nodeid=name, suite=suite(target))
        )
    if DEFINED:
        from fitlaws.pytest.own_laws import add_tests

        add_tests(session, items)


@pytest.hookimpl(trylast=True)
def pytest_sessionfinish(session: pytest.Session) -> None:
    limit_exit(int(session.exitstatus))


def pytest_terminal_summary(terminalreporter: TerminalReporter) -> None:
    reports = (report for group in terminalreporter.stats.values() for report in group)
    properties = [pair for report in reports for pair in getattr(report, "user_properties", ())]
    for note in dict.fromkeys(str(value) for name, value in properties if name == "fitlaws-note"):
        terminalreporter.write_line(f"fitlaws: {note}")
    if seed := next((str(value) for name, value in properties if name == "fitlaws-seed"), None):
        terminalreporter.write_line(f"fitlaws: repeat this run with --fitlaws-seed {seed}")

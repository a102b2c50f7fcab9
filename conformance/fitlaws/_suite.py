"""What a test file declares. The pytest plugin turns it into tests."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import NoReturn


def _without_the_plugin() -> NoReturn:
    __tracebackhide__ = True
    raise RuntimeError(
        "no law was checked, as the fitlaws plugin is not loaded. Drop `-p no:fitlaws`, or, if "
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD is set, run pytest with `-p fitlaws.pytest_plugin`."
    )


class Suite:
    def __init__(
        self,
        target: object,
        operations: Iterable[str] | None,
        baseline: str | os.PathLike[str] | bool,
        cases: int | None,
        timeout: float | None = None,
        against: object = None,
    ) -> None:
        self.target = target
        self.operations = None if operations is None else list(operations)
        self.baseline = baseline
        self.cases = cases
        self.timeout = timeout
        self.against = against
        # Without the plugin, these make pytest collect this as a test function, whatever its name.
        self.__test__ = True
        self.__wrapped__ = _without_the_plugin

    def __call__(self) -> None:
        _without_the_plugin()


class UpgradeSuite(Suite):
    old: object


def suite(
    target: object,
    *,
    operations: Iterable[str] | None = None,
    baseline: str | os.PathLike[str] | bool = True,
    cases: int | None = None,
    timeout: float | None = None,
    against: object = None,
) -> Suite:
    """One pytest test for each law, when assigned to a name in a test module.

        test_laws = fitlaws.suite(MyAdapter)

    `target` is an adapter object or class, or any target that the command line takes. `operations` limits
    the laws. `baseline` is a path from the test file's folder, or False for none; by default it is the
    project's. `cases` is how many to generate for each operation, and `timeout` how many seconds one
    answer may take. `against` is another target: only what `target` breaks and that one does not fails.
    """
    operations = [operations] if isinstance(operations, str) else operations
    return Suite(target, operations, baseline, cases, timeout, against)


def upgrade_suite(
    old: object, new: object, *, baseline: str | os.PathLike[str] | bool = True, cases: int | None = None
) -> Suite:
    """One pytest test for each law of an upgrade: what `old` stored, `new` loads with the same meaning.

        test_upgrade = fitlaws.upgrade_suite("corpus/", MyAdapter)

    `new` is a target, as for `suite`. `old` is a target too, or a corpus: the path of a .json file or of a
    folder of them, from the test file's folder.
    """
    declared = UpgradeSuite(new, (), baseline, cases)
    declared.old = old
    return declared

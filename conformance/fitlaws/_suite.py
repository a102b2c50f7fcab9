"""What a test file declares. The pytest plugin turns it into tests."""

from __future__ import annotations

import os
from collections.abc import Iterable


class Suite:
    def __init__(
        self,
        target: object,
        operations: Iterable[str] | None,
        baseline: str | os.PathLike[str] | bool,
        cases: int | None,
        timeout: float | None = None,
    ) -> None:
        self.target = target
        self.operations = None if operations is None else list(operations)
        self.baseline = baseline
        self.cases = cases
        self.timeout = timeout

    def __call__(self) -> None:
        """Only reached if pytest collects this as an ordinary test, which must not pass for one."""
        raise RuntimeError("the fitlaws plugin is not loaded; run pytest with -p fitlaws.pytest_plugin")


class UpgradeSuite(Suite):
    old: object


def suite(
    target: object,
    *,
    operations: Iterable[str] | None = None,
    baseline: str | os.PathLike[str] | bool = True,
    cases: int | None = None,
    timeout: float | None = None,
) -> Suite:
    """One pytest test for each law, when assigned to a name in a test module.

        test_laws = fitlaws.suite(MyAdapter)

    `target` is an adapter object or class, or any target that the command line takes. `operations` limits
    the laws. `baseline` is a path from the test file's folder, or False for none; by default it is the
    project's. `cases` is how many to generate for each operation, and `timeout` how many seconds one
    answer may take.
    """
    operations = [operations] if isinstance(operations, str) else operations
    return Suite(target, operations, baseline, cases, timeout)


def upgrade_suite(
    old: object, new: object, *, baseline: str | os.PathLike[str] | bool = True, cases: int | None = None
) -> Suite:
    """One pytest test for each law of an upgrade: what `old` stored, `new` loads with the same meaning.

        test_upgrade = fitlaws.upgrade_suite("corpus/", MyAdapter)

    `new` is a target, as for `suite`. `old` is a target too, or a corpus: the path of a .json file or of a
    folder of them, from the test file's folder.
    """
    declared = UpgradeSuite(new, None, baseline, cases)
    declared.old = old
    return declared

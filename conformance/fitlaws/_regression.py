"""The assertion that exported regression tests make."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any


def assert_conforms(case: str | Mapping[str, Any], target: object, *, runs: int = 1, law: str = "") -> None:
    """Fail unless `target` breaks no law on one case, given as JSON text or as plain data.

    `target` is as for `fitlaws.suite`. No baseline excuses anything, and a case that could not be judged
    fails too. Raise `runs` for a fault that shows only now and then. `law` names a law of your own,
    without which the test must not pass.
    """
    __tracebackhide__ = True
    # Imported late, as pytest loads this package in projects that never call it.
    from fitlaws.adapters.own_laws import load_laws
    from fitlaws.core.registry import known_law
    from fitlaws.errors import AdapterError
    from fitlaws.formats.settings import load_settings
    from fitlaws.reports.text import error_lines, finding_lines, safe
    from fitlaws.runs.replay import read_one_case, replay_on
    from fitlaws.targets._target import Target

    if runs < 1:
        raise ValueError("runs must be at least 1")
    load_laws()
    if law:
        known_law(law, "law")
    record = replay_on(Target(target), [read_one_case(case)] * runs, None, load_settings(), baseline=False)
    for finding in record["findings"]:
        raise AssertionError("\n".join(finding_lines(finding)))
    if record["error"]:
        raise AdapterError("\n".join(error_lines(record)))
    for each in record["replays"]:
        if each["status"] != "passed":
            raise AssertionError(safe(f"UNCHECKED {record['target']}: {each['detail']}"))

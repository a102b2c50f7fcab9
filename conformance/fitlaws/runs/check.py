"""The check of one target, from its name to its part of the report."""

from __future__ import annotations

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from fitlaws.core.operation import Case
from fitlaws.core.registry import OPERATIONS
from fitlaws.coverage.inspector import Inspector
from fitlaws.engine.against import open_other
from fitlaws.engine.check import Check
from fitlaws.engine.events import Listener
from fitlaws.engine.update import Update
from fitlaws.errors import AdapterError, SetupError
from fitlaws.formats.baseline import Entry
from fitlaws.formats.cases import SavedCases
from fitlaws.formats.settings import Settings
from fitlaws.reports.coverage import with_coverage
from fitlaws.reports.record import target_record
from fitlaws.reports.types import TargetRecord
from fitlaws.targets._target import Target


def check_on(
    target: Target,
    against: Target | None,
    asked: Sequence[str],
    entries: Sequence[Entry],
    settings: Settings,
    use_saved: bool,
    say: Callable[[str], None],
    listener: Listener,
) -> TargetRecord:
    """`asked` are the operations to check, or none for all that the adapter has."""
    ops, saved = [op for op in OPERATIONS if op in asked or not asked], SavedCases()
    first, notes = saved.load() if use_saved else ([], [])
    check, error, account = None, None, None
    try:
        with (
            target.open(settings.timeout, say, settings.coverage) as adapter,
            open_other(against, settings.timeout, say, settings.coverage) as other,
        ):
            check = Check(adapter, settings.seed or 0, other)
            check.listener = listener
            check.notes += notes
            check.require(asked)
            inspector = Inspector.of(check, other) if settings.coverage else None
            search_all(check, ops, entries, settings, first)
            if inspector:
                account = inspector.conclude(it for it in check.findings if it.op in ops or it.failures)
                inspector.group()
    except (AdapterError, SetupError) as caught:
        error = caught
    record = target_record(target.spec, check, saved, error, ops)
    return with_coverage(record, account) if settings.coverage else record


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """Thousands of verdicts are kept, and they form no cycles, so frequent collections would find nothing."""
    before = gc.get_threshold()
    gc.set_threshold(50_000, 50, 50)
    try:
        yield
    finally:
        gc.set_threshold(*before)


@collecting_rarely()
def search_all(
    check: Check, ops: Sequence[str], entries: Sequence[Entry], settings: Settings, saved: Sequence[Case] = ()
) -> None:
    """Search each operation, and then rewrite the baseline if the settings ask for that."""
    check.min_judged = settings.min_judged
    if settings.ordinary and not settings.updating:
        check.limit_to_ordinary()
    check.load_baseline(entries)
    if settings.updating:
        update = Update(check, settings.baseline)
        for op in ops:
            update.search(op, settings.cases, saved)
        update.write()
    else:
        for op in ops:
            check.search(op, settings.cases or check.new_cases(op), saved)
        check.require_entries(ops)

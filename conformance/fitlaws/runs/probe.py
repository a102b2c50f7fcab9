"""The probing of one target, from its name to its report."""

from collections.abc import Callable
from contextlib import closing

from fitlaws.adapters.lenient import Lenient
from fitlaws.core.dialect import CHOICES
from fitlaws.core.law import Failure
from fitlaws.core.wire import Data
from fitlaws.engine.probe import read, suggest
from fitlaws.errors import AdapterError
from fitlaws.formats.cases import SavedCases
from fitlaws.reports.finding import replay_command
from fitlaws.reports.probe import ProbeReport, choice_records
from fitlaws.reports.record import save_case
from fitlaws.targets._target import Target


def probe_on(
    target: Target,
    timeout: float | None = None,
    saved: SavedCases | None = None,
    say: Callable[[str], None] = lambda text: None,
) -> ProbeReport:
    """Raises `AdapterError` or `SetupError` if the target cannot be asked at all."""
    with closing(Lenient(lambda: target.open(timeout, say))) as adapter:
        readings = list(read(adapter))
    failures = [(it.op, answer) for it in readings for _, answer in it.asked if isinstance(answer, Failure)]
    if failures and not adapter.answered:
        advice = "If it has only certain kinds, declare them as `kinds`."
        raise AdapterError(
            f"{target.spec} answered no question. The first: {failures[0][1].message}\n{advice}"
        )
    notes: list[str] = []

    def replay(case: Data) -> str | None:
        path = save_case(saved, case, notes)
        return replay_command(path, target.spec) if path else None

    choices = choice_records([it for it in readings if it.guess.status != "unprobed"], replay)
    if others := [op for op in adapter.hello.dialects if all(it.op != op for it in readings)]:
        notes.append(f"There are no probes for {', '.join(others)}.")
    return {
        "format": 1,
        "command": "probe",
        "target": target.spec,
        "dialect": suggest(adapter.hello, readings),
        "choices": choices,
        "cannot_tell": list({it["choice"]: None for it in choices if it["status"] != "sure"}),
        "not_probed": [name for name in CHOICES if all(it["choice"] != name for it in choices)],
        "notes": notes[-2:],
    }

"""Runs the cases that a baseline recorded as passing. Failing one is a regression, whatever it resembles."""

from __future__ import annotations

from collections.abc import Iterator
from math import comb

import msgspec

from fitlaws.core.verdict import Verdict
from fitlaws.core.wire import Case, decode
from fitlaws.domains import read_case
from fitlaws.engine.faults import Faults
from fitlaws.engine.filter import Filter
from fitlaws.engine.finding import Finding
from fitlaws.engine.form import Form
from fitlaws.engine.judge import Judge
from fitlaws.engine.repeats import Reruns
from fitlaws.formats.baseline.entry import Recording, sorted_digest

_BATCH = 250
_DOUBT = 1e-5
"""How likely it may be that luck alone explains a regression."""
_MOST_RERUNS = 200


def _batches(judge: Judge, recording: Recording) -> Iterator[list[Case]]:
    """The recorded cases that the adapter's present dialect takes."""
    same_dialect = recording.dialect == sorted_digest(judge.adapter.hello.declared)
    texts = msgspec.json.decode(recording.cases, type=list[msgspec.Raw])
    for start in range(0, len(texts), _BATCH):
        cases = [decode(text) for text in texts[start : start + _BATCH]]
        yield cases if same_dialect else [it for it in map(read_case, cases) if not judge.cannot_send(it)]


def rerun(judge: Judge, recording: Recording) -> tuple[int, list[Verdict]]:
    """How many recorded cases were judged, and the regressions among them."""
    count, failures = 0, list[Verdict]()
    for cases in _batches(judge, recording):
        verdicts = judge.judge(cases, follow=False)
        count += sum(it.judged for it in verdicts)
        failures += [it.trimmed() for it in verdicts if it.broken and it.law in recording.laws]
    return count, _beyond_luck(judge, recording, failures)


def _beyond_luck(judge: Judge, recording: Recording, failures: list[Verdict]) -> list[Verdict]:
    """A known fault of a system that chooses at random can spare a case on every run of the recording."""
    if not recording.flaky and _too_many(len(failures), recording):
        return failures
    certain: list[Verdict] = []
    for failure in sorted(failures, key=lambda it: len(it.traits)):
        if len(certain) < 12 and _fails_every_time(judge, failure, recording.runs):
            certain.append(failure)
    return certain or (failures if _too_many(len(failures), recording) else [])


def _too_many(failed: int, recording: Recording) -> bool:
    """With nothing changed, this run would have as few flaky failures as each rerun of the recording."""
    total, others = failed + recording.flaky, recording.runs - 1
    ways: int = sum(comb(total, count) * others ** (total - count) for count in range(failed, total + 1))
    return bool(ways * round(1 / _DOUBT) < recording.runs**total)


def _fails_every_time(judge: Judge, failure: Verdict, passes: int) -> bool:
    """Often enough that so many passes and then so many failures cannot come from one rate."""
    reruns, size = Reruns(judge, failure), 2
    for _ in range(_MOST_RERUNS):
        if comb(reruns.failed + passes, passes) * _DOUBT > 1:
            return True
        reruns.more(size)
        if 0 < reruns.failed < reruns.runs or (reruns.runs > 30 and not reruns.failed):
            break
        size = min(2 * size, 16)
    return False


class SinceRecording(Filter):
    """Keeps the shrinking of a regression away from the faults that were known when its case passed."""

    def __init__(self, recording: Recording, faults: Faults) -> None:
        version = f" on {recording.version}" if recording.version else ""
        self._when = f"passed{version} when the baseline was written."
        super().__init__(f"New: this case {self._when}")
        self._faults, self._known = faults, faults.recorded_with[recording.op]

    def admits(self, finding: Finding) -> bool:
        return finding not in self._known

    def keeps(self, verdict: Verdict) -> bool:
        return not self._faults.account_for(self._known, verdict)

    def proves(self, verdict: Verdict) -> bool:
        """Nothing says that a shrunk case ever passed, so it stands only if it looks like no known fault."""
        form = Form.of(verdict, frozenset())
        return self.keeps(verdict) and not any(it.similarity(form) for it in self._known)

    def evidence(self, shrunk: bool) -> str | None:
        return f"New: this was shrunk from a case that {self._when}" if shrunk else super().evidence(shrunk)

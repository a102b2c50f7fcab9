"""Runs the cases that a baseline recorded. Breaking a law that one of them kept is a regression."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from math import comb

from fitlaws.core.law import Failure
from fitlaws.core.operation import Case
from fitlaws.core.registry import trusted_case
from fitlaws.core.verdict import Verdict
from fitlaws.core.wire import Data, decode
from fitlaws.engine.faults import Faults
from fitlaws.engine.filter import Filter
from fitlaws.engine.finding import Evidence, Finding
from fitlaws.engine.form import Form
from fitlaws.engine.judge import Judge
from fitlaws.engine.pipeline import PipelineMaker
from fitlaws.engine.repeats import Reruns
from fitlaws.engine.sources import in_batches
from fitlaws.formats.baseline.entry import FailingCase, Recording, sorted_digest

_DOUBT = 1e-5
"""How likely it may be that luck alone explains a regression."""
_MOST_RERUNS = 200
_MOST_PROVED = 12

_Suspects = dict[Verdict, Callable[[Verdict], object]]
"""Failures that may be regressions, each with the test of whether another run of its case is one too."""


class Rerun:
    """One run of a recording's cases, less those that the adapter's dialect no longer takes."""

    def __init__(self, judge: Judge, recording: Recording, pipeline: PipelineMaker) -> None:
        self._judge, self._recording, self._pipeline = judge, recording, pipeline
        self._same_dialect = recording.dialect == sorted_digest(judge.adapter.hello.declared)
        self.judged = 0
        self.refusals: list[str] = []
        """The message of each case that was judged when it was recorded, and is now refused."""

    def of_passing(self) -> list[Verdict]:
        """The regressions among the cases that passed."""
        texts = self._recording.texts()
        verdicts = self._verdicts(filter(None, map(self._sendable, map(decode, texts))))
        failures = [it for it in verdicts if it.broken and it.law in self._recording.laws]
        return self._beyond_luck({it.trimmed(): _is_broken for it in failures}, self._recording.flaky)

    def of_failing(self) -> list[Verdict]:
        """The regressions among the cases that failed already."""
        sent = [(case, it) for it in self._recording.failing or () if (case := self._sendable(it.case))]
        suspects: _Suspects = {}
        for verdict, (_, before) in zip(self._verdicts(case for case, _ in sent), sent, strict=True):
            if self._is_worse(before, verdict):
                suspects[verdict.trimmed()] = partial(self._is_worse, before)
        return self._beyond_luck(suspects, self._recording.failing_flaky)

    def _is_worse(self, before: FailingCase, now: Verdict) -> bool:
        if not now.broken or now.violation.step > before.step:
            return False
        excused = before.laws if now.violation.step == before.step else ()
        return any(law in self._recording.laws and law not in excused for law in now.broken)

    def _sendable(self, data: Data) -> Case | None:
        case = trusted_case(data)
        outside = not self._same_dialect and self._judge.cannot_send(case)
        return case if self._judge.wants(case) and not outside else None

    def _verdicts(self, cases: Iterable[Case]) -> Iterator[Verdict]:
        for batch in self._pipeline(self._judge, in_batches(cases, follow=False)):
            for verdict in batch.verdicts:
                if verdict.judged:
                    self.judged += 1
                elif isinstance(verdict.answer, Failure):
                    self.refusals.append(verdict.answer.message)
                yield verdict

    def _beyond_luck(self, suspects: _Suspects, flaky: int) -> list[Verdict]:
        """In a system that chooses at random, a known fault may have spared a case on each recorded run."""
        too_many = _too_many(len(suspects), flaky, self._recording.runs)
        if too_many and not flaky:
            return list(suspects)
        certain: list[Verdict] = []
        for failure in sorted(suspects, key=lambda it: len(it.traits)):
            reruns = Reruns(self._judge, failure, suspects[failure])
            if len(certain) < _MOST_PROVED and _fails_every_time(reruns, self._recording.runs):
                certain.append(failure)
        return certain or (list(suspects) if too_many else [])


def _is_broken(verdict: Verdict) -> bool:
    return bool(verdict.broken)


def _too_many(failed: int, flaky: int, runs: int) -> bool:
    """With nothing changed, this run would have as few flaky failures as each rerun of the recording."""
    total, others = failed + flaky, runs - 1
    ways: int = sum(comb(total, count) * others ** (total - count) for count in range(failed, total + 1))
    return bool(ways * round(1 / _DOUBT) < runs**total)


def _fails_every_time(reruns: Reruns, passes: int) -> bool:
    """Reruns a case until its passes then and its failures now cannot both come from one failure rate."""
    size = 2
    for _ in range(_MOST_RERUNS):
        if comb(reruns.failed + passes, passes) * _DOUBT > 1:
            return True
        reruns.more(size)
        if 0 < reruns.failed < reruns.runs or (reruns.runs > 30 and not reruns.failed):
            break
        size = min(2 * size, 16)
    return False


class SinceRecording(Filter):
    """Keeps the shrinking of a regression away from the faults that were known when its case was recorded."""

    shrunk_case = "this was shrunk from a case that"

    def __init__(self, recording: Recording, faults: Faults, passed: bool) -> None:
        version = f" on {recording.version}" if recording.version else ""
        then = "passed" if passed else "failed already, but now breaks a law at a step where it held"
        self.evidence = Evidence("New:", f" {then}{version} when the baseline was written.")
        self._faults, self._known = faults, faults.recorded_with[recording.op]

    def admits(self, finding: Finding) -> bool:
        return finding not in self._known

    def keeps(self, verdict: Verdict) -> bool:
        return not self._faults.account_for(self._known, verdict)

    def proves(self, verdict: Verdict) -> bool:
        """Nothing says that a shrunk case ever passed, so it stands only if it looks like no known fault."""
        form = Form.of(verdict, frozenset())
        return self.keeps(verdict) and not any(it.similarity(form) for it in self._known)

"""Each search of one fault. All use the same generators, sizes and laws, and end the process."""

import os
import sys
import time
from collections.abc import Callable, Iterable
from math import inf
from pathlib import Path
from typing import Any

from hypothesis import given

from fitlaws.adapters.python import TIMEOUT
from fitlaws.core.operation import Case
from fitlaws.core.registry import OPERATIONS
from fitlaws.core.source import RandomSource, Source
from fitlaws.core.verdict import Verdict
from fitlaws.engine.check import Check
from fitlaws.engine.sources import generated
from fitlaws.fuzz.job import Job
from fitlaws.fuzz.picker import GROWTHS
from fitlaws.fuzz.restartable import RestartableAdapter
from fitlaws.fuzz.search import Search
from fitlaws.pytest.drawn import growing_cases, patient

from .planted import Planted


class Race:
    """Writes to `result` the CPU seconds from the first case to the first that shows the fault."""

    def __init__(self, system: Planted, cap: float, result: Path) -> None:
        self.system, self._cap, self._result = system, cap, result
        self._started: float | None = None

    def look(self, verdicts: Iterable[Verdict] = ()) -> None:
        now = time.process_time()
        self._started = self._started or now
        if (seconds := now - self._started) > self._cap:
            self.end(inf)
        if self.system.shown_by(verdicts):
            self.end(seconds)
        self._started += time.process_time() - now

    def judge(self, case: Case) -> None:
        self.look()
        self.look(self.system.judge.judge([case]))

    def end(self, seconds: float) -> None:
        (draft := self._result.with_suffix(".draft")).write_text(str(seconds))
        draft.rename(self._result)
        os._exit(0)


def by_check(race: Race, seed: int) -> None:
    judge, op = race.system.judge, race.system.op
    count, source = Check(judge.adapter).budget(op), RandomSource(f"{seed}/{op}")
    for case in generated(OPERATIONS[op], judge.dialects[op], count, source):
        race.judge(case)
    race.end(inf)


def by_fitlaws(race: Race, seed: int, coverage: bool) -> None:
    Check.take = lambda self, verdicts, budget: race.look(verdicts)  # type: ignore[method-assign]
    job = Job(target="planted", stream=f"guided/{seed}", ops=(race.system.op,), coverage=coverage)
    Search(job, RestartableAdapter(race.system.open, TIMEOUT), lambda message: None).run(until=race.look)


class _Bytes(Source):
    """Choices that Atheris makes. Once its bytes run out, each is the simplest."""

    def __init__(self, provider: Any) -> None:
        self._between: Callable[[int, int], int] = provider.ConsumeIntInRange
        self._growth = self.pick(GROWTHS)

    def below(self, limit: int) -> int:
        return self._between(0, limit - 1)

    def chance(self, probability: float) -> bool:
        return 255 - self._between(0, 255) < 256 * probability

    def size(self, usual: int) -> int:
        return usual * self._growth


def by_atheris(race: Race, seed: int) -> None:
    import atheris  # type: ignore[import-not-found]

    op = race.system.op
    generate, dialect = OPERATIONS[op].generate, race.system.judge.dialects[op]
    flags = [sys.argv[0], f"-seed={seed + 1}", "-len_control=0", "-max_len=4096"]
    atheris.Setup(flags, lambda data: race.judge(generate(_Bytes(atheris.FuzzedDataProvider(data)), dialect)))
    atheris.Fuzz()


def hypothesis_test(race: Race) -> Callable[[], None]:
    op = race.system.op

    @patient()
    @given(growing_cases(op, race.system.judge.dialects[op]))
    def test(case: Case) -> None:
        race.judge(case)

    return test

"""Decides what a worker tries next: saved cases, whole scopes, fresh cases and the corpus's offspring."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from math import ceil
from typing import Literal, TypeAlias

from attrs import define, field

from fitlaws.adapters.lines import Lines
from fitlaws.core.operation import Case
from fitlaws.core.registry import OPERATIONS
from fitlaws.engine.batch import Batch
from fitlaws.engine.judge import Judge
from fitlaws.engine.sources import sendable
from fitlaws.fuzz.corpus import MAX_CASE_BYTES, MAX_GROWTH, Corpus, CorpusEntry
from fitlaws.fuzz.fresh import Draw, Drawn
from fitlaws.fuzz.leads import Leads
from fitlaws.fuzz.scopes import Scope
from fitlaws.fuzz.sources import Swarm, Tape

_EARLY_BATCH, _MAX_BATCH, _BATCH_SHARE = 150, 800, 0.01
"""A large batch is sent quicker, but has one mix of features, so it stays a small share of all so far."""
_BATCH_SECONDS = 0.15
_CACHED_SECONDS, _CACHED_BATCH = 0.005, 56
"""In process, what a batch of this time or size makes is still in the processor's cache when it is judged."""
_SLOW = 0.001
"""Seconds for a case. With a slower adapter, recording more cases' choices adds little to the time."""
_STUDIED_A_SECOND = 150
"""With a quicker one, that and finding a case's classes take as long as judging several others."""
_REMEMBERED_A_SECOND, _ALL_REMEMBERED = 600, 1000
"""Of an operation's cases after the first. Keeping them all would push the present ones out of the cache."""
GROWTHS = (1,) * 12 + (2, 2, 3, MAX_GROWTH)
_CASES_PER_GROWTH = 500
_VERY_SLOW, _GROWTH_IF_VERY_SLOW = 0.01, 3
"""Seconds for a case, on average. One of the largest cases would then take an hour to shrink."""

Way: TypeAlias = Literal["measured", "usual", "stretched", "edited"]
_SHARES: dict[Way, float] = {"measured": 0.15, "usual": 0.25, "stretched": 0.3, "edited": 0.3}
"""Of a guided search's time. Measured cases are generated like the usual ones."""
_GUIDED_TURN = _BATCH_SECONDS / 4
"""Shorter, as each may go on from what the last has found."""


@define(eq=False)
class ScopePass:
    """One pass through a scope."""

    scope: Scope
    cases: Iterator[Case]
    issued: int = 0
    answered: int = 0
    drained: bool = False

    @property
    def complete(self) -> bool:
        return self.drained and self.answered == self.issued


@define(eq=False)
class PickedBatch(Batch):
    op: str = field(kw_only=True)
    sampled: int | None = 0
    tapes: Sequence[Tape | None] = ()
    """The choices behind the first few cases, or None for an edited one. Only those cases can be kept."""
    way: Way = "usual"
    measured: int = 0
    """How many of those have their `lines` counted."""
    lines: list[Lines] = field(factory=list)
    scope_pass: ScopePass | None = None


@define
class _Pace:
    """Of one way of making cases."""

    size: int = 4
    seconds: float = 0.0
    answered: int = 0
    under_way: int = 0

    @property
    def busy(self) -> float:
        """Its seconds, with a guess at those of the cases that are still under way."""
        return self.seconds + self.under_way * (self.seconds / self.answered if self.answered else _SLOW)


@define
class _Schedule:
    """How one operation's search stands."""

    weight: int
    passes: deque[ScopePass] = field(factory=deque)
    leads: Leads = field(factory=Leads)
    cases: int = 0
    batches: int = 0
    paces: dict[Way, _Pace] = field(factory=lambda: {way: _Pace() for way in _SHARES})
    studied: float = 1 / 30
    """The share of its generated cases whose choices are recorded."""
    remembered: float = 1.0
    """The share of its cases that are kept as examples."""
    breakdowns: int = 0
    rests_until: float = 0.0

    @property
    def very_slow(self) -> bool:
        return self.paces["usual"].seconds > _VERY_SLOW * self.paces["usual"].answered

    def turn(self, now: float) -> tuple[float, float]:
        """The operation with the lowest value goes next."""
        return max(now, self.rests_until), self.cases / self.weight


class CasePicker:
    """Operations get cases in the proportions of `weights`. With coverage, `constants` are the guide's."""

    def __init__(
        self,
        judge: Judge,
        weights: dict[str, int],
        stream: str,
        scopes: Iterable[Scope],
        constants: Sequence[Sequence[int]] | None = None,
    ) -> None:
        self._constants = constants
        self.corpus = Corpus()
        self._judge = judge
        self._swarm = Swarm(stream)
        self._fewest = 32 if judge.adapter.costly else 2
        self._schedules = {op: _Schedule(weight) for op, weight in weights.items()}
        self._first: deque[Case] = deque()
        for scope in scopes:
            self._schedules[scope.op].passes.append(ScopePass(scope, scope.cases(judge)))

    def put_first(self, cases: Iterable[Case]) -> None:
        self._first += [it for it in cases if it.op in self._schedules and self._judge.may_send(it)]

    def keep(self, entry: CorpusEntry) -> bool:
        """Whether it is new."""
        if not self.corpus.add(entry):
            return False
        if entry.case and self._constants is not None and (schedule := self._schedules.get(entry.op)):
            schedule.leads.add(entry, schedule.cases)
        return True

    def next(self) -> PickedBatch:
        if self._first:
            case = self._first.popleft()
            return PickedBatch([case], op=case.op)
        now = time.monotonic()
        op, schedule = min(self._schedules.items(), key=lambda it: it[1].turn(now))
        batch = self._make(op, schedule, self._way(schedule))
        if schedule.cases > _ALL_REMEMBERED and schedule.remembered < 1:
            batch.remembered = ceil(len(batch.cases) * schedule.remembered)
        schedule.cases += len(batch.cases)
        schedule.paces[batch.way].under_way += len(batch.cases)
        return batch

    def _way(self, schedule: _Schedule) -> Way:
        if self._constants is None:
            return "usual"
        ways = list(_SHARES)[: None if schedule.leads else 2]
        return min(ways, key=lambda it: schedule.paces[it].busy / _SHARES[it])

    def _make(self, op: str, schedule: _Schedule, way: Way) -> PickedBatch:
        if way in ("stretched", "edited"):
            if (batch := self._follow_leads(op, schedule, way)).cases:
                return batch
            schedule.paces[way].seconds += _GUIDED_TURN  # Or it would come first for ever.
            way = "usual"
        schedule.batches += way == "usual"
        # Scopes get every other batch, so that on a slow system they do not hold up all the rest.
        if way == "usual" and schedule.passes and schedule.batches % 2:
            return self._next_in_scope(op, schedule)
        return self._generate(op, schedule, way)

    def _next_in_scope(self, op: str, schedule: _Schedule) -> PickedBatch:
        scope_pass, size = schedule.passes[0], schedule.paces["usual"].size
        cases = list(islice(scope_pass.cases, size))
        scope_pass.issued += len(cases)
        if len(cases) < size:
            scope_pass.drained = True
            schedule.passes.popleft()
        return PickedBatch(cases, op=op, scope_pass=scope_pass)

    def _follow_leads(self, op: str, schedule: _Schedule, way: Way) -> PickedBatch:
        most_bytes = MAX_CASE_BYTES // 2 if schedule.very_slow else MAX_CASE_BYTES
        make = schedule.leads.edits if way == "edited" else schedule.leads.stretches
        drafts = make(schedule.paces[way].size, self._swarm)
        cases = list(
            sendable(self._judge, (it for it in drafts if it.op == op and len(it.text) <= most_bytes))
        )
        measured = len(cases) if way == "edited" else int(len(cases) / 16 + self._swarm.rng.random())
        return PickedBatch(cases, op=op, tapes=[None] * measured, way=way, measured=measured)

    def _generate(self, op: str, schedule: _Schedule, way: Way) -> PickedBatch:
        swarm, generate, dialect = self._swarm, OPERATIONS[op].generate, self._judge.dialects[op]
        growth = min(swarm.pick(GROWTHS), 1 + schedule.cases // _CASES_PER_GROWTH)
        if schedule.very_slow:
            growth = min(growth, _GROWTH_IF_VERY_SLOW)
        swarm.regroup(growth, usual := swarm.chance(0.5))
        size = max(1, schedule.paces[way].size // growth)
        tapes = []
        studied = int(size * schedule.studied + swarm.rng.random())
        for _ in range(size if way == "measured" else studied):
            child = self.corpus.offspring(op, swarm) if swarm.chance(0.6) else None
            tapes.append(child or Tape(swarm, growth, constant=self._some_constant()))
        count = size - len(tapes)
        constants = [self._some_constant() for _ in range(count)] if self._constants else [0] * count
        draw = Draw(op, str(swarm.rng.getrandbits(64)), growth, usual, constants)
        cases: list[Case] = Drawn([generate(tape, dialect) for tape in tapes], draw, dialect)
        if self._judge.ordinary:
            tapes = [tape for tape, case in zip(tapes, cases, strict=False) if not case.extreme]
            cases = [case for case in cases if not case.extreme]
        measured = len(tapes) if way == "measured" else 0
        return PickedBatch(
            cases, op=op, tapes=tapes, sampled=min(studied, len(tapes)), way=way, measured=measured
        )

    def _some_constant(self) -> int:
        """The nearer to the code that has run, the likelier."""
        for constants in self._constants or ():
            if constants and self._swarm.chance(0.3):
                return self._swarm.pick(constants)
        return 0

    def took(self, batch: PickedBatch) -> None:
        """Size the operation's batches so that each takes a moment, whatever the adapter's speed."""
        schedule = self._schedules[batch.op]
        if batch.scope_pass:
            batch.scope_pass.answered += len(batch.cases)
        if batch.cases:
            schedule.breakdowns = 0
            pace = schedule.paces[batch.way]
            pace.seconds += batch.seconds
            pace.answered += len(batch.cases)
            pace.under_way = max(0, pace.under_way - len(batch.cases))
            each = max(batch.seconds / len(batch.cases), 1e-6)
            if batch.way == "usual":
                schedule.studied = 1 / 5 if each > _SLOW else min(1 / 30, each * _STUDIED_A_SECOND)
                schedule.remembered = each * _REMEMBERED_A_SECOND
            turn = _BATCH_SECONDS if self._constants is None else _GUIDED_TURN
            fitting = max(self._fewest, int(turn / each))
            most = min(_MAX_BATCH, max(_EARLY_BATCH, int(schedule.cases * _BATCH_SHARE)))
            if not self._judge.adapter.pipelined:
                most = min(most, max(_CACHED_BATCH, int(_CACHED_SECONDS / each)))
            pace.size = max(pace.size * 3 // 4, min(most, pace.size * 3 // 2 + 1, fitting))

    def broke(self, op: str, seconds: float) -> None:
        """Smaller batches lose less to the next breakdown. A rest leaves most time to other operations."""
        if schedule := self._schedules.get(op):
            for pace in schedule.paces.values():
                pace.size = max(1, pace.size // 4)
                if pace.under_way and pace is not schedule.paces["usual"]:
                    pace.seconds += seconds  # Or a way whose cases hang the adapter would never fall behind.
                pace.under_way = 0
            schedule.breakdowns += 1
            schedule.rests_until = time.monotonic() + 5 * seconds

    @property
    def always_breaks(self) -> bool:
        return all(schedule.breakdowns >= 8 for schedule in self._schedules.values())

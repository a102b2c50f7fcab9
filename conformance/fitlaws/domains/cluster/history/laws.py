"""How laws of `history` are written. They read only what runs where, and accept any placement.

A history is judged up to its first broken step: what follows from a wrong state says nothing more.
"""

from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from typing import Literal, TypeAlias

from attrs import evolve

from fitlaws.core.dialect import Dialect
from fitlaws.core.exchange import Exchange
from fitlaws.core.law import ALWAYS, UNTESTED, Failure, FollowUp, Law, LawResult, Skip, Violation
from fitlaws.core.registry import add_law, meaning_of
from fitlaws.domains.cluster.cases import History
from fitlaws.domains.cluster.history.steps import Steps
from fitlaws.domains.cluster.state import State
from fitlaws.domains.cluster.validate import outside
from fitlaws_models import Node, Task
from fitlaws_models.events import Event, Observation

Rule: TypeAlias = Callable[[State], LawResult]
StartRule: TypeAlias = Callable[[State, Task, Node], LawResult]
Plainer: TypeAlias = Callable[[History], History]
When: TypeAlias = Literal["plain", "calm", "always"]
"""Which steps a law judges: see `State.plain` and `State.calm`."""
Cue: TypeAlias = type[Event] | Literal["start", "wait", "disturbance"]
"""What a step has: a kind of event, a task that starts, one that waits, or anything that is not plain."""

FIRST, BASIC, SAFETY, PROGRESS, LAST = 5, 10, 20, 30, 40
"""Ranks. If a law of the first rank breaks, the others do not see that step."""

_RULES: dict[str, tuple[Rule, When, Collection[Cue], str | None]] = {}
_ABOUT_STARTS: set[str] = set()


class _Due:
    """A law that a step is shown to."""

    def __init__(self, law: Law, number: int, dialect: Dialect) -> None:
        self.name, self.bit = law.name, 1 << number
        self.rule, self.when, self.on, self.field = _RULES[law.name]
        self.shields = law.rank == FIRST
        """Such a law ends a history even if it is unchecked."""
        self.is_judged = law.is_judged(dialect)


@lru_cache(maxsize=64)
def _in_force(dialect: Dialect) -> list[_Due]:
    laws = [it for it in History.operation.laws if it.name in _RULES and not it.skip(dialect)]
    laws = [it for it in laws if it.rank == FIRST or it.is_judged(dialect)]
    return [_Due(law, number, dialect) for number, law in enumerate(laws)]


class _Rulebook:
    """Which laws are due on each sort of step, in a dialect and with some of `State.fields`."""

    def __init__(self, dialect: Dialect, fields: frozenset[str]) -> None:
        self._laws = [it for it in _in_force(dialect) if it.field is None or it.field in fields]
        self._due: dict[type, list[list[_Due] | None]] = {}

    def due(self, now: State) -> list[_Due]:
        sort = (1 if now.placed else 0) + (2 if now.pending else 0)
        sort += (4 if now.calm else 0) + (8 if now.plain else 0)
        event = type(now.event)
        if (known := self._due.get(event)) is None:
            known = self._due[event] = [None] * 16
        if (due := known[sort]) is None:
            due = known[sort] = self._choose(now)
        return due

    def _choose(self, now: State) -> list[_Due]:
        times = {"plain": now.plain, "calm": now.calm, "always": True}
        signs = {"start": now.placed, "wait": now.pending, "disturbance": not now.plain}
        cues = {*type(now.event).__mro__, *[cue for cue, there in signs.items() if there]}
        return [it for it in self._laws if times[it.when] and not cues.isdisjoint(it.on)]


@lru_cache(maxsize=1024)
def _rulebook(dialect: Dialect, fields: frozenset[str]) -> _Rulebook:
    return _Rulebook(dialect, fields)


def is_about_a_start(law: str) -> bool:
    """Does it judge a task as that starts? Then nothing that the system does later can mend a breach."""
    return law in _ABOUT_STARTS


class Played(Exchange[History, Sequence[Observation]]):
    """A history, with the result of each law that had something to check on some step."""

    def __init__(self, case: History, answer: Sequence[Observation], dialect: Dialect) -> None:
        super().__init__(case, answer, dialect)
        self.results: dict[str, Violation | None] = {}
        self.broken: Violation | None = None
        now = State(dialect)
        self.tasks, results, breached = now.tasks, self.results, False
        book, fields, held = _rulebook(dialect, now.fields), now.fields, 0
        if type(answer) is Steps:
            running, pending, observations = answer.running, answer.pending, None
        else:
            running, pending, observations = [], [], iter(answer)
        assert len(case.events) == len(running or answer)
        for step, event in enumerate(case.events):
            if observations is None:
                now.advance_to(event, running[step], pending[step])
            else:
                now.advance(event, next(observations))
            if now.fields is not fields:
                book, fields = _rulebook(dialect, now.fields), now.fields
            for law in book.due(now):
                if (result := law.rule(now)) is None:
                    if not held & law.bit and law.is_judged:
                        results[law.name], held = None, held | law.bit
                elif result is not UNTESTED:
                    results[law.name], breached = evolve(result, step=step), True
                    if law.shields:
                        break
            if breached:
                self.broken = next(filter(None, results.values()))
                return
        self.held_stepwise = list(results)

    def compare(self, simplify: Plainer, cause: str, otherwise: LawResult) -> LawResult | FollowUp:
        """A plainer history, which lacks only what should make no difference, must be no less lawful."""
        case = History(self.case.events[: self.broken.step + 1]) if self.broken else self.case
        if (plainer := simplify(case)) == case:
            return otherwise
        return self._blame(self.broken, plainer, cause) if self.broken else None

    def _blame(self, broken: Violation, case: History, cause: str) -> FollowUp:
        if outside(case, self.dialect):
            return UNTESTED  # Parts may add up to more than can be asked for in one piece.
        answer = yield case
        if isinstance(answer, Failure) or Played(case, answer, self.dialect).broken:
            return UNTESTED
        return evolve(broken, symptom="changes-what-follows", detail=f"{broken.detail}; not so {cause}")


def step_law(
    name: str,
    example: str,
    skip: Skip = ALWAYS,
    rank: int = SAFETY,
    same_as: tuple[Plainer, str] | None = None,
    when: When = "plain",
    on: Collection[Cue] = (Event,),
    field: str | None = None,
    meaning: str = "",
) -> Callable[[Rule], Rule]:
    """Registers a law that judges steps. `same_as` is for `Played.compare`, if another law breaks.

    `on` saves time: a step with none of these cues, on which the law would be untested, is not shown to it.
    Nor is one before `field` is among `State.fields`. `meaning` is by default the rule's docstring.
    """
    name = f"history.{name}"

    def check(played: Played) -> LawResult | FollowUp:
        result = played.results.get(name, UNTESTED)
        if same_as and played.broken and not isinstance(result, Violation):
            return played.compare(*same_as, result)
        return result

    def register(rule: Rule) -> Rule:
        _RULES[name] = rule, when, on, field
        add_law(Law(name, meaning or meaning_of(rule), example, check, skip, rank, stepwise=True))
        return rule

    return register


def start_law(
    name: str, example: str, skip: Skip = ALWAYS, rank: int = SAFETY, field: str | None = None
) -> Callable[[StartRule], None]:
    """Registers a law that judges each task as it starts on a node, by each description that may count."""

    def register(check: StartRule) -> None:
        def rule(now: State) -> LawResult:
            result: LawResult = UNTESTED
            for task, nodes in now.starts:
                own = check(now, task, nodes[0])
                if len(nodes) > 1 and own is not None:
                    others = [check(now, task, it) for it in nodes[1:]]
                    own = None if None in others else UNTESTED if UNTESTED in others else own
                if own is None:
                    result = None
                elif own is not UNTESTED:
                    return own
            return result

        meaning = meaning_of(check)
        step_law(name, example, skip, rank, when="always", on=["start"], field=field, meaning=meaning)(rule)
        _ABOUT_STARTS.add(f"history.{name}")

    return register

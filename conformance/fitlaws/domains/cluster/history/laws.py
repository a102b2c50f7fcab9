"""How laws of `history` are written. They read only what runs where, and accept any placement.

A history is judged up to its first broken step: what follows from a wrong state says nothing more.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Literal, TypeAlias

from attrs import evolve

from fitlaws.core.dialect import Dialect
from fitlaws.core.law import ALWAYS, UNTESTED, Exchange, Failure, FollowUp, Law, LawResult, Skip, Violation
from fitlaws.core.registry import add_law
from fitlaws.domains.cluster.cases import History
from fitlaws.domains.cluster.state import State
from fitlaws.domains.cluster.validate import outside
from fitlaws_models import Node, Task
from fitlaws_models.events import Observation

Rule: TypeAlias = Callable[[State], LawResult]
StartRule: TypeAlias = Callable[[State, Task, Node], LawResult]
Plainer: TypeAlias = Callable[[History], History]
When: TypeAlias = Literal["plain", "calm", "always"]
"""Which steps a law judges: see `State.plain` and `State.calm`."""

FIRST, BASIC, SAFETY, PROGRESS, LAST = 5, 10, 20, 30, 40
"""Ranks. If a law of the first rank breaks, the others do not see that step."""

_RULES: dict[str, tuple[Rule, When, bool]] = {}
"""Each with whether it looks only at steps on which a task starts, as most steps are not."""


@lru_cache(maxsize=256)
def _rules_for(dialect: Dialect, starts: bool, calm: bool, plain: bool) -> list[tuple[Law, Rule]]:
    """A law of the first rank shields the others from nonsense, so it ends a history even if unchecked."""
    laws = (it for it in History.operation.laws if it.name in _RULES and not it.skip(dialect))
    rules = [(it, *_RULES[it.name]) for it in laws if it.rank == FIRST or it.is_judged(dialect)]
    due = {"plain": plain, "calm": calm, "always": True}
    return [(it, rule) for it, rule, when, on_starts in rules if due[when] and (starts or not on_starts)]


def is_about_a_start(law: str) -> bool:
    """Does it judge a task as that starts? Then nothing that the system does later can mend a breach."""
    return _RULES[law][2]


class Played(Exchange[History, Sequence[Observation]]):
    """A history, with the result of each law that had something to check on some step."""

    def __init__(self, case: History, answer: Sequence[Observation], dialect: Dialect) -> None:
        super().__init__(case, answer, dialect)
        self.results: dict[str, Violation | None] = {}
        self.broken: Violation | None = None
        now = State(dialect)
        for step in now.follow(case.events, answer):
            for each, rule in _rules_for(dialect, bool(now.placed), now.calm, now.plain):
                result = rule(now)
                if result is None:
                    self.results[each.name] = None
                elif result is not UNTESTED:
                    self.results[each.name] = evolve(result, step=step)
                    if each.rank == FIRST:
                        break
            if any(self.results.values()):
                self.broken = next(filter(None, self.results.values()))
                break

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
) -> Callable[[Rule], Rule]:
    """Registers a law that judges each step. `same_as` is for `Played.compare`, if another law breaks."""
    name = f"history.{name}"

    def check(played: Played) -> LawResult | FollowUp:
        result = played.results.get(name, UNTESTED)
        blames = same_as and played.broken and not isinstance(result, Violation)
        return played.compare(*same_as, result) if same_as and blames else result

    def register(rule: Rule) -> Rule:
        _RULES[name] = rule, when, False
        add_law(Law(name, rule.__doc__ or "", example, check, skip, rank))
        return rule

    return register


def start_law(
    name: str, example: str, skip: Skip = ALWAYS, rank: int = SAFETY
) -> Callable[[StartRule], None]:
    """Registers a law that judges each task as it starts on a node, by each description that may count."""

    def register(check: StartRule) -> None:
        def rule(now: State) -> LawResult:
            result: LawResult = UNTESTED
            for task in now.placed:
                if now.is_excused(task):
                    continue
                own = [check(now, now.tasks[task], it) for it in now.descriptions(now.running[task].node)]
                if None in own:
                    result = None
                elif UNTESTED not in own:
                    return own[0]
            return result

        rule.__doc__ = check.__doc__
        _RULES[f"history.{name}"] = step_law(name, example, skip, rank)(rule), "always", True

    return register

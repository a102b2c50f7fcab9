"""Explains a failure by a mutant that fails in the same way, on this case and on fresh ones.

A diagnosis is a claim about its finding's operation. It stands only until a case refutes it.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from itertools import islice

from attrs import define, frozen

from fitlaws.adapters.reference import ReferenceAdapter
from fitlaws.core.law import Failure
from fitlaws.core.operation import Case
from fitlaws.core.registry import MUTANTS
from fitlaws.core.source import RandomSource
from fitlaws.core.verdict import Verdict
from fitlaws.core.wire import digest
from fitlaws.engine.judge import Judge
from fitlaws.errors import LawError
from fitlaws.formats.baseline.entry import Scope

Names = tuple[str, ...]

_SCOPES: dict[Scope, str] = {
    "other-kind": ", for kinds other than cpu and memory",
    "builtin-kind": ", for cpu and memory",
}
_ROUND = 100
_FEWEST = 5
_PREDICTIONS = 2000
_OTHER_FAULTS = 0.1
"""The share of cases on which a system may fail where the mutant does not, for faults of its own."""


@frozen
class Diagnosis:
    mutants: Names
    beside: Names = ()
    """Faults found earlier, which the match took into account."""
    agreed: int = 0
    scope: Scope | None = None

    def may_affect(self, verdict: Verdict) -> bool:
        return self.scope is None or self.scope in verdict.conditions

    def covers(self, verdict: Verdict) -> bool:
        """Does the case lie wholly within the scope?"""
        return _within(self.scope, verdict.conditions)

    def __str__(self) -> str:
        sentence = "Behaves as if " + " and ".join(MUTANTS[name].as_if for name in self.mutants)
        sentence += _SCOPES[self.scope] if self.scope else ""
        if not self.agreed:
            return sentence + "."
        given = ", given the other faults found" if self.beside else ""
        return f"{sentence} (agrees on {self.agreed} of {self.agreed} further cases{given})."


def _within(scope: Scope | None, conditions: frozenset[str]) -> bool:
    return scope is None or conditions & _SCOPES.keys() <= {scope}


def _scope_in(needs: frozenset[str], verdict: Verdict) -> Scope | None:
    return next((it for it in _SCOPES if it in needs and _within(it, verdict.conditions)), None)


@define(eq=False)
class _Suspect:
    mutants: Names
    beside: Names
    agreed: int = 0
    missed: int = 0


def _comparable(verdict: Verdict) -> Hashable:
    if not verdict.broken:
        return None
    operation = verdict.operation
    if isinstance(verdict.answer, Failure):
        return verdict.law
    if operation.exact:
        return verdict.law, operation.comparable(verdict.case, verdict.answer)
    return verdict.key, verdict.violation.step, verdict.violation.extent


class Diagnoser:
    def __init__(self, judge: Judge) -> None:
        self._judge, self._round = judge, judge.affords(_ROUND)
        self._modelled = ReferenceAdapter().hello.dialects
        self._models: dict[Names, Judge] = {}
        self._predicted: dict[tuple[Names, bool, bytes], Hashable] = {}

    def _predict(self, names: Names, case: Case, follow: bool) -> Hashable:
        """Rival suspects ask about the same cases and contexts, so the latest answers are kept."""
        key = names, follow, case.text
        if key not in self._predicted:
            if len(self._predicted) > _PREDICTIONS:
                self._predicted.clear()
            self._predicted[key] = _comparable(self._play(names, case, follow))
        return self._predicted[key]

    def _play(self, names: Names, case: Case, follow: bool) -> Verdict:
        if names not in self._models:
            changes = dict.fromkeys(change for name in names for change in MUTANTS[name].changes)
            model = ReferenceAdapter(*changes, playing=self._judge.dialects)
            self._models[names] = Judge(model, self._judge.dialects)
        try:
            return self._models[names].judge([case], follow)[0]
        except LawError:  # A user's law need not cope with a mutant's answers.
            return Verdict(case, None, [], {})

    def would_fail(self, names: Names, passed: Verdict) -> Verdict | None:
        """How these mutants fail a case that the system passed, if they do in every order that it may use."""
        for case in passed.operation.orders(passed.case):
            if not (played := self._play(names, case, follow=False)).broken:
                return None
        return None if self._play((), passed.case, follow=False).broken else played

    def agrees(self, names: Names, verdict: Verdict, follow: bool | None = None) -> bool:
        """Do these mutants, together, answer as the system did?"""
        comparable, follow = _comparable(verdict), not verdict.direct if follow is None else follow
        return any(
            self._predict(names, it, follow) == comparable for it in verdict.operation.orders(verdict.case)
        )

    def explains(self, names: Names, verdict: Verdict) -> bool:
        """As `agrees`, unless the reference itself breaks a law here, in a dialect that is not its own."""
        if verdict.case.op not in self._modelled or not self.agrees(names, verdict):
            return False
        return self._predict((), verdict.case, not verdict.direct) is None

    def diagnose(
        self, verdict: Verdict, found: Names, needs: frozenset[str] = frozenset()
    ) -> Diagnosis | None:
        """`found` are the mutants that explain the system's other faults, and `needs` are the failure's."""
        scope = _scope_in(needs, verdict)
        # Beside faults that explain the failure by themselves, any idle mutant would seem to.
        contexts = [
            it
            for it in dict.fromkeys([(), *((name,) for name in found[:3]), found])
            if not self.explains(it, verdict)
        ]
        suspects = [
            (tuple(name for name in mutant.parts or (mutant.name,) if name not in beside), beside)
            for mutant in MUTANTS.values()
            for beside in contexts
            if mutant.name not in beside and self.explains((mutant.name, *beside), verdict)
        ]
        suspects = [pair for pair in dict.fromkeys(suspects) if pair[0]]
        # First on cases of every sort. If other faults get in the way, then on cases like this one.
        for narrow in (True,) if self._judge.adapter.costly else (False, True):
            if left := self._test_suspects([_Suspect(*pair) for pair in suspects], verdict, narrow, scope):
                best = self._likeliest(left, verdict, found)
                scope = self.scope(best.mutants + best.beside, verdict, needs)
                return Diagnosis(best.mutants, best.beside, best.agreed, scope)
        return None

    def scope(self, names: Names, verdict: Verdict, needs: frozenset[str]) -> Scope | None:
        """The sort of kinds that the failure needs, if the mutants would fail with another too."""
        scope = _scope_in(needs, verdict)
        swaps = verdict.operation.family.swaps(verdict.case) if scope else ()
        return scope if any(self._predict(names, it, not verdict.direct) for it in swaps) else None

    def _likeliest(self, suspects: list[_Suspect], verdict: Verdict, found: Names) -> _Suspect:
        """Rivals that agree on cases like this one are told apart by how much else they explain.

        On a single count, a missing negation beside an inverted comparison looks like a refused exact fit.
        """
        explained = dict.fromkeys((it.mutants for it in suspects), 0)
        if len(explained) > 1:
            operation, source = verdict.operation, RandomSource(digest(verdict.case.data))
            cases = [
                operation.generate(source, self._judge.dialects[operation.name]) for _ in range(self._round)
            ]
            sample = [it for it in self._judge.judge([*filter(self._judge.wants, cases)], False) if it.judged]
            for mutants in explained:
                explained[mutants] = sum(self.agrees(mutants + found, it, follow=False) for it in sample)

        def rank(it: _Suspect) -> tuple[int, ...]:
            return it.missed, -explained[it.mutants], len(it.mutants), len(it.beside), -it.agreed

        return min(suspects, key=rank)

    def _test_suspects(
        self, suspects: list[_Suspect], verdict: Verdict, narrow: bool, scope: Scope | None
    ) -> list[_Suspect]:
        follow = not verdict.direct
        goal, rounds = (200, 20) if verdict.operation.exact and not follow else (50, 8)
        fresh = self._fresh(verdict, narrow, scope, rounds * self._round)
        seen = 0
        while suspects and (batch := list(islice(fresh, self._round if seen else self._round // 2))):
            affected = {it: self._affected(it, batch, follow) for it in suspects}
            # The first batch is asked whole, to see whether the system is wrong more widely than a suspect.
            wanted = sorted(set().union(*affected.values())) if seen else range(len(batch))
            answers = self._judge.judge([batch[index] for index in wanted], follow)
            observed = {index: it for index, it in zip(wanted, answers, strict=True) if it.judged}
            seen += len(batch)
            suspects = [it for it in suspects if self._survives(it, affected[it], observed, follow, seen)]
            if all(it.agreed >= self._judge.affords(goal) for it in suspects) or (
                len(suspects) > 1 and seen > 1000
            ):
                break
        return [it for it in suspects if it.agreed >= _FEWEST]

    def _affected(self, suspect: _Suspect, batch: Sequence[Case], follow: bool) -> set[int]:
        """The cases on which the suspected fault changes the answer."""
        names = suspect.mutants + suspect.beside
        affected = set()
        for index, case in enumerate(batch):
            comparable = self._predict(names, case, follow)
            if comparable is None or (
                suspect.beside and comparable == self._predict(suspect.beside, case, follow)
            ):
                continue
            if self._predict((), case, follow) is None:
                affected.add(index)
        return affected

    def _survives(
        self, suspect: _Suspect, affected: set[int], observed: dict[int, Verdict], follow: bool, seen: int
    ) -> bool:
        for index, verdict in observed.items():
            if index not in affected and not verdict.broken:
                continue
            agrees = self.agrees(suspect.mutants + suspect.beside, verdict, follow)
            if index in affected and not agrees:
                return False
            suspect.agreed += index in affected
            suspect.missed += not agrees
        return suspect.missed <= _OTHER_FAULTS * seen

    def _fresh(self, verdict: Verdict, narrow: bool, scope: Scope | None, tries: int) -> Iterator[Case]:
        """Different cases that use the features of a failing one and, if `narrow`, no others."""
        operation = verdict.operation
        free = operation.incidental | {"many-digits"}

        def pin(feature: str) -> bool | None:
            if feature == "builtin-kind" and scope == "other-kind":
                return False
            return True if feature in verdict.traits else False if narrow and feature not in free else None

        source = RandomSource(digest(verdict.case.data), pin)
        met = {verdict.case.text}
        for _ in range(tries):
            case = operation.generate(source, self._judge.dialects[operation.name])
            if case.text in met or (
                scope == "builtin-kind" and "other-kind" in operation.family.details(case)
            ):
                continue
            if self._judge.wants(case) and (not narrow or operation.traits(case) <= verdict.traits | free):
                met.add(case.text)
                yield case

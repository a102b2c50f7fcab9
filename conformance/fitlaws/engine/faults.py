"""The findings so far, and the one owner of the question which of them a failure belongs to.

The evidence, from the surest: the line that raised a crash, a mutant that gives the same wrong answer, a form
that the failure matches, and last a similarity of forms, which is shown as no more than likely.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import combinations, permutations

from attrs import evolve

from fitlaws.core.law import Failure
from fitlaws.core.verdict import Verdict
from fitlaws.engine.diagnose import Diagnoser, Names
from fitlaws.engine.filter import UNFILTERED, Filter
from fitlaws.engine.finding import Finding
from fitlaws.engine.form import Form, crash_of
from fitlaws.engine.judge import Judge


class Faults:
    def __init__(self, judge: Judge) -> None:
        self.findings: list[Finding] = []
        self.diagnoser = Diagnoser(judge)
        self.recorded_with: dict[str, list[Finding]] = {}
        """For each operation whose recorded cases have been run, the entries that they were recorded with.

        A regression would have shown in those cases, so these entries may excuse failures that only look like
        them. They lose that right once the recorded cases do show a regression.
        """
        self.merged: dict[Finding, Finding] = {}
        self._withdrawn: dict[Finding, Names] = {}

    def add(self, finding: Finding) -> None:
        finding.laws.update(finding.verdict.broken)
        self.findings.append(finding)

    def add_form(self, finding: Finding, form: Form, verdict: Verdict) -> None:
        finding.forms.setdefault(form, verdict)
        finding.laws.update(verdict.broken)
        if finding.diagnosis and self.explain(verdict):
            finding.modelled.add(form)

    def current(self, finding: Finding) -> Finding:
        while finding in self.merged:
            finding = self.merged[finding]
        return finding

    def among(self, only: Filter) -> list[Finding]:
        """Proven regressions come first: what looks like one and like a known fault is not excused."""
        return sorted(filter(only.admits, self.findings), key=lambda it: not it.proven)

    def recognise(self, verdict: Verdict, only: Filter = UNFILTERED) -> Finding | None:
        matching = (finding for finding in self.among(only) if finding.matches(verdict))
        return next(matching, None) or self.explain(verdict, only)

    def best_guess(self, verdict: Verdict, only: Filter = UNFILTERED) -> Finding | None:
        """The finding that a failure would most likely shrink to."""
        best = max(((it.resemblance(verdict), it) for it in self.among(only)), key=_score, default=(0, None))
        return best[1] if best[0] else None

    def explain(self, verdict: Verdict, only: Filter = UNFILTERED) -> Finding | None:
        """The finding whose mutant, alone or with those of others, gives the same wrong answer."""
        beside = self._mutants_acting_on(verdict, [it for it in self.findings if not only.admits(it)])
        return self._explain(verdict, self.among(only), beside)

    def account_for(self, findings: list[Finding], verdict: Verdict) -> bool:
        """Is it a failure of these faults, with no other at work?"""
        return any(it.matches(verdict) for it in findings) or bool(self._explain(verdict, findings, ()))

    def _explain(self, verdict: Verdict, findings: list[Finding], beside: Names) -> Finding | None:
        models = {it: names for it in findings if (names := self._model(it, verdict))}

        def explains(group: Iterable[Finding], context: Names = ()) -> bool:
            names = tuple(dict.fromkeys([*(name for it in group for name in models[it]), *context]))
            return self.diagnoser.explains(names, verdict)

        groups = [[it] for it in models]
        groups += [list(models)] if len(models) > 1 else []
        groups += map(list, combinations(models, 2)) if 2 < len(models) <= 6 else ()
        for context in dict.fromkeys([(), beside]):
            if group := next((it for it in groups if explains(it, context)), None):
                # If it takes several findings, choose one without which the answer is not explained.
                group.sort(key=lambda it: it.op != verdict.operation.name)
                needed = (it for it in group[:-1] if not explains([g for g in group if g is not it], context))
                return next(needed, group[-1])
        return None

    def _model(self, finding: Finding, verdict: Verdict) -> Names:
        """The mutants that may account for a failure on the finding's behalf."""
        diagnosis = finding.diagnosis
        if finding.verdict.operation.family is not verdict.operation.family:
            return ()  # A mutant of quantities changes no history, and playing a long one is slow.
        # An entry of format 1 covers all that its mutants explain, even once its diagnosis is withdrawn.
        if finding.legacy:
            return diagnosis.mutants if diagnosis else self._withdrawn.get(finding, ())
        if diagnosis is None or crash_of(verdict):  # To a mutant any crash is like any other.
            return ()
        return diagnosis.mutants if diagnosis.may_affect(verdict) else ()

    def mutants(self) -> Names:
        return tuple({name: None for it in self.findings if it.diagnosis for name in it.diagnosis.mutants})

    def similar(self, form: Form, verdict: Verdict, among: Iterable[Finding]) -> Finding | None:
        """The finding that this is most likely another form of."""
        scores = [(it.similarity(form), it) for it in among if self._may_take(it, form, verdict)]
        return max((it for it in scores if it[0]), key=_score, default=(0, None))[1]

    def _may_take(self, finding: Finding, form: Form, verdict: Verdict) -> bool:
        if finding.entry and form.crash is None and finding not in self.recorded_with.get(form.op, ()):
            return False
        if not (verdict.operation.exact and self._contradicts(finding, verdict)):
            return True
        # The diagnosis says that this is another fault. If it needs nothing more, the diagnosis is wrong.
        return any(own.op == form.op and form.needs <= own.has for own in finding.forms)

    def _contradicts(self, finding: Finding, verdict: Verdict) -> bool:
        """Is this a case that its diagnosis covers and does not explain, with no other fault at work?"""
        diagnosis = finding.diagnosis
        if not diagnosis or finding.op != verdict.operation.name or not diagnosis.covers(verdict):
            return False
        others = (it for it in self.findings if it is not finding and it.verdict is not verdict)
        if any(next(it.could_act_on(verdict), None) for it in others if it.entry or it.diagnosis):
            return False
        return not self.explain(verdict)

    def join(self, finding: Finding, other: Finding) -> None:
        """Make `other` a likely form of `finding`."""
        if other in self.findings:
            self.findings.remove(other)
        if not other.shrinks_to_known and self._contradicts(finding, other.verdict):
            self._withdraw(finding)
        finding.absorb(other)
        self.merged[other] = finding

    def consolidate(self) -> None:
        """Join the findings that nothing tells apart, the most general taking in the rest."""
        while pair := next(self._similar_pairs(), None):
            self.join(*pair)

    def _similar_pairs(self) -> Iterator[tuple[Finding, Finding]]:
        for finding in reversed(self.findings):
            if finding.entry or finding.diagnosis:
                continue
            # A regression may look like a known fault, but is not one.
            others = [it for it in self.findings if it is not finding and not (it.entry and finding.proven)]
            clear = (
                [it for it in others if it.proven and not it.shrinks_to_known]
                if finding.shrinks_to_known
                else []
            )
            family = finding.verdict.operation.family
            yield from ((it, finding) for it in clear if it.verdict.operation.family is family)
            for form, verdict in finding.forms.items():
                if form not in finding.unsure and (similar := self.similar(form, verdict, others)):
                    surer = finding.evidence and not (similar.evidence or similar.diagnosis)
                    yield (finding, similar) if surer else (similar, finding)
        plain = [it for it in self.findings if it.forms and not (it.entry or it.diagnosis)]
        for one, other in permutations(plain, 2):
            if one.proven == other.proven and any(it.shares_a_route(other.form) for it in one.forms):
                yield one, other

    def review(self, passes: Iterable[Verdict]) -> None:
        """Withdraw each diagnosis whose mutant would fail a case that the system passed."""
        for passed in passes:
            op = passed.operation.name
            diagnosed = [it for it in self.findings if it.diagnosis and it.op == op]
            answered = not isinstance(passed.answer, Failure) and passed.tested
            if (
                diagnosed
                and answered
                and self.diagnoser.would_fail(self._mutants_acting_on(passed, diagnosed), passed)
            ):
                for finding in diagnosed:
                    if self._refutes(passed, finding):
                        self._narrow(finding, passed)

    def _mutants_acting_on(self, verdict: Verdict, findings: Iterable[Finding]) -> Names:
        diagnoses = [it.diagnosis for it in findings if it.diagnosis and it.diagnosis.may_affect(verdict)]
        return tuple(dict.fromkeys(name for diagnosis in diagnoses for name in diagnosis.mutants))

    def _refutes(self, passed: Verdict, finding: Finding) -> bool:
        """Does the passing case refute the diagnosis? Not if another fault could have cancelled this one."""
        diagnosis = finding.diagnosis
        assert diagnosis
        wrong = diagnosis.covers(passed) and self.diagnoser.would_fail(diagnosis.mutants, passed)
        if not wrong:
            return False
        named = self._mutants_acting_on(passed, self.findings)
        withdrawn = (name for names in self._withdrawn.values() for name in names)
        contexts = {named, tuple(dict.fromkeys([*named, *withdrawn]))}
        if not all(self.diagnoser.would_fail(names, passed) for names in contexts):
            return False
        others = [it for it in self.findings if it is not finding]
        # Another fault may reach only one sort of kinds, so its mutant is a rough model where there are both.
        if {"builtin-kind", "other-kind"} <= passed.conditions and any(it.diagnosis for it in others):
            return False
        direction = Form.of(wrong, frozenset()).direction
        return not any(
            form.particular if other.diagnosis else form.direction != direction and form.crash is None
            for other in others
            for form in other.could_act_on(passed)
        )

    def _narrow(self, finding: Finding, passed: Verdict) -> None:
        """A diagnosis that cpu or memory refutes may still hold for the kinds that its own case has."""
        assert finding.diagnosis
        narrower = evolve(finding.diagnosis, scope="other-kind", agreed=0)
        if narrower.covers(finding.verdict) and not narrower.covers(passed):
            finding.diagnosis = narrower
        else:
            self._withdraw(finding)

    def _withdraw(self, finding: Finding) -> None:
        assert finding.diagnosis
        self._withdrawn[finding], finding.diagnosis = finding.diagnosis.mutants, None


def _score(pair: tuple[int, Finding | None]) -> int:
    return pair[0]

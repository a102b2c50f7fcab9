"""Looks into one failure: shrinks it, finds what it needs, and seeks a diagnosis."""

from __future__ import annotations

from collections import Counter
from functools import partial

from attrs import evolve

from fitlaws.core.law import Failure
from fitlaws.core.verdict import Verdict
from fitlaws.engine.diagnose import Diagnosis
from fitlaws.engine.faults import Faults
from fitlaws.engine.filter import Filter
from fitlaws.engine.finding import Finding
from fitlaws.engine.form import Form, crash_of
from fitlaws.engine.judge import Judge
from fitlaws.engine.needs import find_needs
from fitlaws.engine.shrink import REPEATS, Shrinker, only_large_amounts_change, repeat
from fitlaws.engine.sources import sendable
from fitlaws.errors import Invalid

_MAX_FORMS = 60
_WELL_FOUNDED = 50


class Investigator:
    def __init__(self, judge: Judge, faults: Faults) -> None:
        self.judge, self.faults = judge, faults
        self.learning = False
        """Whether even recognised failures are shrunk, to learn their forms for a baseline update."""
        self._restatements: Counter[Finding] = Counter()

    def recognise(self, verdict: Verdict, only: Filter) -> Finding | None:
        finding = self.faults.recognise(verdict, only)
        if finding and self.learning and not any(form.resembles(verdict) for form in finding.forms):
            alone = partial(self.faults.account_for, [finding])
            if alone(verdict):
                shrinker = Shrinker(self.judge, bold=False, avoid=lambda old, new: not alone(new))
                self._note_form(finding, shrinker.shrink(verdict))
        if finding and finding.verdict.case.extreme and not finding.entry and not verdict.case.extreme:
            self._restate(finding, verdict, only)
        return finding

    def _restate(self, finding: Finding, ordinary: Verdict, only: Filter) -> None:
        """Show a finding by this failure in the place of its extreme one, if no other fault is at work."""
        self._restatements[finding] += 1
        alone = partial(self.faults.account_for, [finding])
        if self._restatements[finding] > 20 or ordinary.case.op != finding.op or not alone(ordinary):
            return
        small = Shrinker(self.judge, True, lambda _, new: not (alone(new) and only.keeps(new))).shrink(
            ordinary
        )
        if bool(only.evidence) == bool(finding.evidence) and only.proves(small):
            form, finding.needs = self.form_of(small)
            finding.verdict, finding.forms = small, {form: small} | finding.forms | {form: small}
            finding.evidence = only.evidence and evolve(only.evidence, case=only.shrunk_case)
            finding.repeats = None if (failed := repeat(self.judge, small)) == REPEATS else (failed, REPEATS)
            self.faults.add_form(finding, form, small)

    def _note_form(self, finding: Finding, small: Verdict) -> None:
        if len(finding.forms) < _MAX_FORMS and not any(form.matches(small) for form in finding.forms):
            self.faults.add_form(finding, form := self.form_of(small)[0], small)
            if form.op != finding.op:
                finding.modelled.add(form)

    def form_of(self, small: Verdict, flaky: bool | None = None) -> tuple[Form, str | None]:
        """A shrunk failure's form, and what it needs in words."""
        if flaky is None:
            flaky = repeat(self.judge, small, 4) < 4
        needs, sentence = find_needs(self.judge, small, 6 if flaky else 1)
        return Form.of(small, needs, flaky), sentence

    def investigate(self, verdict: Verdict, only: Filter) -> tuple[Finding, Verdict]:
        """The finding of a failure that is not recognised as it is, and what the failure shrank to."""
        faults = self.faults

        def avoid(old: Verdict, new: Verdict) -> bool:
            return self._changes_fault(old, new) or not only.keeps(new)

        shrinker = Shrinker(self.judge, False, avoid, lambda it: faults.recognise(it, only))
        small = shrinker.shrink(verdict.trimmed())
        finding = self.recognise(small, only) or self._in_another_order(small, only)
        if finding is None and (finding := self._inner_finding(small, only)) and self.learning:
            self._note_form(finding, small)
        return faults.current(finding or self._new_finding(verdict, small, only)), small

    def _in_another_order(self, small: Verdict, only: Filter) -> Finding | None:
        """A system's order is its own choice, so it neither refutes a diagnosis nor makes a further form."""
        reordered = (small.with_case(it) for it in small.operation.rarer_orders(small.case))
        return next(filter(None, (self.faults.explain(it, only) for it in reordered)), None)

    def _changes_fault(self, old: Verdict, new: Verdict) -> bool:
        """Would this step pass a failure off as a fault that does not account for it?"""
        if gained := new.conditions - old.conditions - new.operation.incidental:
            forms = (form for finding in self.faults.findings for form in finding.forms)
            if any(form.needs & gained and form.resembles(new) for form in forms):
                return True
        finding = self.faults.explain(new)
        if finding is None:
            return False
        exact, diagnosis = old.operation.exact, finding.diagnosis
        if exact and only_large_amounts_change(old.case, new.case):
            return True
        if not diagnosis or finding.legacy or finding.op != old.operation.name:
            return False
        if not diagnosis.may_affect(old):
            return True
        # A failure that the mutant does not explain may refute the diagnosis, so it must not shrink into one
        # that the mutant does explain.
        covered = diagnosis.covers(old) and (exact or not finding.entry)
        return covered and self.faults.diagnoser.explains(diagnosis.mutants, new)

    def _inner_finding(self, verdict: Verdict, only: Filter) -> Finding | None:
        """The finding of a simpler request inside the case, if that accounts for the failure."""
        if isinstance(verdict.answer, Failure) and not verdict.operation.judges_refusals:
            return None
        operation, case, answer = verdict.operation, verdict.case, verdict.answer
        dialect = self.judge.dialects[operation.name]
        exchange = operation.study(case, answer, dialect)
        for request, blamed in operation.contains(exchange, verdict.violation):
            try:
                request = request.operation.validate(request)
            except Invalid:
                continue
            if not self.judge.cannot_send(request):
                (inner,) = self.judge.judge([request], follow=False)
                accounts = inner.broken and blamed in (None, inner.answer, inner.violation.symptom)
                if accounts and only.proves(inner):
                    return self.recognise(inner, only) or self.investigate(inner, only)[0]
        return None

    def _new_finding(self, met: Verdict, small: Verdict, only: Filter, bold: bool = True) -> Finding:
        """`met` is the failure as it was found, and `small` is what shrinking in small steps made of it."""
        faults, among = self.faults, self.faults.among(only)
        smallest = self._shrink_boldly(small, only) if bold else small
        failed = repeat(self.judge, smallest)
        form, needs = self.form_of(smallest, flaky=failed < REPEATS)
        finding = Finding(smallest, forms={form: smallest}, laws=set(smallest.broken), excuse=only.excuse)
        similar = self._similar(form, smallest, [it for it in among if it.entry or it.proven])
        shown = next((it for it in dict.fromkeys([smallest, small]) if it is met or only.proves(it)), met)
        if shown is not smallest:
            finding.verdict, finding.shrinks_to_known = shown, bool(only.evidence) and shown is met
            finding.forms = {Form.of(shown, form.needs & shown.conditions): shown, form: smallest}
        elif not (similar and similar.entry):
            finding.needs, finding.repeats = needs, None if failed == REPEATS else (failed, REPEATS)
            finding.diagnosis = self._diagnose(smallest, form, among)
        if only.evidence:
            finding.proven = True
            finding.evidence = only.evidence if shown is met else evolve(only.evidence, case=only.shrunk_case)
        # If the mutant does not explain `small`, it is wrong, or bold shrinking led to another fault.
        left_its_fault = (
            smallest is not small and finding.diagnosis and not self._explains(finding.diagnosis, small)
        )
        if not (left_its_fault or form.matches(small)):
            finding.forms.setdefault(self.form_of(small)[0], small)
        if similar and similar.entry:
            faults.join(similar, finding)
            return similar
        placed = self._place(finding, among)
        return self._new_finding(met, small, only, bold=False) if left_its_fault else placed

    def _similar(self, form: Form, smallest: Verdict, among: list[Finding]) -> Finding | None:
        """If the case fails alike under another disturbance, it does not need its own in particular."""
        similar = self.faults.similar(form, smallest, among)
        if similar or not (among and form.disturbances):
            return similar
        cases = list(sendable(self.judge, smallest.operation.family.otherwise_disturbed(smallest.case)))
        for other in self.judge.judge(cases * (REPEATS if form.flaky else 1), follow=False):
            if other.broken and (other.key, other.violation.step) == (smallest.key, smallest.violation.step):
                needs = other.conditions - (form.has - form.needs)
                if similar := self.faults.similar(Form.of(other, needs, form.flaky), other, among):
                    break
        return similar

    def _shrink_boldly(self, small: Verdict, only: Filter) -> Verdict:
        def avoid(old: Verdict, new: Verdict) -> bool:
            finding = self.faults.recognise(new)
            explained = finding is not None and bool(finding.entry or finding.diagnosis)
            return explained or self._changes_fault(old, new) or not only.keeps(new)

        shrinker = Shrinker(self.judge, bold=True, avoid=avoid)
        smallest = shrinker.shrink(small)
        drafts = smallest.operation.family.restated(smallest.case) if smallest.case.extreme else ()
        ordinary = [it for it in sendable(self.judge, drafts) if not it.extreme]
        for each in self.judge.judge(ordinary, not smallest.direct):
            alike = each.broken and (each.key, crash_of(each)) == (smallest.key, crash_of(smallest))
            if alike and not avoid(smallest, each):
                return shrinker.shrink(each)
        return smallest

    def _diagnose(self, smallest: Verdict, form: Form, among: list[Finding]) -> Diagnosis | None:
        faults = self.faults
        # No mutant fitted a fault with fewer needs that errs the same way, and the search for one is slow.
        plainer = (own for it in among if not it.diagnosis for own in it.could_act_on(smallest))
        if any(it.particular and it.direction == form.direction for it in plainer):
            return None
        diagnosis = faults.diagnoser.diagnose(smallest, faults.mutants(), form.needs)
        # A regression is none of the faults that were there when its case passed.
        old = [it.diagnosis.mutants for it in faults.findings if it.diagnosis and it not in among]
        return diagnosis if diagnosis and not set(diagnosis.mutants) <= set().union(*old) else None

    def _explains(self, diagnosis: Diagnosis, verdict: Verdict) -> bool:
        contexts = dict.fromkeys([diagnosis.beside, (), self.faults.mutants()])
        return any(self.faults.diagnoser.explains(diagnosis.mutants + it, verdict) for it in contexts)

    def _place(self, finding: Finding, among: list[Finding]) -> Finding:
        faults, forms = self.faults, dict(finding.forms)
        mutants = set(finding.diagnosis.mutants) if finding.diagnosis else None
        twins = [it for it in among if mutants and it.diagnosis and mutants <= set(it.diagnosis.mutants)]
        if crash_of(finding.verdict) is not None or not twins:
            faults.add(finding)
        placed = finding if finding in self.faults.findings else twins[0]
        old, new = placed.diagnosis, finding.diagnosis
        if old and new and old.scope != new.scope and new.agreed >= _WELL_FOUNDED:
            placed.diagnosis = evolve(old, scope=None)  # It shows with both sorts of kind.
        placed.proven |= finding.proven
        for form, verdict in forms.items():
            faults.add_form(placed, form, verdict)
        faults.consolidate()
        return faults.current(placed)

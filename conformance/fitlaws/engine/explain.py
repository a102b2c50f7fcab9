"""Names the one dialect choice that would explain a finding, unless the run says otherwise."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress

from fitlaws.core.law import Failure
from fitlaws.core.probe import HARMLESS, NO_POLICY
from fitlaws.core.registry import read_dialect
from fitlaws.core.verdict import Verdict
from fitlaws.engine.finding import Finding
from fitlaws.engine.judge import Judge
from fitlaws.engine.probe import declared_for, declaring, probes
from fitlaws.errors import Invalid

_KEPT = 3000
_ENOUGH = 20
"""So many cases must pass without a feature, before it is blamed."""
_BY_LUCK = 0.2
"""A system that lacks a feature still passes this share of the cases that have it, where it plays no part."""
_EXPLAINED = 0.9
"""The share of the failures like a finding that a choice must explain. Other faults may look the same."""


class Explainer:
    def __init__(self, judge: Judge, remembered: int) -> None:
        self._judge = judge
        self._seen = defaultdict[str, deque[Verdict]](lambda: deque(maxlen=min(_KEPT, remembered)))

    def note(self, verdicts: Sequence[Verdict]) -> None:
        """The verdicts are of one operation."""
        if verdicts:
            self._seen[verdicts[0].case.op].extend(verdicts)

    def explain(self, finding: Finding, others: Sequence[Finding]) -> None:
        finding.explained_by = None
        own = [finding.verdict, *finding.forms.values()]
        # Loading the probes also tells which symptoms are harmless.
        if not (finding.is_new and probes()) or any(map(_may_overcommit, own)):
            return
        grave = [it for other in others for it in other.forms.values() if _may_overcommit(it)]
        best = 0.0
        for name, value, judge in self._alternatives(finding.op):
            if self._excuses(judge, finding.verdict) and not any(self._excuses(judge, it) for it in grave):
                share = self._share(judge, finding)
                if share >= _EXPLAINED and share > best and not self._is_contradicted(judge):
                    best, finding.explained_by = share, {name: value}

    def _alternatives(self, op: str) -> Iterator[tuple[str, object, Judge]]:
        adapter = self._judge.adapter
        for probe in (it for it in probes() if op in it.ops):
            name, hello = probe.choice.name, adapter.hello
            now = declared_for(hello, op, name)
            for value in (it for it in probe.hints(now) if it != now):
                declared = declaring(hello.declared, name, dict.fromkeys(hello.dialects, value))
                with suppress(Invalid):
                    ops = hello.dialects.keys() & set(probe.ops)
                    yield name, value, Judge(adapter, {it: read_dialect(declared, it) for it in ops})

    def _excuses(self, judge: Judge, failure: Verdict) -> bool:
        if judge.unsupported(failure.case.op):
            return False
        if judge.cannot_send(failure.case):
            return True
        # A law that needs further requests is not judged again, so its silence says nothing.
        return failure.direct and not judge.rule(failure.case, failure.answer).broken

    def _share(self, judge: Judge, finding: Finding) -> float:
        """How much of a finding the other dialect accounts for."""
        verdict, seen = finding.verdict, self._seen[finding.op]
        if judge.cannot_send(verdict.case):
            enough = sum(it.passed and not judge.cannot_send(it.case) for it in seen) >= _ENOUGH
            return _EXPLAINED * enough  # A choice that only sends less ranks below one that explains all.
        needs = finding.form.needs if finding.forms else frozenset()
        if needs & NO_POLICY:
            return 0
        alike = [it for it in seen if it.broken and it.key == verdict.key and needs <= it.conditions]
        return sum(self._excuses(judge, it.trimmed()) for it in alike) / len(alike) if alike else 1

    def _is_contradicted(self, judge: Judge) -> bool:
        """Whether the system has what would no longer be sent, or a case that passed would fail."""
        for seen in (self._seen[op] for op in judge.dialects):
            unsent = {it for it in seen if it.judged and judge.cannot_send(it.case)}
            if sum(it.passed for it in unsent) > _BY_LUCK * len(unsent):
                return True
            if any(judge.rule(it.case, it.answer).broken for it in seen if it.passed and it not in unsent):
                return True
        return False


def _may_overcommit(failure: Verdict) -> bool:
    crashed = isinstance(failure.answer, Failure)
    return not crashed and any(it.symptom not in HARMLESS for it in failure.broken.values())

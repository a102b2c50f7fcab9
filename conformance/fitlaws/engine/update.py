"""`--update-baseline`: a longer search that learns each fault's forms, and then the rewriting of the file."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec
from attrs import evolve

from fitlaws.core.operation import Case, as_array
from fitlaws.core.source import RandomSource
from fitlaws.core.verdict import Verdict
from fitlaws.engine.check import Check
from fitlaws.engine.finding import Finding
from fitlaws.engine.known import NOT_RECORDED
from fitlaws.engine.recording import RUNS, choose, choose_failing, steady
from fitlaws.formats.baseline import Entry, Recording, Signature, load_baseline, save_baseline
from fitlaws.formats.baseline.entry import FailingCase, sorted_digest

_LONGER = 3
_NEAR = 400
_FEATURES = {"cpu": "builtin-kind", "memory": "builtin-kind", "withdrawal": "finish"}
"""Conditions that a generator's feature of another name brings."""


class Update:
    """Call `search` for each operation, then `write`."""

    def __init__(self, check: Check, path: Path) -> None:
        self._check, self._path = check, path
        self._passes: dict[str, list[Verdict]] = {}
        self._failures: dict[str, list[Verdict]] = {}
        check.triage.investigator.learning = True
        check.notes[:] = [note for note in check.notes if note != NOT_RECORDED]
        for finding in check.triage.findings:
            if finding.legacy:
                self._learn_first_form(finding)

    def _learn_first_form(self, finding: Finding) -> None:
        faults = self._check.triage.faults
        form, _ = self._check.triage.investigator.form_of(finding.verdict)
        faults.add_form(finding, form, finding.verdict)
        if diagnosis := finding.diagnosis:
            scope = faults.diagnoser.scope(diagnosis.mutants, finding.verdict, form.needs)
            finding.diagnosis = evolve(diagnosis, scope=scope)

    def search(self, op: str, cases: int | None, saved: Sequence[Case] = ()) -> None:
        check = self._check
        if check.judge.unsupported(op):
            return
        count = cases or _LONGER * check.budget(op)
        if op not in check.known.recordings:  # Without recorded cases, resemblance is the only evidence.
            check.triage.faults.recorded_with[op] = [it for it in check.triage.findings if it.entry]
        check.judge.failures = deque(maxlen=check.judge.passes.maxlen)
        check.search(op, count, saved)
        if op in check.unjudged:
            return
        # The rarer forms of a fault, and the passing cases nearest to it, have what it needs.
        needs = self._needs(op)
        for number, need in enumerate(needs):
            source = RandomSource(f"{check.seed}/{op}/{number}", _pin(need))
            check.explore(op, max(count // 30, count // (2 * len(needs))), source)
        forms = [
            verdict for it in check.triage.findings for form, verdict in it.forms.items() if form.op == op
        ]
        for verdict in forms:
            check.probe(verdict, min(_NEAR, max(count // 100, count // (3 * len(forms)))))
        check.review()
        # A short search does not thin out what an earlier one recorded.
        most = max(cases or check.budget(op), check.rechecked.get(op, 0))
        self._passes[op] = choose((it for it in check.judge.passes if it.case.op == op), most)
        self._failures[op] = choose_failing(
            (it for it in check.judge.failures if it.case.op == op), check.budget(op)
        )

    def _needs(self, op: str) -> list[frozenset[str]]:
        findings = self._check.triage.findings
        needs = [
            min((it.needs for it in finding.forms if it.op == op), key=len, default=None)
            for finding in findings
        ]
        needs += [it.needs for finding in findings for it in finding.signatures if finding.op == op]
        return [it for it in dict.fromkeys(needs) if it]

    def write(self) -> None:
        check, name = self._check, self._check.hello.name
        old = load_baseline(self._path, repairing=True) if self._path.exists() else []
        recordings = {key: it for entry in old for key, it in entry.recordings.items()}
        stale = {entry.key for entry in check.stale if entry.case.op not in check.unjudged}
        check.complete_findings()
        still_failing = {it.entry.key: it for it in check.triage.findings if it.entry}
        new = [finding.as_entry(name) for finding in check.triage.findings if not finding.entry]
        kept = [entry for entry in old if entry.key not in stale]
        keys = tuple(sorted({*still_failing, *(entry.key for entry in new)}))
        changed = bool(
            new or stale or check.known.narrowed or any(it.legacy for it in still_failing.values())
        )
        due = [op for op in self._passes if keys and (changed or not self._is_current(op, keys))]
        if due or changed:
            kept = [
                self._refreshed(it, still_failing[it.key]) if it.key in still_failing else it for it in kept
            ]
        for op in due:
            recordings[name, op] = self._record(op, keys)
        for key in [key for key, it in recordings.items() if key[0] == name and key[1] not in due]:
            if not keys:
                del recordings[key]
        if due or kept + new != old or not old or any(entry.joined for entry in old):
            save_baseline(self._path, kept + new, list(recordings.values()))
        added = f"{len(new)} fault{'s' * (len(new) != 1)}"
        check.notes.append(f"{self._path}: added {added}, dropped {len(old) - len(kept)}.")

    def _is_current(self, op: str, keys: tuple[str, ...]) -> bool:
        """A recording that still holds is left as it is, so that an idle update changes no file."""
        check, recording = self._check, self._check.known.recordings.get(op)
        if recording is None or recording.failing is None or op in check.outdated:
            return False
        if recording.dialect != sorted_digest(check.hello.declared):
            return False
        return set(keys) <= set(recording.entries) and set(recording.laws) == set(check.judge.laws(op))

    def _refreshed(self, entry: Entry, finding: Finding) -> Entry:
        """With its forms as they now are. A signature of format 1 goes once a form has taken its place."""
        if finding.op not in self._passes:
            return entry
        covers = tuple(it for it in entry.covers if not self._is_superseded(it))
        behaves_as = entry.behaves_as if finding.diagnosis else ()
        scope = finding.diagnosis.scope if finding.diagnosis else None
        return evolve(entry, forms=finding.stored_forms(), covers=covers, behaves_as=behaves_as, scope=scope)

    def _is_superseded(self, signature: Signature) -> bool:
        """By a form that it describes, or that all which it describes would be taken for."""
        for finding in self._check.triage.findings:
            for form, verdict in finding.forms.items():
                needs = form.particular - {"many-digits", "cpu", "memory"}  # Finer than signatures are.
                if signature.resembles(verdict) or (
                    form.crash is None and needs and needs <= signature.needs
                ):
                    return True
        return False

    def _record(self, op: str, keys: tuple[str, ...]) -> Recording:
        check = self._check
        hello, judge = check.hello, check.judge
        passes = steady(judge, [check.complete(it) for it in self._passes[op]])
        failures = steady(judge, [check.complete(it) for it in self._failures[op]])
        return Recording(
            hello.name,
            op,
            hello.version,
            dialect=sorted_digest(hello.declared),
            laws=tuple(judge.laws(op)),
            entries=keys,
            runs=RUNS,
            flaky=len(self._passes[op]) - len(passes),
            cases=msgspec.Raw(as_array(it.case for it in passes)),
            failing=tuple(FailingCase(it.case.data, it.violation.step, tuple(it.broken)) for it in failures),
            failing_flaky=len(self._failures[op]) - len(failures),
        )


def _pin(needs: frozenset[str]) -> Callable[[str], bool | None]:
    features = {_FEATURES.get(need, need) for need in needs}
    return lambda feature: True if feature in features else None

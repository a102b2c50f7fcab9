"""A finding: one fault, with the forms in which it has shown."""

from __future__ import annotations

from collections.abc import Iterator

from attrs import define, field, frozen

from fitlaws.core.verdict import Verdict
from fitlaws.core.wire import digest
from fitlaws.engine.diagnose import Diagnosis
from fitlaws.engine.form import Form, in_general, kind_of_crash
from fitlaws.formats.baseline import Entry, Signature, StoredForm


@frozen
class Evidence:
    """A sentence on why a failure is new, in three parts, of which the middle one names the case."""

    before: str
    after: str
    case: str = "this case"

    def __str__(self) -> str:
        return f"{self.before} {self.case}{self.after}"


@frozen
class Suspect:
    """A line of the system that may hold a fault."""

    file: str
    line: int
    source: str
    changed: bool
    """Whether the target of `--against` lacks it."""
    score: float
    """From 0 to 1: how well it tells failing cases from passing ones."""


@define(eq=False)
class Finding:
    verdict: Verdict
    """The verdict on its smallest case."""
    diagnosis: Diagnosis | None = None
    forms: dict[Form, Verdict] = field(factory=dict)
    """Each with its smallest case."""
    modelled: set[Form] = field(factory=set)
    """The forms that the diagnosis, or a simpler request inside them, accounts for."""
    unsure: set[Form] = field(factory=set)
    """The forms that only look like this fault."""
    entry: Entry | None = None
    """The baseline's entry, if the fault is a known one."""
    signatures: tuple[Signature, ...] = ()
    """What an entry of format 1 covers."""
    needs: str | None = None
    """In words, what the smallest case cannot do without."""
    evidence: Evidence | None = None
    explained_by: dict[str, object] | None = None
    """The one dialect choice, with its value, under which this would be no fault."""
    proven: bool = False
    """Whether evidence shows that one of its failures is new. It is then never merged into a known fault."""
    shrinks_to_known: bool = False
    """Whether it is a regression whose shrinking led only to known faults, so that its forms say little."""
    excuse: str | None = None
    """In words, why it does not fail the run though no entry has it."""
    repeats: tuple[int, int] | None = None
    """How many of how many further runs of the case failed, if not all did."""
    suspects: list[Suspect] | None = None
    """The likeliest first, if coverage was measured."""
    laws: set[str] = field(factory=set)
    """Every law that a failure of this fault broke."""
    failures: int = 0
    presumed: int = 0
    """Failures that resemble this fault, and that the run had no budget left to shrink."""

    @property
    def op(self) -> str:
        return self.verdict.operation.name

    @property
    def form(self) -> Form:
        """The form of its smallest case."""
        return next(iter(self.forms))

    @property
    def extreme(self) -> bool:
        """Whether only extreme amounts have shown it."""
        sure = [verdict for form, verdict in self.forms.items() if form not in self.unsure]
        return all(it.case.extreme for it in [self.verdict, *sure])

    @property
    def is_new(self) -> bool:
        return not (self.entry or self.excuse)

    @property
    def legacy(self) -> bool:
        """Whether it is an entry that no update has recorded, and so covers just what it says."""
        return bool(self.entry and not self.entry.forms)

    def _patterns(self) -> Iterator[Form | Signature]:
        """What failures are compared with. A form is left out if the diagnosis decides in its stead."""
        decides = self.diagnosis and (self.verdict.operation.exact or not self.entry)
        yield from (it for it in self.forms if not (decides and it.op == self.op and it in self.modelled))
        yield from self.signatures

    def _in_general(self, flaky: bool = False) -> list[Form]:
        """Only an entry is generalised, since a person has vouched that its forms are one fault."""
        sure = [it for it in self.forms if it.op == self.op and it.crash is None and it not in self.unsure]
        return in_general(sure, flaky) if self.entry else []

    def matches(self, verdict: Verdict) -> bool:
        return any(it.matches(verdict) for it in self._patterns())

    def resemblance(self, verdict: Verdict) -> int:
        """0 if the failure could shrink to none of its forms, and more the more it has of what one needs."""
        alike = [it for it in (*self._patterns(), *self._in_general()) if it.resembles(verdict)]
        return max((1 + len(it.needs) for it in alike), default=0)

    def similarity(self, form: Form) -> int:
        """That of its closest form. Its effects in other operations count only if it is an entry."""
        own = (it for it in self.forms if self.entry or it.op == self.op or it not in self.modelled)
        general = (it for it in self._in_general(form.flaky) if it.direction == form.direction)
        return max((it.similarity(form) for it in (*own, *general)), default=0)

    def could_act_on(self, verdict: Verdict) -> Iterator[Form]:
        """Its forms that need something, all of which the case has."""
        family = verdict.operation.family
        for form, own in self.forms.items():
            if form.needs and form.needs <= verdict.conditions and own.operation.family == family:
                yield form

    def absorb(self, other: Finding) -> None:
        """Take in a finding that is likely the same fault."""
        for form, verdict in other.forms.items():
            if all(
                (own.law, own.symptom, own.needs) != (form.law, form.symptom, form.needs)
                for own in self.forms
            ):
                self.forms[form] = verdict
                # Beside the other's smallest case, the one that it was shrunk from tells nothing more.
                if form.crash is None and (verdict is other.verdict or form in other.unsure):
                    self.unsure.add(form)
        self.laws |= other.laws
        self.proven |= other.proven
        self.failures += other.failures
        self.presumed += other.presumed

    def stored_forms(self) -> tuple[StoredForm, ...]:
        return tuple(
            StoredForm(form.law, tuple(sorted(form.needs)), kind_of_crash(verdict), verdict.case.data)
            for form, verdict in self.forms.items()
        )

    def as_entry(self, target: str) -> Entry:
        verdict, diagnosis = self.verdict, self.diagnosis
        mutants, scope = (diagnosis.mutants, diagnosis.scope) if diagnosis else ((), None)
        name = f"{'+'.join(mutants) or verdict.law}-{digest([target, verdict.case.data])[:4]}"
        note, forms = verdict.violation.detail, self.stored_forms()
        return Entry(name, verdict.law, verdict.case, target, note, "", mutants, forms=forms, scope=scope)

"""Asks an adapter about cases, and puts its answers before the laws."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Generator, Mapping, Sequence
from types import GeneratorType

from attrs import define, field

from fitlaws.adapters.base import Adapter
from fitlaws.core.dialect import Dialect
from fitlaws.core.law import UNTESTED, Failure, FollowUp, LawResult, Violation
from fitlaws.core.operation import Case
from fitlaws.core.registry import JUDGED
from fitlaws.core.verdict import Verdict


def _crash_symptom(message: str) -> str:
    """What stays the same from one crash of a fault to the next: the kind of error, and where it arose."""
    kind = re.match(r"[\w.]+(?=:)", message)
    place = re.search(r"\(in [^()]*\)$", message)
    return " ".join([kind[0] if kind else "crash", *([re.sub(r":\d+", "", place[0])] if place else [])])


@define(eq=False)
class Batch:
    """Cases that are sent together, and what came of them."""

    cases: Sequence[Case]
    follow: bool = True
    """Whether the laws that need further requests are checked too."""
    sampled: int | None = None
    """How many of the first cases have their classes of input counted, if not all."""
    verdicts: list[Verdict] = field(factory=list)
    requests: int = 0
    seconds: float = 0.0


Judging = Generator[Sequence[Case], list[object], None]
"""Yields requests and is sent their answers, until the batch has its verdicts."""
_Pending = tuple[Verdict, str, FollowUp, Case]


class Judge:
    """`dialects` stand in for the adapter's own when it is a mutant that plays another system."""

    def __init__(self, adapter: Adapter, dialects: Mapping[str, Dialect] | None = None) -> None:
        self.adapter = adapter
        self.dialects = adapter.hello.dialects if dialects is None else dialects
        self.requests = 0
        self.ordinary = False
        """Whether the run is limited to ordinary amounts."""
        self.passes: deque[Verdict] = deque(maxlen=0)
        """The latest cases that broke no law. None are kept unless a caller puts a longer deque here."""
        self.failures: deque[Verdict] = deque(maxlen=0)
        """Likewise, the latest that broke one."""
        self._laws = {
            op: [(law.name, law.check) for law in JUDGED[op].laws if law.is_judged(dialect)]
            for op, dialect in self.dialects.items()
        }

    def unsupported(self, op: str) -> str | None:
        """Why the adapter cannot be judged on an operation."""
        return None if op in self.dialects else f"the adapter has no {op}"

    def affords(self, cases: int) -> int:
        """How many cases to spend on looking into a failure, where a quick system would get this many."""
        return cases // 5 if self.adapter.costly else cases

    def wants(self, case: Case) -> bool:
        return not (self.ordinary and case.extreme)

    def cannot_send(self, case: Case) -> str | None:
        return self.unsupported(case.op) or case.operation.outside(case, self.dialects[case.op])

    def may_send(self, case: Case) -> bool:
        return self.wants(case) and not self.cannot_send(case)

    def laws(self, op: str) -> list[str]:
        """The names of those that apply in the dialect."""
        return [name for name, _ in self._laws[op]]

    def judge(self, cases: Sequence[Case], follow: bool = True) -> list[Verdict]:
        """Without `follow`, laws that need further requests are left out."""
        batch = Batch(cases, follow)
        judging = self.judging(batch)
        requests = next(judging)
        while True:
            answers = self.adapter.ask(requests)
            try:
                requests = judging.send(answers)
            except StopIteration:
                self.remember(batch.verdicts)
                return batch.verdicts

    def remember(self, verdicts: list[Verdict]) -> None:
        if self.passes.maxlen:
            self.passes.extend([it for it in verdicts if it.held and not it.broken])
        if self.failures.maxlen:
            self.failures.extend([it for it in verdicts if it.broken])

    def judging(self, batch: Batch) -> Judging:
        """As `judge`, but the caller asks the adapter, and so can keep several batches under way."""
        answers = self._accept(batch, batch.cases, (yield batch.cases))
        pending: list[_Pending] = []
        queue = pending if batch.follow else None
        batch.verdicts = [self.rule(*pair, queue) for pair in zip(batch.cases, answers, strict=True)]
        while pending:
            asked, pending = pending, []
            requests = [request for _, _, _, request in asked]
            replies = self._accept(batch, requests, (yield requests))
            for (verdict, law, follow_up, request), reply in zip(asked, replies, strict=True):
                outcome = _advance(verdict, law, follow_up, reply, pending)
                if type(outcome) is Violation:
                    self._find_witness(verdict, law, request, reply)

    def rule(self, case: Case, answer: object, pending: list[_Pending] | None = None) -> Verdict:
        """The laws' verdict on an answer. Laws that need more are added to `pending`, if there is one."""
        operation, dialect, laws = case.operation, self.dialects[case.op], self._laws[case.op]
        held: list[str] = []
        verdict = Verdict(case, answer, held, {})
        if type(answer) is Failure:
            if answer.type == "crash":
                detail = f"crashed: {answer.message}"
                verdict.broken[laws[0][0]] = Violation(_crash_symptom(answer.message), detail, "an answer")
                return verdict
            if not operation.judges_refusals:
                return verdict
        exchange = operation.study(case, answer, dialect)
        for name, check in laws:
            outcome = check(exchange)
            if outcome is None:
                held.append(name)
            elif outcome is UNTESTED:
                continue
            elif type(outcome) is Violation:
                verdict.broken[name] = outcome
            elif type(outcome) is GeneratorType and pending is not None:
                at_once = _advance(verdict, name, outcome, None, pending)
                if type(at_once) is Violation and verdict.law == name:
                    verdict.direct = False  # It asked nothing, but is only run when follow-ups are followed.
        if len(verdict.broken) > 1:
            first = min(violation.step for violation in verdict.broken.values())
            verdict.broken = {law: it for law, it in verdict.broken.items() if it.step == first}
        return verdict

    def _accept(self, batch: Batch, cases: Sequence[Case], answers: list[object]) -> list[object]:
        batch.requests += len(cases)
        self.requests += len(cases)
        return self.adapter.read_answers(cases, answers, self.dialects)

    def _find_witness(self, verdict: Verdict, law: str, request: Case, reply: object) -> None:
        if verdict.law != law:
            return
        verdict.direct = False
        if request.op == verdict.case.op:
            witness = self.rule(request, reply)
            verdict.witness = witness if witness.broken else None


def _advance(
    verdict: Verdict, law: str, follow_up: FollowUp, reply: object, pending: list[_Pending]
) -> LawResult:
    try:
        pending.append((verdict, law, follow_up, follow_up.send(reply)))
    except StopIteration as stop:
        outcome: LawResult = stop.value
        if outcome is None:
            verdict.held.append(law)
        elif outcome is not UNTESTED:
            verdict.broken[law] = outcome
        return outcome
    return UNTESTED

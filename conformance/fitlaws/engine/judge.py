"""Asks an adapter about cases, and puts its answers before the laws."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Generator, Mapping, Sequence

from mypy_extensions import mypyc_attr

from fitlaws.adapters.base import Adapter
from fitlaws.core.dialect import Dialect
from fitlaws.core.exchange import Expectation
from fitlaws.core.law import UNTESTED, Failure, FollowUp, LawResult, Violation
from fitlaws.core.operation import AnyOperation, Case
from fitlaws.core.registry import JUDGED
from fitlaws.core.verdict import Verdict
from fitlaws.engine.batch import Batch


def _crash_symptom(message: str) -> str:
    """What stays the same from one crash of a fault to the next: the kind of error, and where it arose."""
    kind = re.match(r"[\w.]+(?=:)", message)
    place = re.search(r"\(in [^()]*\)$", message)
    return " ".join([kind[0] if kind else "crash", *([re.sub(r":\d+", "", place[0])] if place else [])])


Judging = Generator[Sequence[Case], list[object], None]
"""Yields requests and is sent their answers, until the batch has its verdicts."""


class _Terms:
    """How one operation is judged."""

    def __init__(self, operation: AnyOperation, dialect: Dialect) -> None:
        self.study, self.dialect = operation.study, dialect
        judged = [it for it in operation.laws if it.is_judged(dialect)]
        self.laws = [(it.name, it.check) for it in judged]
        self.not_stepwise = [(it.name, it.check) for it in judged if not it.stepwise]


class _Round:
    """The further requests that laws have made, to be sent together."""

    def __init__(self) -> None:
        self.requests: list[Case] = []
        self.laws: list[tuple[Verdict, str, Expectation | FollowUp]] = []
        """In the order of their requests."""

    def advance(self, verdict: Verdict, law: str, follow_up: FollowUp, reply: object) -> bool:
        """Returns whether the law has broken."""
        try:
            self.requests.append(follow_up.send(reply))
        except StopIteration as stop:
            outcome: LawResult = stop.value
            if outcome is None:
                verdict.held.append(law)
            elif outcome is not UNTESTED:
                verdict.broken[law] = outcome
                return True
        else:
            self.laws.append((verdict, law, follow_up))
        return False


@mypyc_attr(allow_interpreted_subclasses=True)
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
        self._terms = {op: _Terms(JUDGED[op], dialect) for op, dialect in self.dialects.items()}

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
        return [name for name, _ in self._terms[op].laws]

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
        further = _Round() if batch.follow else None
        batch.verdicts = [self.rule(case, it, further) for case, it in zip(batch.cases, answers, strict=True)]
        while further and further.requests:
            further = self._settle(further, self._accept(batch, further.requests, (yield further.requests)))

    def _settle(self, asked: _Round, replies: list[object]) -> _Round:
        """Gives each law the replies to its requests. Returns what the laws ask next."""
        further, at = _Round(), 0
        for verdict, law, waiting in asked.laws:
            if not isinstance(waiting, Expectation):
                if further.advance(verdict, law, waiting, replies[at]):
                    self._find_witness(verdict, law, asked.requests[at], replies[at])
                at += 1
                continue
            tested = False
            for request in waiting.cases:
                reply = replies[at]
                at += 1
                if reply == waiting.answer:
                    tested = True
                elif type(reply) is not Failure and law not in verdict.broken:
                    detail = waiting.detail(request, reply)
                    verdict.broken[law] = Violation(waiting.symptom, detail, waiting.answer)
                    self._find_witness(verdict, law, request, reply)
            if tested and law not in verdict.broken:
                verdict.held.append(law)
        return further

    def rule(self, case: Case, answer: object, further: _Round | None = None) -> Verdict:
        """The laws' verdict on an answer. Laws that need more ask for it in `further`, if that is given."""
        terms = self._terms[case.op]
        laws = terms.laws
        held: list[str] = []
        verdict = Verdict(case, answer, held, {})
        if type(answer) is Failure:
            if answer.type == "crash":
                detail = f"crashed: {answer.message}"
                verdict.broken[laws[0][0]] = Violation(_crash_symptom(answer.message), detail, "an answer")
                return verdict
            if not case.operation.judges_refusals:
                return verdict
        exchange = terms.study(case, answer, terms.dialect)
        if exchange.held_stepwise is not None:
            verdict.held = held = exchange.held_stepwise
            laws = terms.not_stepwise
        for name, check in laws:
            outcome = check(exchange)
            if outcome is None:
                held.append(name)
            elif outcome is UNTESTED:
                continue
            elif isinstance(outcome, Expectation):
                if further:
                    further.requests.extend(outcome.cases)
                    further.laws.append((verdict, name, outcome))
            elif isinstance(outcome, Violation):
                verdict.broken[name] = outcome
            elif further and further.advance(verdict, name, outcome, None) and verdict.law == name:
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

"""What a run has judged, and whether that is enough for a verdict."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable

from fitlaws.core.operation import Failure
from fitlaws.core.verdict import Verdict

_FEW = 20
"""So few cases can be mostly refused by chance."""


class Tally:
    def __init__(self) -> None:
        self.sent: Counter[str] = Counter()
        self.checked: Counter[str] = Counter()
        self.tested: Counter[str] = Counter()
        """The checked cases on which a law had more to say than that nothing crashed."""
        self.refused: Counter[str] = Counter()
        self.refusals: dict[str, str] = {}
        """For each operation, one message that it was refused with."""
        self.held: Counter[str] = Counter()
        self.broken: Counter[str] = Counter()
        self.classes: dict[str, Counter[str]] = defaultdict(Counter)

    def count(self, verdicts: Iterable[Verdict]) -> None:
        for verdict in verdicts:
            op = verdict.case["op"]
            self.sent[op] += 1
            if verdict.judged:
                self.checked[op] += 1
                self.tested[op] += verdict.tested
                self.held.update(verdict.held)
                self.broken.update(verdict.broken.keys())
                self.classes[op].update({*verdict.traits, *verdict.operation.classes(verdict.case)})
            elif isinstance(verdict.answer, Failure):
                self.refused[op] += 1
            if isinstance(verdict.answer, Failure) and not verdict.broken:
                self.refusals.setdefault(op, verdict.answer.message)


def shortfall(sent: int, tested: int, least: float, refusal: str | None, drawn: bool = True) -> str | None:
    """Why an operation was hardly judged, if it was."""
    if not least or not sent or (tested and ((drawn and sent < _FEW) or tested >= least * sent)):
        return None
    cause = f" One was turned down: {refusal}" if refusal is not None else ""
    judged = f"only {tested:,}" if tested else "none"
    return f"{judged} of {sent:,} cases could be judged, and min_judged asks for {least:.0%}.{cause}"

"""What a run has judged, and whether that is enough for a verdict."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain

from fitlaws.core.law import Failure
from fitlaws.core.verdict import Verdict

_FEW = 20
"""So few cases can be mostly refused by chance."""


Counts = dict[str, dict[str, int]]


class Tally:
    """Its counters are views of `counts`, which a long search sends on and stores under these names."""

    def __init__(self, counts: Counts | None = None, refusals: dict[str, str] | None = None) -> None:
        self.counts = defaultdict(Counter[str], {name: Counter(it) for name, it in (counts or {}).items()})
        self.sent, self.checked, self.refused = (self.counts[it] for it in ("sent", "checked", "refused"))
        self.tested = self.counts["tested"]
        """The checked cases on which a law had more to say than that nothing crashed."""
        self.sampled = self.counts["sampled"]
        """The checked cases whose classes of input were counted."""
        self.laws = self.counts["laws"]
        """The cases on which each law held or broke."""
        self.unsorted = self.counts["unsorted"]
        """The failures that no finding lists, as there were too many findings, by each law broken."""
        self.broken: Counter[str] = Counter()
        """Not stored, since an earlier run's failures may have been fixed."""
        self.refusals = refusals or {}
        """For each operation, one message that it was refused with."""

    def drain(self) -> Counts:
        """The counts since the last call."""
        counts = {name: dict(it) for name, it in self.counts.items() if it}
        for counter in self.counts.values():
            counter.clear()
        return counts

    def classes(self, op: str) -> Counter[str]:
        return self.counts[f"classes {op}"]

    def count(self, verdicts: Sequence[Verdict], sampled: int | None = None) -> None:
        """The verdicts are of one operation. Classes are counted for the first `sampled`, or for all."""
        if not verdicts:
            return
        op = verdicts[0].case.op
        broken = [law for it in verdicts for law in it.broken]
        self.broken.update(broken)
        self.laws.update(chain(broken, *[it.held for it in verdicts]))
        self.sent[op] += len(verdicts)
        self.tested[op] += sum([it.tested for it in verdicts])
        self.checked.update([op for it in verdicts if it.held or it.broken])
        for verdict in [it for it in verdicts if type(it.answer) is Failure and not it.broken]:
            self.refusals.setdefault(op, verdict.answer.message)
            self.refused.update([] if verdict.held else [op])
        sample = [it for it in verdicts[:sampled] if it.judged]
        self.sampled[op] += len(sample)
        self.classes(op).update(chain(*[it.classes for it in sample]))

    def shortfall(self, op: str, least: float, drawn: bool = True) -> str | None:
        """Why an operation was hardly judged, if it was. Its cases were `drawn` at random, or given."""
        sent, tested = self.sent[op], self.tested[op]
        if not least or not sent or (tested and ((drawn and sent < _FEW) or tested >= least * sent)):
            return None
        cause = f" One was turned down: {self.refusals[op]}" if op in self.refusals else ""
        judged = f"only {tested:,}" if tested else "none"
        return f"{judged} of {sent:,} cases could be judged, and min_judged asks for {least:.0%}.{cause}"

"""The unit in which cases pass through the engine."""

from collections.abc import Sequence

from attrs import define, field

from fitlaws.core.operation import Case
from fitlaws.core.verdict import Verdict


@define(eq=False)
class Batch:
    """Cases that are sent together, and what came of them."""

    cases: Sequence[Case]
    follow: bool = True
    """Whether the laws that need further requests are checked too."""
    sampled: int | None = None
    """How many of the first cases have their classes of input counted, if not all."""
    remembered: int | None = None
    """How many of the last verdicts are kept to test diagnoses on, if not all. It is never 0."""
    verdicts: list[Verdict] = field(factory=list)
    requests: int = 0
    seconds: float = 0.0

    @property
    def examples(self) -> list[Verdict]:
        return self.verdicts if self.remembered is None else self.verdicts[-self.remembered :]

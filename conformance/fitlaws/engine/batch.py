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
    verdicts: list[Verdict] = field(factory=list)
    requests: int = 0
    seconds: float = 0.0

"""What a run tells a worker at its start."""

from __future__ import annotations

from attrs import field, frozen

from fitlaws.core.operation import Case
from fitlaws.formats.baseline import Entry
from fitlaws.formats.settings import MIN_JUDGED


@frozen(kw_only=True)
class Job:
    target: str
    stream: str
    """The seed of the worker's choices. No two workers, anywhere, are given the same."""
    ops: tuple[str, ...]
    required: tuple[str, ...] = ()
    """The operations that were asked for by name."""
    laws: tuple[str, ...] = ()
    """The laws that the user added, which the worker must have too."""
    against: str | None = None
    ordinary: bool = False
    coverage: bool = False
    min_judged: float = MIN_JUDGED
    timeout: float | None = None
    baseline: list[Entry] = field(factory=list)
    saved: list[Case] = field(factory=list)
    recheck: bool = True
    """Whether to run the baseline's recorded cases. Not if another worker has reported on them."""
    scopes: bool = True
    place: int = 0
    places: int = 1
    """The scopes are shared out among this many workers, of which this is number `place`."""
    exhausted: dict[str, list[str]] = field(factory=dict)
    """The scopes that need no second pass, by the edition of the system that they were tried on."""
    crash_log: str = ""
    """The name of the file in which a worker that dies leaves its last requests for the next one."""

    @property
    def name(self) -> str:
        """The name of its state in the store. Searches that judge differently keep their findings apart."""
        against = f" --against {self.against}" if self.against else ""
        return self.target + against + " --ordinary" * self.ordinary

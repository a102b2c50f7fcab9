"""What an import left out or assumed."""

from __future__ import annotations

from collections import defaultdict

_EXAMPLES = 3


class Notes:
    """One line for each sort of remark, however many objects it is about, and in whatever order they came."""

    def __init__(self) -> None:
        self._subjects: dict[str, set[str]] = defaultdict(set)

    def left_out(self, what: str, subject: str) -> None:
        self._subjects[f"Left out {what}"].add(subject)

    def remark(self, what: str, subject: str) -> None:
        self._subjects[what].add(subject)

    def lines(self) -> list[str]:
        lines = []
        for what, subjects in sorted(self._subjects.items()):
            more = f" and {len(subjects) - _EXAMPLES:,} more" if len(subjects) > _EXAMPLES else ""
            lines.append(f"{what}: {', '.join(sorted(subjects)[:_EXAMPLES])}{more}")
        return lines

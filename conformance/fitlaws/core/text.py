"""Small helpers for text that people read."""

from collections.abc import Sequence


def columns(rows: Sequence[Sequence[str]]) -> list[str]:
    """Rows of equal length, lined up. No cell is padded beyond 100 characters."""
    widths = [min(max(map(len, column)), 100) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]

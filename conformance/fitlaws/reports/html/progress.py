"""A fuzz run's progress over time, as lines in a square of 100 by 100."""

from __future__ import annotations

from typing import Literal

from attrs import frozen

from fitlaws.reports.types import Moment

MAX_POINTS = 400
_Series = Literal["checked", "behaviours", "findings"]
_SERIES: dict[_Series, str] = {
    "checked": "Cases checked",
    "behaviours": "Behaviours reached",
    "findings": "Findings",
}


@frozen
class Chart:
    name: str
    title: str
    points: str
    last: int
    top: int
    seconds: float


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{float(seconds):.1f}".removesuffix(".0") + " s"
    minutes = round(seconds / 60)
    return f"{minutes} min" if minutes < 120 else f"{minutes // 60} h {minutes % 60:02} min"


def charts(timeline: list[Moment]) -> list[Chart]:
    if not timeline:
        return []
    stride = -(-len(timeline) // MAX_POINTS)
    samples = [*timeline[:-1:stride], timeline[-1]]
    return [_chart(name, title, samples) for name, title in _SERIES.items()]


def _chart(name: _Series, title: str, samples: list[Moment]) -> Chart:
    seconds = max(sample["seconds"] for sample in samples)
    top = max(sample[name] for sample in samples)
    points = [(0.0, 100.0)]
    for sample in samples:
        x = float(100 * sample["seconds"] / seconds) if seconds else 100.0
        if name == "findings":  # They come one at a time, so the line has steps.
            points.append((x, points[-1][1]))
        points.append((x, 100 - 100 * sample[name] / (top or 1)))
    line = " ".join(f"{x:.2f},{y:.2f}" for x, y in points)
    return Chart(name, title, line, samples[-1][name], top, seconds)

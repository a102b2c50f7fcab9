"""A task's demand, spread over containers, phases and overhead."""

from __future__ import annotations

from typing import Any

from fitlaws.domains.cluster.options import CaseOptions, Kind


def split_into_parts(options: CaseOptions, request: dict[Kind, int]) -> list[dict[str, Any]]:
    """Parts whose peak is `request`, or one step more while an init part runs."""
    source, allowed = options.source, options.dialect.parts
    early: list[str] = [phase for phase in ("init", "sidecar") if phase in allowed]
    phases = [source.pick(early) for _ in range(source.below(source.size(3) + 1))] if early else []
    phases += ["main"] * source.between(1, 2)
    if "overhead" in allowed and source.chance(0.4):
        phases.append("overhead")
    parts: list[dict[str, Any]] = [{"phase": phase, "reservation": {}} for phase in phases]
    for kind, total in request.items():
        shares = _shares(options, kind, phases, min(total, kind.largest))
        for part, steps in zip(parts, shares, strict=True):
            if steps or (not total and part["phase"] == "main"):
                part["reservation"][kind.name] = kind.amount(steps)
    return parts


def _shares(options: CaseOptions, kind: Kind, phases: list[str], total: int) -> list[int]:
    source = options.source
    shares = [0] * len(phases)
    lasting = [
        index
        for index, phase in enumerate(phases)
        if phase != "init" and not (phase == "overhead" and kind.named)
    ]
    # Where an init part sets the peak, the lasting parts need less than the total.
    left = kind.up_to(total) if total and "init" in phases else total
    for index in source.sample(lasting, len(lasting)):
        shares[index] = source.below(left + 1)
        left -= shares[index]
    shares[phases.index("main")] += left
    beside = shares[-1] if phases[-1] == "overhead" else 0
    for index, phase in enumerate(phases):
        if phase == "sidecar":
            beside += shares[index]
        elif phase == "init" and total > beside:
            shares[index] = kind.near(total - beside) if source.chance(0.6) else kind.up_to(total - beside)
    return shares

"""A law that a user added must run. These are the entries of `unjudged` for those that did not."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from fitlaws.core.registry import HOW_TO_LOAD, LAWS
from fitlaws.reports.types import LawRecord, Unjudged


def untested(laws: Iterable[LawRecord]) -> list[Unjudged]:
    return [
        {"operation": it["operation"], "law": it["name"], "cause": f"{it['name']} never ran: {it['reason']}"}
        for it in laws
        if it.get("required") and it["status"] in ("unsupported", "unchecked")
    ]


def out_of_reach(names: Iterable[str], operations: Collection[str]) -> list[Unjudged]:
    """`names` were registered in the process of an adapter, where nothing is judged."""
    cause = f"never ran: only the adapter's own process has it. {HOW_TO_LOAD}"
    lost = [(name.partition(".")[0], name) for name in names if name not in LAWS]
    return [{"operation": op, "cause": f"{name} {cause}"} for op, name in lost if op in operations]

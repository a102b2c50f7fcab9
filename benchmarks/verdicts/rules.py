"""Stateless rules, shared by placement, eviction and resizing."""

from collections.abc import Sequence
from fractions import Fraction
from typing import cast

from .model import Amount, Counts, Json, Node, Resources


class Rules:
    def __init__(self, faults: frozenset[str]) -> None:
        self.faults = faults

    def enough(self, want: Amount, have: Amount) -> bool:
        if "tolerance-of-one-unit" in self.faults:
            return want - have <= Fraction(1, 1000)
        return want <= have

    def all_there(self, want: Sequence[str], have: Sequence[str]) -> bool:
        if "ids-not-a-superset" in self.faults:
            return not set(want) > set(have)
        if "ids-must-be-in-order" in self.faults:
            rest = iter(have)
            return all(it in rest for it in want)
        return set(want) <= set(have)

    def has_resource(self, want: Resources, available: Resources) -> bool:
        for kind, wanted in want.items():
            if not wanted:
                if "zero-ends-the-check" in self.faults:
                    break
                continue
            have = available.get(kind, 0)
            if isinstance(wanted, list) and "number-read-as-ids-crashes" in self.faults:
                covered = self.all_there(wanted, cast("list[str]", have or []))
            elif isinstance(wanted, list):
                covered = self.all_there(wanted, have if isinstance(have, list) else [])
            else:
                covered = not isinstance(have, list) and self.enough(wanted, have)
            if not covered:
                return False
        return True

    def satisfies(self, node: Node, constraints: list[Json]) -> bool:
        if "unlabelled-node-matches" in self.faults and not node.labels:
            return True
        for constraint in constraints:
            if "missing-label-crashes" in self.faults and node.labels:
                value: str | None = node.labels[constraint["label"]]
            else:
                value = node.labels.get(constraint["label"])
            if "value-under-any-label" in self.faults and constraint["value"] in node.labels.values():
                value = constraint["value"]
            if (value == constraint["value"]) != (constraint["op"] == "=="):
                return False
        return True

    def demand(self, parts: list[Json]) -> Counts:
        """The most that a task made of parts needs at one time, kind by kind."""
        listing = parts
        if "kinds-of-main-only" in self.faults:
            listing = [part for part in parts if part["phase"] == "main"]
        kinds = dict.fromkeys(kind for part in listing for kind in part["reservation"])
        return {kind: self._peak(parts, kind) for kind in kinds}

    def _peak(self, parts: list[Json], kind: str) -> Amount:
        total: Counts = {"main": 0, "sidecar": 0, "overhead": 0}
        startup: Amount = 0
        if "sidecar-order-ignored" in self.faults:
            parts = sorted(parts, key=lambda part: part["phase"] == "init")
        for part in parts:
            if "unlisted-kind-crashes-demand" in self.faults:
                amount = part["reservation"][kind]
            else:
                amount = part["reservation"].get(kind, 0)
            if part["phase"] == "sidecar" and "last-sidecar-wins" in self.faults:
                total["sidecar"] = amount
            elif part["phase"] != "init":
                total[part["phase"]] += amount
            elif "last-init-wins" in self.faults:
                startup = total["sidecar"] + amount
            else:
                startup = max(startup, total["sidecar"] + amount)
        steady = total["main"] + total["sidecar"]
        if "overhead-misses-init" in self.faults:
            return max(startup, steady + total["overhead"])
        return max(startup, steady) + total["overhead"]

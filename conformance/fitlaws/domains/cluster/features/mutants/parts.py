"""Faults in adding up a task's parts."""

from collections.abc import Sequence

from attrs import evolve

from fitlaws.core.registry import mutant
from fitlaws_models import Part
from fitlaws_models.cluster import Phase
from fitlaws_models.demand import Demand
from fitlaws_models.resources import Count


def _recast(parts: Sequence[Part], old: Phase, new: Phase) -> list[Part]:
    return [evolve(part, phase=new) if part.phase == old else part for part in parts]


@mutant("init-parts-ignored", "init parts needed nothing", "wrong sums")
class InitPartsIgnored(Demand):
    def peak(self, parts: Sequence[Part], kind: str) -> Count:
        return super().peak([part for part in parts if part.phase != "init"], kind)


@mutant("init-parts-summed", "init parts ran beside the main ones", "wrong sums")
class InitPartsSummed(Demand):
    def peak(self, parts: Sequence[Part], kind: str) -> Count:
        return super().peak(_recast(parts, "init", "main"), kind)


@mutant("sidecars-as-init", "sidecars ended like init parts", "wrong sums")
class SidecarsAsInit(Demand):
    def peak(self, parts: Sequence[Part], kind: str) -> Count:
        return super().peak(_recast(parts, "sidecar", "init"), kind)


@mutant("sidecars-as-main", "sidecars started only after every init part", "wrong sums")
class SidecarsAsMain(Demand):
    def peak(self, parts: Sequence[Part], kind: str) -> Count:
        return super().peak(_recast(parts, "sidecar", "main"), kind)


@mutant("overhead-ignored", "overhead were left out", "wrong sums")
class OverheadIgnored(Demand):
    def peak(self, parts: Sequence[Part], kind: str) -> Count:
        return super().peak([part for part in parts if part.phase != "overhead"], kind)


@mutant("largest-main-only", "only the largest main part counted", "wrong sums")
class LargestMainOnly(Demand):
    def peak(self, parts: Sequence[Part], kind: str) -> Count:
        return super().peak(_recast(parts, "main", "init"), kind)

"""What the benchmark asks of one fault, or of one pair."""

from __future__ import annotations

from itertools import product
from pathlib import Path
from random import Random

from attrs import frozen

from .runs import Runs


@frozen
class Single:
    findings: int
    named: list[list[str]]
    """The mutants of each diagnosis."""
    wrong: list[list[str]]


@frozen
class Pair:
    baselined: bool
    """Whether the second fault is red, with the first in the baseline."""
    against: bool
    """Whether it is red against the scheduler with the first alone."""
    shows: bool


@frozen
class Bench:
    runs: Runs
    folder: Path
    seed: int
    """Of each baseline. Checks use later ones."""

    def single(self, fault: str) -> Single:
        findings = self.runs.check([fault], self.seed + 1)["findings"]
        named = [it for it in findings if it["mutants"]]
        wrong = [it["mutants"] for it in named if self.runs.refutes(fault, it)]
        return Single(len(findings), [it["mutants"] for it in named], wrong)

    def baseline(self, fault: str) -> Path:
        path = self.folder / f"{fault}.json"
        if not path.exists():
            self.runs.write_baseline([fault], self.seed, path)
        return path

    def pair(self, first: str, second: str) -> Pair:
        """A stale entry does not count as red: the second fault must be a finding."""
        both, seed = [first, second], self.seed + 1
        baselined = self.runs.check(both, seed, self.baseline(first), until_red=True)["findings"]
        against = self.runs.check(both, seed, against=[first], until_red=True)["findings"]
        return Pair(bool(baselined), bool(against), self.runs.shows(first, second, seed))

    def unchanged(self, fault: str, seed: int) -> list[str]:
        """The false alarms."""
        report = self.runs.check([fault], seed, self.baseline(fault))
        alarms = [f"{it['law']}: {it['needs'] or it['evidence']}" for it in report["findings"]]
        return alarms or ([f"status {report['status']}"] if report["status"] else [])


def draw_pairs(
    runs: Runs, firsts: list[str], faults: list[str], count: int, seed: int
) -> list[tuple[str, str, bool]]:
    """At random, but two in three among the pairs whose faults most often break the same law."""
    laws = {fault: runs.commonest_law(fault) for fault in faults}
    pairs = [(one, other, laws[one] == laws[other]) for one, other in product(firsts, faults) if one != other]
    rng, alike = Random(seed), -(-2 * count // 3)
    same, different = [it for it in pairs if it[2]], [it for it in pairs if not it[2]]
    return rng.sample(same, alike) + rng.sample(different, count - alike)

"""Measures the verdicts. In `benchmarks/`: python -m verdicts singles pairs green"""

from __future__ import annotations

import argparse
from collections import Counter
from multiprocessing import Pool
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from .faults import FAULTS, HELD_OUT
from .measures import Bench, draw_pairs
from .runs import Runs


def baselined(faults: list[str]) -> list[str]:
    """Writing a baseline takes longest, so pairs and seeds share a sample of them."""
    return Random(options.seed).sample(faults, min(options.baselines, len(faults)))


def singles(bench: Bench, faults: list[str]) -> None:
    with Pool(options.jobs) as pool:
        results = dict(zip(faults, pool.map(bench.single, faults, 1), strict=True))
    for fault, result in results.items():
        if result.findings != 1 or result.named:
            print(f"  {fault}: {result}")
    counts = Counter(result.findings for result in results.values())
    print(f"Findings for each of {len(faults)} faults: {dict(sorted(counts.items()))}")
    named, wrong = (sum(len(getattr(it, key)) for it in results.values()) for key in ("named", "wrong"))
    print(f"Diagnoses: {named}, of which wrong: {wrong}")


def pairs(bench: Bench, faults: list[str]) -> None:
    drawn = draw_pairs(bench.runs, baselined(faults), faults, options.pairs, options.seed)
    with Pool(options.jobs) as pool:
        pool.map(bench.baseline, sorted({first for first, _, _ in drawn}), 1)
        results = pool.starmap(bench.pair, [pair[:2] for pair in drawn], 1)
    for pair, result in zip(drawn, results, strict=True):
        if not (result.baselined and result.against):
            print(f"  {pair[0]}, then {pair[1]}: {result}")
    print(f"{len(drawn)} pairs, {sum(same for _, _, same in drawn)} of them breaking the same law")
    print(f"Red with the first baselined: {sum(it.baselined for it in results)}")
    showing = [it for it in results if it.shows]
    print(f"Red with --against: {sum(it.against for it in showing)} of the {len(showing)} in which it shows")


def green(bench: Bench, faults: list[str]) -> None:
    faults = baselined(faults)
    turns = [(faults[number % len(faults)], options.seed + 1 + number) for number in range(options.seeds)]
    with Pool(options.jobs) as pool:
        pool.map(bench.baseline, sorted({fault for fault, _ in turns}), 1)
        results = pool.starmap(bench.unchanged, turns, 1)
    for (fault, seed), alarms in zip(turns, results, strict=True):
        if alarms:
            print(f"  {fault}, seed {seed}: {alarms}")
    print(f"Green with a fresh baseline: {results.count([])} of {len(turns)} seeds")


MEASURES = {"singles": singles, "pairs": pairs, "green": green}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("measures", nargs="+", choices=MEASURES)
parser.add_argument("--faults", choices=["first", "held-out", "all"], default="all")
parser.add_argument("--shuffle", action="store_true", help="Let the scheduler break ties at random.")
parser.add_argument("--cases", type=int, help="For each operation, if not the default.")
parser.add_argument("--baselines", type=int, default=14)
parser.add_argument("--pairs", type=int, default=42)
parser.add_argument("--seeds", type=int, default=100)
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--jobs", type=int, default=2)
parser.add_argument("--work", type=Path, help="A folder that keeps the baselines from one run to the next.")
options = parser.parse_args()

if __name__ == "__main__":
    chosen = {"first": FAULTS, "held-out": HELD_OUT, "all": FAULTS | HELD_OUT}[options.faults]
    with TemporaryDirectory() as folder:
        for name in options.measures:
            MEASURES[name](
                Bench(Runs(options.cases, options.shuffle), options.work or Path(folder), options.seed),
                list(chosen),
            )

"""On how many seeds do generated cases alone find, shrink and name SwarmKit's faults?

    python benchmarks/swarmkit_seeds.py [--seeds 20] [--cases N] [VERSION[=CHECKOUT] ...]

Exits with 1 if any seed misses a fault, blames a version that lacks it, or gives a wrong diagnosis.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

NEGATION, INVERSION, COMPLETED = "missing-negation", "inverted-comparison", "ended-tasks-hold"
FAULTS = {
    "904c221ac281": {NEGATION, INVERSION, COMPLETED},
    "a745a8755ce3": {INVERSION, COMPLETED},
    "e28e8ba9bc83": {INVERSION, COMPLETED},
    "dcda100a8261": {COMPLETED},
    "v2.1.2": {COMPLETED},
    "4e661c892e9c": set(),
}
DEFAULT_VERSIONS = ["904c221ac281", "e28e8ba9bc83", "dcda100a8261", "v2.1.2"]
IN_EVERY_VERSION = {
    "zero-needs-the-kind",
    "pending-tasks-charged",
    "stops-at-first-shortage",
    "stops-at-first-victim",
}


def findings(source: str, seed: int, cases: int | None) -> list[dict[str, Any]]:
    command = [sys.executable, "-m", "fitlaws", "check", f"swarmkit@{source}", f"--seed={seed}"]
    command += ["--op=has_resource", "--op=enforce", "--no-saved", "--no-baseline", "--json=report.json"]
    command += [f"--cases={cases}"] if cases else []
    with TemporaryDirectory() as folder:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if done.returncode not in (0, 1):
            sys.exit(done.stdout + done.stderr)
        found: list[dict[str, Any]] = json.loads(Path(folder, "report.json").read_text())["findings"]
    return found


def is_minimal(case: dict[str, Any]) -> bool:
    """One kind, and at most one task."""
    if case["op"] == "has_resource":
        return len({*case["want"], *case["available"]}) == 1
    kinds = {*case["node"]["resources"], *(kind for task in case["tasks"] for kind in task["reservation"])}
    return len(kinds) == 1 and len(case["tasks"]) <= 1


def complaints(version: str, found: list[dict[str, Any]]) -> list[str]:
    named = {mutant: finding for finding in found for mutant in finding["mutants"]}
    expected = FAULTS[version]
    founding = sorted(named.keys() & {NEGATION, INVERSION})
    return [
        *(f"missed {fault}" for fault in sorted(expected - named.keys())),
        *(f"wrongly diagnosed {fault}" for fault in sorted(named.keys() - expected - IN_EVERY_VERSION)),
        *(f"did not shrink {fault}" for fault in founding if not is_minimal(named[fault]["case"])),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("versions", nargs="*", default=DEFAULT_VERSIONS, help=", ".join(FAULTS))
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--cases", type=int, help="for each operation, in place of the default budget")
    options = parser.parse_args()

    status = 0
    for argument in options.versions:
        version, _, checkout = argument.partition("=")
        if version not in FAULTS:
            parser.error(f"the faults of {version} are not on record")
        source = str(Path(checkout).absolute()) if checkout else version
        tally: Counter[str] = Counter()
        for seed in range(1, options.seeds + 1):
            found = findings(source, seed, options.cases)
            problems = complaints(version, found)
            tally.update(right=int(not problems), unnamed=sum(not it["mutants"] for it in found))
            print(f"  {version} seed {seed}: {', '.join(problems) or 'right'}", file=sys.stderr, flush=True)
        print(
            f"{version}: right on {tally['right']} of {options.seeds} seeds; "
            f"{tally['unnamed']} findings in all had no diagnosis",
            flush=True,
        )
        status |= tally["right"] < options.seeds
    return status


if __name__ == "__main__":
    sys.exit(main())

"""Histories judged a second in process, beside another release: python benchmarks/history_rate.py PYTHON

PYTHON is that of an environment with the other release. The scheduler declares only what c5f9ac6 knows, so
both send it the same features. Each searches twice in one folder. The first search begins with the small
scopes, whose short histories are a larger share of a slower release's cases; the second skips them.
Exits with 1 if the ratio of the second is under the goal.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from fuzz_common import OneWorker, build
from verdicts.adapter import Adapter

GOAL, ROUNDS = 3, 7
SEARCH = [
    "fuzz",
    "versioned:Adapter",
    "--op=history",
    "--for=20s",
    "--workers=1",
    "--json=report.json",
]
VERSIONED = "from verdicts.adapter import Adapter\n\nAdapter.version = '1'\n"
"""Only for an adapter with a version does a search skip the scopes that an earlier one has exhausted."""


def rates(python: str) -> list[float]:
    found = []
    with TemporaryDirectory() as folder:
        Path(folder, "versioned.py").write_text(VERSIONED)
        environment = os.environ | {"PYTHONPATH": f"{folder}{os.pathsep}{Path(__file__).resolve().parent}"}
        for _ in range(2):
            command = [python, "-m", "fitlaws", *SEARCH]
            subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
            (report,) = json.loads(Path(folder, "report.json").read_text())["targets"]
            found.append(report["checked"] / report["seconds"])
    return found


def alone() -> float:
    """What the scheduler answers with nothing generated, copied or judged, which no search can exceed."""
    worker = OneWorker("verdicts.adapter:Adapter", ["history"], "alone", scopes=False)
    worker.search.run(until=lambda: worker.checked.total() > 5000)
    system, answered, seconds = Adapter(), 0, 0.0
    while answered < 30_000:
        requests = [it.arguments() for it in worker.search.picker.next().cases]
        started = time.perf_counter()
        for request in requests:
            system.history(request["events"])
        answered, seconds = answered + len(requests), seconds + time.perf_counter() - started
    return answered / seconds


if __name__ == "__main__":
    rounds = [(rates(sys.executable), rates(sys.argv[1]), alone()) for _ in range(ROUNDS)]
    print(build())
    for search, name in enumerate(["With the small scopes", "Without them"]):
        pairs = [(one[search], other[search]) for one, other, _ in rounds]
        ours, theirs = map(median, zip(*pairs, strict=True))
        print(f"{name}: {ours:,.0f} histories a second against {theirs:,.0f}, or {ours / theirs:.2f} times")
        print("  round by round:", *(f"{one / other:.2f}" for one, other in pairs))
    bare = median(it[2] for it in rounds)
    print(f"The scheduler alone answers {bare:,.0f}. Beside it, a history takes, in µs:")
    for name, each in {"this release": ours, "the other": theirs, "at the goal": GOAL * theirs}.items():
        print(f"{1e6 / each - 1e6 / bare:5.0f}  {name}")
    sys.exit(ours < GOAL * theirs)

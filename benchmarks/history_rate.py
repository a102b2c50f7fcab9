"""Histories judged a second in process, beside another release: python benchmarks/history_rate.py PYTHON

PYTHON is that of an environment with the other release. The scheduler declares only what c5f9ac6 knows, so
both send it the same features. Each searches for a minute in a new folder, so that starting up and the short
histories of the small scopes count for little. Exits with 1 if the ratio is under the goal.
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

GOAL, ROUNDS = 3, 5
SEARCH = ["fuzz", "verdicts.adapter:Adapter", "--op=history", "--for=60s", "--workers=1", "--json=out.json"]


def rate(python: str) -> float:
    with TemporaryDirectory() as folder:
        environment = os.environ | {"PYTHONPATH": str(Path(__file__).resolve().parent)}
        command = [python, "-m", "fitlaws", *SEARCH]
        subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
        (report,) = json.loads(Path(folder, "out.json").read_text())["targets"]
    return report["checked"] / report["seconds"]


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
    rounds = [(rate(sys.executable), rate(sys.argv[1]), alone()) for _ in range(ROUNDS)]
    ours, theirs, bare = map(median, zip(*rounds, strict=True))
    print(f"{build()}: {ours:,.0f} histories a second against {theirs:,.0f}, or {ours / theirs:.2f} times")
    print("  round by round:", *(f"{one / other:.2f}" for one, other, _ in rounds))
    print(f"The scheduler alone answers {bare:,.0f}. Beside it, a history takes, in µs:")
    for name, each in {"this release": ours, "the other": theirs, "at the goal": GOAL * theirs}.items():
        print(f"{1e6 / each - 1e6 / bare:5.0f}  {name}")
    sys.exit(ours < GOAL * theirs)

"""Histories judged a second in process, beside another release: python benchmarks/history_rate.py PYTHON

PYTHON is that of an environment with the other release. The scheduler declares only what c5f9ac6 knows, so
both send it the same features. Exits with 1 if the ratio is under the goal.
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

from fitlaws.core.operation import as_array
from fitlaws.core.wire import decode

GOAL, ROUNDS = 3, 3
SEARCH = [
    "fuzz",
    "verdicts.adapter:Adapter",
    "--op=history",
    "--for=20s",
    "--workers=1",
    "--json=report.json",
]


def rate(python: str) -> float:
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).resolve().parent)}
    with TemporaryDirectory() as folder:
        command = [python, "-m", "fitlaws", *SEARCH]
        subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
        (report,) = json.loads(Path(folder, "report.json").read_text())["targets"]
    return report["checked"] / report["seconds"]


def alone() -> float:
    """What the scheduler answers with nothing generated or judged, which no search can exceed."""
    worker = OneWorker("verdicts.adapter:Adapter", ["history"], "alone")
    worker.search.run(until=lambda: worker.checked.total() > 5000)
    requests = decode(as_array(it for _ in range(60) for it in worker.search.picker.next().cases))
    system, started = Adapter(), time.perf_counter()
    for request in requests:
        system.history(request["events"])
    return len(requests) / (time.perf_counter() - started)


if __name__ == "__main__":
    rounds = [(rate(sys.executable), rate(sys.argv[1])) for _ in range(ROUNDS)]
    ours, theirs = map(median, zip(*rounds, strict=True))
    print(build())
    print(f"{ours:,.0f} histories a second against {theirs:,.0f}: {ours / theirs:.2f} times")
    print(f"The scheduler alone answers {alone():,.0f}.")
    sys.exit(ours < GOAL * theirs)

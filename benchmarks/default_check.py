"""What a user waits for: python benchmarks/default_check.py [--against PYTHON] [TARGET…]

Each command is run in a new folder, after one run that builds and warms it. Times are also given as multiples
of starting Python and importing Hypothesis, measured in the same run. With --against, the Python of an
environment that has another release of fitlaws, they are given as multiples of that release's.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

IN_PROCESS = "verdicts.adapter:Adapter"
"""A Python object that is the same code for both releases, as the reference is not."""
os.environ["PYTHONPATH"] = str(Path(__file__).resolve().parent)


def seconds(argv: list[str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        subprocess.run(argv, cwd=folder, check=True, capture_output=True)
        return time.perf_counter() - start


def medians(commands: list[list[str]], runs: int) -> list[float]:
    """The commands take turns, as a machine's speed drifts."""
    rounds = [list(map(seconds, commands)) for _ in range(runs)]
    return list(map(statistics.median, zip(*rounds, strict=True)))


def warm_up(python: str, target: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        argv = [python, "-m", "fitlaws", "check", target, "--cases", "1", "--no-baseline"]
        subprocess.run(argv, cwd=folder, capture_output=True)


def main(targets: list[str], other: str | None) -> None:
    pythons = [sys.executable, *filter(None, [other])]
    (yardstick,) = medians([[sys.executable, "-c", "import hypothesis"]], 9)
    print(f"{'python -c import hypothesis':<46} {yardstick:6.2f} s")
    rows = [("fitlaws --help", ["--help"], 9)]
    for target in [IN_PROCESS, *targets]:
        for python in pythons:
            warm_up(python, target)
        rows.append((f"check {target}", ["check", target, "--seed", "0"], 3))
    for name, arguments, runs in rows:
        ours, *theirs = medians([[python, "-m", "fitlaws", *arguments] for python in pythons], runs)
        print(f"{name:<46} {ours:6.2f} s {ours / (theirs or [yardstick])[0]:7.2f}×", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("targets", nargs="*")
    parser.add_argument("--against", metavar="PYTHON")
    options = parser.parse_args()
    main(options.targets, options.against)

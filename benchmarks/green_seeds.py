"""Does a check with the baseline stay green on every seed, on a busy machine?

    python benchmarks/green_seeds.py [--seeds 20] [--busy N] [--settings pyproject.toml] TARGET ...

Exits with 1 if any seed has a new finding or a stale entry, or could not be judged.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory


def check(target: str, seed: int, settings: Path | None) -> tuple[bool, int, float]:
    """Whether it is green, the cases that were judged, and the seconds that it took."""
    command = [sys.executable, "-m", "fitlaws", "check", target, f"--seed={seed}", "--no-saved"]
    with TemporaryDirectory() as folder:
        if settings:
            shutil.copy(settings, Path(folder, "pyproject.toml"))
        started, report = time.monotonic(), Path(folder, "report.json")
        done = subprocess.run([*command, f"--json={report}"], cwd=folder, capture_output=True, text=True)
        checked = json.loads(report.read_text())["checked"] if report.exists() else 0
    if done.returncode:
        print(done.stdout, done.stderr, file=sys.stderr, flush=True)
    return done.returncode == 0, checked, time.monotonic() - started


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("targets", nargs="+")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--busy", type=int, default=os.cpu_count(), help="idle loops; one a core by default")
    parser.add_argument("--settings", type=Path, help="a pyproject.toml to run with")
    options = parser.parse_args()

    status = 0
    with ExitStack() as stack:
        for _ in range(options.busy):
            loop = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            stack.callback(loop.kill)
        for target in options.targets:
            runs = [check(target, seed, options.settings) for seed in range(1, options.seeds + 1)]
            greens, cases, seconds = zip(*runs, strict=True)
            green, load = sum(greens), os.getloadavg()[1]
            print(f"{target}: green on {green} of {options.seeds} seeds, at a load of {load:.1f}", end="; ")
            print(f"at least {min(cases):,} cases, in a median {median(seconds):.0f} s", flush=True)
            status |= green < options.seeds
    return status


if __name__ == "__main__":
    sys.exit(main())

"""Does a check with the baseline stay green on every seed, on a busy machine?

    python benchmarks/green_seeds.py [--seeds 20] [--busy N] TARGET ...

Exits with 1 if any seed has a new finding or a stale entry, or could not be judged.
"""

import argparse
import os
import subprocess
import sys
from contextlib import ExitStack
from tempfile import TemporaryDirectory


def is_green(target: str, seed: int) -> bool:
    command = [sys.executable, "-m", "fitlaws", "check", target, f"--seed={seed}", "--no-saved"]
    with TemporaryDirectory() as folder:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        print(done.stdout, done.stderr, file=sys.stderr, flush=True)
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("targets", nargs="+")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--busy", type=int, default=os.cpu_count(), help="idle loops; one a core by default")
    options = parser.parse_args()

    status = 0
    with ExitStack() as stack:
        for _ in range(options.busy):
            loop = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            stack.callback(loop.kill)
        for target in options.targets:
            green = sum(is_green(target, seed) for seed in range(1, options.seeds + 1))
            load = os.getloadavg()[2]
            print(f"{target}: green on {green} of {options.seeds} seeds, at a load of {load:.1f}", flush=True)
            status |= green < options.seeds
    return status


if __name__ == "__main__":
    sys.exit(main())

"""What a user waits for: python benchmarks/default_check.py [TARGET…]

Each command is run in a new folder, after one run that builds and warms it. Times are also given as multiples
of starting Python and importing Hypothesis, measured in the same run.
"""

import statistics
import subprocess
import sys
import tempfile
import time

FITLAWS = [sys.executable, "-m", "fitlaws"]
IN_PROCESS = (
    "fitlaws.adapters.reference:Reference"  # Every operation, by the path that a user's object takes.
)


def seconds(argv: list[str], runs: int) -> float:
    times = []
    for _ in range(runs):
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            subprocess.run(argv, cwd=folder, check=True, capture_output=True)
            times.append(time.perf_counter() - start)
    return statistics.median(times)


def main(targets: list[str]) -> None:
    yardstick = seconds([sys.executable, "-c", "import hypothesis"], 9)
    print(f"{'python -c import hypothesis':<46} {yardstick:6.2f} s")
    rows = [("fitlaws --help", [*FITLAWS, "--help"], 9)]
    for target in [IN_PROCESS, *targets]:
        seconds([*FITLAWS, "check", target, "--cases", "1"], 1)
        rows.append((f"check {target}", [*FITLAWS, "check", target, "--seed", "0"], 1))
    for name, argv, runs in rows:
        taken = seconds(argv, runs)
        print(f"{name:<46} {taken:6.2f} s {taken / yardstick:7.1f}×", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])

"""The rate of two workers over that of one, in process. It needs two idle cores."""

import argparse
import subprocess
import sys
import tempfile
import time
from statistics import median

from fuzz_common import fuzz, table

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--seconds", type=float, default=6)
parser.add_argument("--rounds", type=int, default=3)
options = parser.parse_args()


def rate(workers):
    with tempfile.TemporaryDirectory() as folder:
        record = fuzz(folder, "reference", "--for", str(options.seconds), "--workers", str(workers))
    return record["checked"] / record["seconds"]


def bare_loops(count):
    """What the machine itself gives: its two cores may be two threads of one."""
    loop = [sys.executable, "-c", "for i in range(4_000_000): {'a': [i]}.get('a')"]
    started = time.perf_counter()
    for process in [subprocess.Popen(loop) for _ in range(count)]:
        process.wait()
    return count / (time.perf_counter() - started)


rounds = [(rate(1), rate(2), bare_loops(2) / bare_loops(1)) for _ in range(options.rounds)]
rows = [[f"{one:,.0f}", f"{two:,.0f}", f"{two / one:.2f}", f"{bare:.2f}"] for one, two, bare in rounds]
table(["one worker /s", "two workers /s", "ratio", "two bare loops over one"], rows)
print(f"\nMedian ratio: {median(two / one for one, two, _ in rounds):.2f}")

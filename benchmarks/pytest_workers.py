"""What `pytest -n 2` saves on one suite's search: python benchmarks/pytest_workers.py [CASES]

The system is the scheduler in `verdicts`, in process. It exits 1 if the ratio is over 0.65.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

LIMIT, ROUNDS = 0.65, 3
SUITE = (
    "import fitlaws\ntest_laws = fitlaws.suite('verdicts.adapter:Adapter', operations=['history'], cases={})"
)


def seconds(cases: int, workers: int) -> float:
    command = [sys.executable, "-m", "pytest", "-n", str(workers), "--hypothesis-seed", "0"]
    environment = os.environ | {
        "PYTHONPATH": str(Path(__file__).resolve().parent),
        "PYTHONDONTWRITEBYTECODE": "",
    }
    with TemporaryDirectory() as folder:
        Path(folder, "test_laws.py").write_text(SUITE.format(cases))
        started = time.perf_counter()
        subprocess.run(command, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - started


if __name__ == "__main__":
    count, ratios = int(sys.argv[1]) if sys.argv[1:] else 86_000, []
    seconds(100, 2)  # Caches the bytecode.
    for _ in range(ROUNDS):
        serial, shared = seconds(count, 0), seconds(count, 2)
        ratios.append(shared / serial)
        print(f"serial {serial:.1f} s, two workers {shared:.1f} s: {ratios[-1]:.2f}×", flush=True)
    sys.exit(median(ratios) > LIMIT)

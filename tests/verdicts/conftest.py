import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[2] / "benchmarks"))

TINY = """
import sys
sys.path.insert(0, {folder!r})
from verdicts.adapter import Adapter
ADAPTER = Adapter(*{faults!r}, shuffle={shuffle!r})
"""


@pytest.fixture
def tiny(project, root):
    """Writes an adapter for the benchmark's scheduler with some faults, and returns its target."""

    def write(*faults, shuffle=False):
        name = "_".join(["tiny", *faults, *["shuffled"] * shuffle]).replace("-", "_")
        project(f"{name}.py", TINY.format(folder=str(root / "benchmarks"), faults=faults, shuffle=shuffle))
        return f"{name}.py:ADAPTER"

    return write


@pytest.fixture
def check(command):
    def run(target, *options, seed=1, cases=400):
        fixed = ["--seed", seed, "--cases", cases, "--no-saved", "--json", "report.json"]
        return command("check", target, *fixed, *options)

    return run

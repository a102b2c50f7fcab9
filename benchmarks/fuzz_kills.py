"""Kills a search at random moments, and counts the findings that it had announced and `report` lacks."""

import argparse
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

from fuzz_common import FITLAWS

from fitlaws.core.registry import MUTANTS

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--kills", type=int, default=20)
parser.add_argument("--seed", type=int, default=0)
options = parser.parse_args()
rng = Random(options.seed)


def killed_run(folder, target):
    """Within a second of the first finding, a kill follows: for the whole group, or the run alone."""
    command = [*FITLAWS, "fuzz", target, "--for", "1m", "--workers", "1"]
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=folder, start_new_session=True, **pipes) as run:
        said = next((line for line in run.stderr if line.startswith("FOUND")), "")
        time.sleep(rng.choice((0, rng.random() / 50, rng.random())))
        rng.choice((os.kill, os.killpg))(run.pid, signal.SIGKILL)
        said += run.stderr.read()
    return {(target, name) for name in re.findall(r"FOUND .*cases/(\w+)\.json", said)}


announced, lost = set(), set()
with tempfile.TemporaryDirectory() as folder:
    for _ in range(options.kills):
        # Fresh faults each time, so that there is always something to announce and more on the way.
        announced |= killed_run(folder, "mutant:" + "+".join(rng.sample(sorted(MUTANTS), 3)))
        subprocess.run([*FITLAWS, "report", "--json", "report.json"], cwd=folder, capture_output=True)
        report = Path(folder, "report.json")
        lost |= announced - {(it["target"], it["id"]) for it in json.loads(report.read_text())["findings"]}
        report.unlink()
print(f"{options.kills} kills, {len(announced)} findings announced, {len(lost)} lost")
sys.exit(bool(lost))

"""What the benchmarks of the long search share."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import HealthCheck, Phase, settings

from fitlaws.adapters.python import TIMEOUT
from fitlaws.fuzz.job import Job
from fitlaws.fuzz.messages import Counted, Reported
from fitlaws.fuzz.restartable import RestartableAdapter
from fitlaws.fuzz.search import Search
from fitlaws.targets._target import Target

SIMPLE = Path(__file__).with_name("simple_adapter.py").absolute()
IN_PROCESS = f"{SIMPLE}:Simple"
PIPED = "cmd:" + shlex.join([sys.executable, str(SIMPLE)])
FITLAWS = [sys.executable, "-m", "fitlaws"]


def plain_settings(examples):
    """Hypothesis at its quickest: no database, no deadline, no health checks and no shrinking."""
    return settings(
        max_examples=examples,
        database=None,
        derandomize=False,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )


class OneWorker:
    """A worker's search in this process, with its messages gathered instead of sent."""

    def __init__(self, spec, ops, stream, crash_log=None, baseline=(), scopes=True):
        self.checked = Counter()
        self.findings = []
        self.adapter = RestartableAdapter(Target(spec).open, TIMEOUT, crash_log)
        job = Job(target=spec, stream=stream, ops=tuple(ops), baseline=list(baseline), scopes=scopes)
        self.search = Search(job, self.adapter, self._hear)

    def _hear(self, message):
        if isinstance(message, Counted):
            self.checked.update(message.counts.get("checked", {}))
        elif isinstance(message, Reported):
            self.findings.append(message.finding)


def fuzz(folder, *arguments):
    """Run the real command in a folder, and return its target's part of the report."""
    Path(folder).mkdir(exist_ok=True)
    command = [*FITLAWS, "fuzz", *arguments, "--json", "report.json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        sys.exit(done.stderr)
    return json.loads(Path(folder, "report.json").read_text())["targets"][0]


def hypothesis_fuzz(test, result):
    """Run `hypothesis fuzz` on the text of a test file, until that has written `result`."""
    command = [Path(sys.executable).with_name("hypothesis"), "fuzz", "-n", "1", "--no-dashboard"]
    options = {"env": os.environ | {"PYTHONPATH": str(SIMPLE.parent)}, "stdout": subprocess.DEVNULL}
    signal.signal(
        signal.SIGTERM, lambda *_: sys.exit(1)
    )  # It has a session of its own, and would outlive us.
    with TemporaryDirectory() as folder:
        Path(folder, "test_fault.py").write_text(test)
        with subprocess.Popen(command, cwd=folder, start_new_session=True, **options) as run:
            try:
                while not result.exists() and run.poll() is None:
                    time.sleep(0.05)
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(run.pid, signal.SIGKILL)


def installed_package(target):
    """The folder of a bundled Python target's own package, in the environment that fitlaws makes for it."""
    recipe = import_module(f"fitlaws.targets.{target}").TARGET
    environment = Path(recipe.prepare(None, print).argv[0]).parents[1]
    return next(environment.glob(f"lib/*/site-packages/{recipe.package}"))


def build():
    """Which one is being measured."""
    return subprocess.check_output([*FITLAWS, "--version"], text=True).strip()


def table(head, rows):
    for row in (head, ["---"] * len(head), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)

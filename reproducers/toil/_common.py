"""Toil's single-machine batch system, with its own thread, clock and processes."""

import os
import tempfile
import time
from contextlib import contextmanager

from toil.batchSystems.singleMachine import SingleMachineBatchSystem
from toil.common import Config
from toil.job import JobDescription

HOME = tempfile.TemporaryDirectory()
os.environ["HOME"] = HOME.name  # Toil writes its defaults to ~/.toil.


@contextmanager
def batch_system(max_cores):
    class EightCores(SingleMachineBatchSystem):
        numCores = 8  # So that the scripts do the same on a smaller computer.

    with tempfile.TemporaryDirectory() as folder:
        config = Config()
        config.workflowID, config.workDir, config.coordination_dir = "reproducer", folder, folder
        system = EightCores(config, max_cores, config.maxMemory, config.maxDisk)
        try:
            yield system
        finally:
            system.shutdown()


def issue(system, cores, command="exec sleep 60"):
    job = JobDescription({"cores": cores, "memory": 2**20, "disk": 2**20}, "job")
    job.assignConfig(system.config)
    return system.issueBatchJob(command, job)


def starts(system, job):
    """Waits until the job runs, or Toil says that it lacks the cores for it."""
    deadline = time.monotonic() + 30
    while job not in system.getRunningBatchJobIDs():
        if system.getSchedulingStatusMessage() == f"Not enough cores to run job {job}":
            return False
        assert time.monotonic() < deadline, f"Toil never looked at job {job}"
        time.sleep(0.01)
    return True


def report(reproduced, detail):
    print(f"{'REPRODUCED' if reproduced else 'not reproduced'}: {detail}")

"""The computer that Toil finds itself on: its hardware, its clock and its home folder."""

from __future__ import annotations

import math
import os
import tempfile
import time
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

import toil
from toil.batchSystems import singleMachine
from toil.common import Config

JOB = "read line"  # A real process, which waits for the pipe below and so cannot outlive the adapter.
os.dup2(os.pipe()[0], 0)

HOME = tempfile.TemporaryDirectory(prefix="fitlaws-toil-")
os.environ["HOME"] = HOME.name  # Toil reads and writes its defaults in ~/.toil.
CONFIG = Config()
CONFIG.workflowID, CONFIG.workDir = "fitlaws", HOME.name


class Asleep(BaseException):
    """Toil's scheduling loop has come to the pause at the end of a round."""


def sleep(seconds: float) -> None:
    raise Asleep


singleMachine.time = SimpleNamespace(time=time.time, sleep=sleep)


def boot(cores: float, memory: int, disk: int, gpus: int) -> Any:
    """A batch system with no thread: `run_round` drives its loop. A fraction of a core is `maxCores`."""
    system_class = singleMachine.SingleMachineBatchSystem
    system_class.numCores, system_class.physicalMemory = math.ceil(cores), memory
    toil.physicalDisk = lambda directory: disk
    singleMachine.get_individual_local_accelerators = lambda: [{"kind": "gpu", "count": 1}] * gpus
    CONFIG.debugWorker = True  # All that the constructor does with this is to start no thread.
    system = system_class(CONFIG, cores, CONFIG.maxMemory, CONFIG.maxDisk)
    system.debugWorker = CONFIG.debugWorker = False
    return system


def run_round(system: Any) -> None:
    with suppress(Asleep):
        system.daddy()


def end_process(process: Any) -> None:
    """Returns once the process is dead, and leaves it for Toil to notice and reap."""
    process.kill()
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)

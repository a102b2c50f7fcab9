"""Lets a history set the pace: jobs end when it says so, and the loop returns where it would sleep."""

from threading import Semaphore
from types import SimpleNamespace

from snakemake.executors import dryrun, local
from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry

EXECUTOR = "held"


class Idle(BaseException):
    """The loop has used every wake-up. An `Exception` would make it cancel its jobs."""


class WakeUps(Semaphore):
    def acquire(self, blocking: bool = True, timeout: float | None = None) -> bool:
        if not super().acquire(blocking=False):
            raise Idle
        return True


class Held(dryrun.Executor):  # type: ignore[misc]
    def run_job(self, job: object) -> None:
        """Starts no process. With the local executor's settings, this is no dry run to the scheduler."""


ExecutorPluginRegistry().register_plugin(
    EXECUTOR, SimpleNamespace(Executor=Held, common_settings=local.common_settings)
)

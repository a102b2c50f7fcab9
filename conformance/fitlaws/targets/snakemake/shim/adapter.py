"""Runs Snakemake's own scheduling loop on a real workflow, which has a rule for each task."""

import json
import os
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from types import MappingProxyType
from typing import Any

import snakemake
from snakemake.api import SnakemakeApi
from snakemake.scheduling import greedy
from snakemake.settings.types import OutputSettings, ResourceSettings, SchedulingSettings

from .stepping import EXECUTOR, Idle, WakeUps

SELECTOR = os.environ.get("FITLAWS_SNAKEMAKE_SELECTOR", "greedy")
TUNING = {"greedy": greedy.SchedulerSettings()}  # The API supplies defaults only for the ILP selector.
DIALECT = json.loads(Path(__file__).with_name("dialect.json").read_text(encoding="utf-8"))
SCRATCH = TemporaryDirectory(prefix="fitlaws-snakemake-")  # Only one: Snakemake adds each to `sys.path`.
os.environ["XDG_CACHE_HOME"] = SCRATCH.name
RULE = "rule:\n  name: {!r}\n  threads: {}\n  resources: **{}\n  shell: 'true'\n"


class Run:
    def __init__(self) -> None:
        self.stack = ExitStack()
        self.close = self.stack.close
        self.tasks: dict[str, dict[str, int]] = {}
        self.workflow: Any = None

    def on_node(self, node: dict[str, Any]) -> None:
        self.node, limits = node["id"], node["resources"]
        (snakefile := Path(SCRATCH.name, "Snakefile")).touch()
        output = OutputSettings(log_level_override="WARNING", enable_file_logging=False)
        settings = ResourceSettings(cores=limits.pop("_cores"), resources=limits)
        api = self.stack.enter_context(SnakemakeApi(output))
        run = api.workflow(settings, snakefile=snakefile, workdir=snakefile.parent)
        choice, tuning = SchedulingSettings(scheduler=SELECTOR), TUNING.get(SELECTOR)
        run.dag().execute_workflow(EXECUTOR, scheduling_settings=choice, scheduler_settings=tuning)
        self.workflow, self.dag, self.scheduler = run._workflow, run._workflow.dag, run._workflow.scheduler
        self.stack.callback(self.workflow.vanilla_globals.clear)  # Or each workflow keeps the last alive.
        self.scheduler._open_jobs = self.wake_ups = WakeUps(0)
        self.add(*self.tasks)

    def on_submit(self, task: dict[str, Any]) -> None:
        self.tasks[task["id"]] = task["reservation"]
        if self.workflow:
            self.add(task["id"])

    def add(self, *names: str) -> None:
        for name in names:
            wanted, file = dict(self.tasks[name]), Path(SCRATCH.name, f"{len(self.workflow.rules)}.smk")
            file.write_text(RULE.format(name, wanted.pop("_cores"), wanted), encoding="utf-8")
            self.workflow.include(file)
            job = self.workflow.async_run(self.dag.rule2job(self.workflow.get_rule(name)))
            self.dag.targetjobs.add(self.workflow.async_run(self.dag.update([job])))
        self.workflow.async_run(self.dag.postprocess())
        self.wake_ups.release()

    def on_finish(self, task: str) -> None:
        if self.tasks.pop(task, None) and self.workflow:
            (job,) = (it for it in self.dag.jobs if it.name == task)
            if job in self.scheduler.running:
                self.scheduler.finish_callback(job)
            else:
                self.dag.delete_job(job)

    def observe(self) -> dict[str, Any]:
        if not self.workflow:
            return {"running": {}, "pending": list(self.tasks)}
        with suppress(Idle):
            self.scheduler.schedule()
        running, waiting = self.scheduler.running, self.scheduler.open_jobs
        charges = {job.name: job.scheduler_resources for job in (*running, *waiting)}
        held = {name: {k: it[k] for k in DIALECT["kinds"] if k in it} for name, it in charges.items()}
        return {
            "running": {job.name: {"node": self.node, "assignment": held[job.name]} for job in running},
            "pending": {job.name for job in waiting},
            "clamped": {name: it for name, it in held.items() if it != self.tasks.get(name, it)},
        }


class Snakemake:
    name = "snakemake" if SELECTOR == "greedy" else f"snakemake-{SELECTOR}"
    version, dialect, operations, new_system = snakemake.__version__, DIALECT, ("history",), Run
    cases = MappingProxyType({"history": 300 if SELECTOR == "greedy" else 200})


ADAPTER = Snakemake()

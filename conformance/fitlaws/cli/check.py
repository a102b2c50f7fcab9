"""`fitlaws check`."""

from __future__ import annotations

import secrets
from pathlib import Path

import click
from attrs import evolve

from fitlaws.baseline import Entry, load_baseline, save_baseline
from fitlaws.cases import SavedCases
from fitlaws.cli import common
from fitlaws.engine.check import Check
from fitlaws.errors import AdapterError, SetupError
from fitlaws.operations import OPERATIONS
from fitlaws.reports.record import Record, run_record, target_record
from fitlaws.reports.text import plural, target_lines
from fitlaws.settings import Settings, load_settings
from fitlaws.target import Target


@click.command()
@click.argument("targets", metavar="TARGET...", nargs=-1)
@click.option("--seed", type=int, help="Repeat a run. Each run ends with its seed.")
@click.option("--cases", type=click.IntRange(1), help="Cases to generate for each operation.")
@click.option("--op", "ops", type=click.Choice(list(OPERATIONS)), multiple=True, help="Only this operation.")
@click.option("--no-saved", is_flag=True, help="Do not run the failures saved in .fitlaws/cases first.")
@common.target_options
@click.option(
    "--update-baseline", is_flag=True, help="Add new findings to the baseline, and drop stale entries."
)
@common.report_options
@click.option(
    "-v", "--verbose", is_flag=True, help="Show known faults whole, and the classes of input reached."
)
def check(
    targets: tuple[str, ...],
    seed: int | None,
    cases: int | None,
    ops: tuple[str, ...],
    no_saved: bool,
    baseline: Path | None,
    no_baseline: bool,
    timeout: float | None,
    update_baseline: bool,
    verbose: bool,
    **outputs: Path | None,
) -> int:
    """Judge each TARGET by every law that applies.

    \b
    A TARGET is one of:
      reference, mutant:NAME      the reference, whole or with a fault
      swarmkit                    a name from `fitlaws targets`
      swarmkit@VERSION, @PATH     that system at a version, or from a checkout
      package.module:object       a Python object (or file.py:object)
      "cmd:COMMAND LINE"          a program that speaks the protocol
    """
    settings = load_settings().overridden(seed=seed, cases=cases, timeout=timeout, baseline=baseline)
    if not (targets or settings.targets):
        raise click.UsageError("Name a TARGET, or list some as `targets` in [tool.fitlaws].")
    if update_baseline and no_baseline:
        raise click.UsageError("--update-baseline and --no-baseline exclude each other.")
    if update_baseline:
        settings = evolve(settings, baseline_is_named=False)
    seed = secrets.randbelow(10**6) if settings.seed is None else settings.seed
    run = _Run(evolve(settings, seed=seed), [op for op in OPERATIONS if op in ops or not ops])
    run.use_saved, run.use_baseline, run.update = not no_saved, not no_baseline, update_baseline
    records: list[Record] = []
    for target in [Target(spec) for spec in targets or settings.targets]:
        records.append(run.check(target))
        common.show([*([""] if len(records) > 1 else []), *target_lines(records[-1], verbose)])
        common.show_error(records[-1])
    common.show([f"Seed {seed}: repeat this run with --seed {seed}"])
    report = run_record("check", records, seed)
    common.write_reports(report, outputs)
    return 0 if update_baseline and report["status"] == 1 else int(report["status"])


class _Run:
    def __init__(self, settings: Settings, ops: list[str]) -> None:
        self.settings, self.ops = settings, ops
        self.use_saved = self.use_baseline = True
        self.update = False

    def check(self, target: Target) -> Record:
        settings, saved = self.settings, SavedCases()
        entries = target.baseline(settings) if self.use_baseline else []
        first, notes = saved.load() if self.use_saved else ([], [])
        run = None
        try:
            with (
                target.open(settings.timeout, common.say) as adapter,
                common.progress(target.spec) as progress,
            ):
                run = Check(adapter, settings.seed or 0)
                run.notes += notes
                run.load_baseline(entries)
                for op in self.ops:
                    # A baseline should hold the rarer forms of a fault too, or a later seed would meet them.
                    count = settings.cases or run.budget(op) * (3 if self.update else 1)
                    run.search(op, count, first, progress)
        except (AdapterError, SetupError) as error:
            return target_record(target.spec, run, saved, error, self.ops)
        if self.update:
            rewrite_baseline(run, settings.baseline)
        return target_record(target.spec, run, saved, operations=self.ops)


def rewrite_baseline(run: Check, path: Path) -> None:
    old = load_baseline(path) if path.exists() else []
    kept = [entry for entry in old if entry.id not in {stale.id for stale in run.stale}]
    new = [Entry.of(finding, run.hello.name) for finding in run.triage.findings if not finding.entry]
    save_baseline(path, kept + new)
    run.notes.append(f"{path}: added {plural(len(new), 'fault')}, dropped {len(old) - len(kept)}.")

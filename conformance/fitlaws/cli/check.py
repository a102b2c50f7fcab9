"""`fitlaws check`."""

from __future__ import annotations

import secrets
from pathlib import Path

import click
from attrs import evolve

from fitlaws.cli import common, verdicts
from fitlaws.core.registry import OPERATIONS
from fitlaws.formats.settings import load_settings
from fitlaws.reports.record import run_record
from fitlaws.reports.text import target_lines
from fitlaws.reports.types import TargetRecord
from fitlaws.runs.check import check_on
from fitlaws.targets._target import Target


@click.command()
@click.argument("targets", metavar="TARGET...", nargs=-1)
@click.option("--seed", type=int, help="Repeat a run. Each run ends with its seed.")
@click.option("--cases", type=click.IntRange(1), help="Cases to generate for each operation.")
@click.option("--op", "ops", type=click.Choice(list(OPERATIONS)), multiple=True, help="Only this operation.")
@click.option("--no-saved", is_flag=True, help="Do not run the failures saved in .fitlaws/cases first.")
@common.target_options
@verdicts.against
@verdicts.min_judged
@verdicts.ordinary
@click.option(
    "--update-baseline", is_flag=True, help="Add new findings to the baseline, and drop stale entries."
)
@common.coverage_options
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
    against: str | None,
    min_judged: float | None,
    coverage: bool,
    ordinary: bool | None,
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
      "kube:COMMAND LINE"         a Kubernetes scheduler, given {kubeconfig}
    """
    settings = load_settings().overridden(
        seed=seed, cases=cases, timeout=timeout, baseline=baseline, min_judged=min_judged, ordinary=ordinary
    )
    if not (targets or settings.targets):
        raise click.UsageError("Name a TARGET, or list some as `targets` in [tool.fitlaws].")
    if update_baseline and (no_baseline or against):
        option = "--no-baseline" if no_baseline else "--against"
        raise click.UsageError(f"--update-baseline and {option} exclude each other.")
    settings = evolve(settings, updating=update_baseline, coverage=common.wants_coverage(coverage, outputs))
    seed = secrets.randbelow(10**6) if settings.seed is None else settings.seed
    settings, other = evolve(settings, seed=seed), verdicts.other(against, settings)
    records: list[TargetRecord] = []
    for target in [Target(spec, bool(against), settings.timeout) for spec in targets or settings.targets]:
        entries = [] if no_baseline else target.baseline(settings)
        with common.progress(target.spec) as listener:
            records.append(
                check_on(target, other, ops, entries, settings, not no_saved, common.say, listener)
            )
        common.show([*([""] if len(records) > 1 else []), *target_lines(records[-1], verbose)])
        common.show_error(records[-1])
    common.show([f"Seed {seed}: repeat this run with --seed {seed}"])
    report = run_record("check", records, seed)
    common.write_reports(report, outputs)
    return 0 if update_baseline and report["status"] == 1 else report["status"]

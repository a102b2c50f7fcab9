"""`fitlaws upgrade` and `fitlaws corpus`."""

from __future__ import annotations

import secrets
from pathlib import Path

import click
from attrs import evolve

from fitlaws.cli import common, verdicts
from fitlaws.formats.settings import load_settings
from fitlaws.reports.record import run_record
from fitlaws.reports.text import plural, safe, target_lines
from fitlaws.runs.upgrade import SIZE, origin, record_corpus, upgrade_on
from fitlaws.targets._target import Target


@click.command()
@click.argument("old")
@click.argument("new")
@click.option("--seed", type=int, help="Repeat a run. Each run ends with its seed.")
@click.option("--cases", type=click.IntRange(1), help="Specs to generate, if OLD is a target.")
@common.target_options
@verdicts.min_judged
@click.option("--update-baseline", is_flag=True, help="Add new findings to the baseline, drop stale entries.")
@common.report_options
@click.option("-v", "--verbose", is_flag=True, help="Show known faults whole.")
def upgrade(
    old: str,
    new: str,
    seed: int | None,
    cases: int | None,
    baseline: Path | None,
    no_baseline: bool,
    timeout: float | None,
    min_judged: float | None,
    update_baseline: bool,
    verbose: bool,
    **outputs: Path | None,
) -> int:
    """Check that the specs which OLD stored load in NEW, and mean the same.

    NEW is a target. OLD is a target too, or what `fitlaws corpus` recorded: a .json file, or a folder of
    them.
    """
    if update_baseline and no_baseline:
        raise click.UsageError("--update-baseline and --no-baseline exclude each other.")
    settings = load_settings().overridden(
        seed=seed, cases=cases, timeout=timeout, baseline=baseline, min_judged=min_judged
    )
    settings = evolve(settings, updating=update_baseline)
    seed = secrets.randbelow(10**6) if settings.seed is None else settings.seed
    source, target = origin(old, settings.timeout), Target(new, timeout=settings.timeout)
    entries = [] if no_baseline else target.baseline(settings)
    with common.progress(target.spec) as listener:
        record = upgrade_on(source, target, entries, settings, seed, common.say, listener)
    common.show(target_lines(record, verbose))
    common.show_error(record)
    if isinstance(source, Target):
        common.show([f"Seed {seed}: repeat this run with --seed {seed}"])
    report = run_record("upgrade", [record], seed)
    common.write_reports(report, outputs)
    return 0 if update_baseline and report["status"] == 1 else report["status"]


@click.command()
@click.argument("target")
@click.argument("path", type=click.Path(readable=False, path_type=Path))
@click.option("--cases", type=click.IntRange(1), default=SIZE, show_default=True, help="Specs to keep.")
@click.option("--seed", type=int, default=0, show_default=True, help="Which specs.")
@click.option("--replace", is_flag=True, help="Overwrite a corpus that is there.")
def corpus(target: str, path: Path, cases: int, seed: int, replace: bool) -> int:
    """Record specs as TARGET stores them, for `fitlaws upgrade` to load in a later release.

    PATH is a .json file, or a folder, in which the file is named after the release.
    """
    with Target(target).open(load_settings().timeout, common.say) as adapter:
        written, count = record_corpus(adapter, path, cases, seed, replace)
    click.echo(safe(f"{written}: {plural(count, 'stored spec')}"))
    return 0

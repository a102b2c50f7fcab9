"""`fitlaws fuzz` and `fitlaws report`."""

from __future__ import annotations

import os
import re
import secrets
import signal
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import click

from fitlaws._law import DEFINED
from fitlaws.cli import common, verdicts
from fitlaws.core.registry import OPERATIONS
from fitlaws.formats.cases import STATE, SavedCases
from fitlaws.formats.settings import load_settings
from fitlaws.fuzz.fleet import MAX_WORKERS, gateways
from fitlaws.fuzz.job import Job
from fitlaws.fuzz.record import search_report, stored_report
from fitlaws.fuzz.run import Run
from fitlaws.fuzz.sharing import Sharing
from fitlaws.fuzz.store import Store
from fitlaws.fuzz.view import clock, open_view
from fitlaws.reports.text import plural, target_lines
from fitlaws.reports.types import Report
from fitlaws.targets._target import Target

_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_PART = r"(\d{1,9}(?:\.\d+)?)\s*([dhms])\s*"
_VERBOSE = "Show known faults whole, and the classes of input reached."


def _duration(context: click.Context, option: click.Parameter, text: str) -> float:
    spelt = text.strip().lower()
    spelt += "s" if re.fullmatch(r"[\d.]+", spelt) else ""
    seconds = sum(float(number) * _UNITS[unit] for number, unit in re.findall(_PART, spelt))
    if not re.fullmatch(f"(?:{_PART})+", spelt) or not seconds:
        raise click.BadParameter(f"{text!r} is not a time above zero, such as 90s, 15m, 8h or 1h30m")
    return seconds


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def _on_signals(handler: Callable[..., None]) -> Iterator[None]:
    """A signal that is ignored, as under nohup, stays so."""
    numbers = [signal.SIGINT, signal.SIGTERM]
    numbers += [] if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN else [signal.SIGHUP]
    before = {number: signal.signal(number, handler) for number in numbers}
    try:
        yield
    finally:
        for number, old in before.items():
            signal.signal(number, old)


def _conclude(whole: Report, verbose: bool, outputs: dict[str, Path | None]) -> int:
    try:
        for number, record in enumerate(whole["targets"]):
            common.show([*([""] if number else []), *target_lines(record, verbose)])
            common.show_error(record)
    finally:
        common.write_reports(whole, outputs)  # Even if the terminal has gone.
    return whole["status"]


@click.command()
@click.argument("target", required=False)
@click.option(
    "--for",
    "duration",
    default="10m",
    show_default=True,
    metavar="TIME",
    callback=_duration,
    help="How long to search: 90s, 15m, 8h, 1h30m.",
)
@click.option(
    "--workers",
    type=click.IntRange(0, MAX_WORKERS),
    metavar="N",
    help="Workers on this machine [default: one a core, or none with --tx].",
)
@click.option(
    "--tx", multiple=True, metavar="GATEWAY", help="Workers elsewhere, as in pytest-xdist: 8*ssh=HOST."
)
@click.option(
    "--redis", envvar="FITLAWS_REDIS", metavar="URL", help="Share corpus and findings with other runs."
)
@click.option("--op", "ops", type=click.Choice(list(OPERATIONS)), multiple=True, help="Only this operation.")
@common.target_options
@verdicts.against
@verdicts.min_judged
@verdicts.ordinary
@common.coverage_options
@common.report_options
@click.option("-v", "--verbose", is_flag=True, help=_VERBOSE)
def fuzz(
    target: str | None,
    duration: float,
    workers: int | None,
    tx: tuple[str, ...],
    redis: str | None,
    ops: tuple[str, ...],
    baseline: Path | None,
    no_baseline: bool,
    timeout: float | None,
    against: str | None,
    min_judged: float | None,
    coverage: bool,
    ordinary: bool | None,
    verbose: bool,
    **outputs: Path | None,
) -> int:
    """Search TARGET for faults, for a long time. `fitlaws check --help` lists the forms of TARGET.
    Without one, it is the one under `targets` in [tool.fitlaws].

    Findings and corpus go to .fitlaws/ as they come. A later run resumes from there, `fitlaws report` shows
    what is there, and `fitlaws check` replays it.
    """
    places = ["popen"] * ((0 if tx else _cores()) if workers is None else workers) + gateways(tx)
    if not 0 < len(places) <= MAX_WORKERS:
        raise click.UsageError(f"--workers and --tx must come to between 1 and {MAX_WORKERS} workers.")
    settings = load_settings().overridden(
        timeout=timeout, baseline=baseline, min_judged=min_judged, ordinary=ordinary
    )
    if target is None:
        if len(settings.targets) != 1:
            listed = f"lists several: {', '.join(settings.targets)}" if settings.targets else "lists none"
            raise click.UsageError(f"Name a TARGET. A search takes one, and [tool.fitlaws] {listed}.")
        target = settings.targets[0]
    system, saved = Target(target, bool(against), settings.timeout), SavedCases()
    verdicts.other(against, settings)  # A name that means nothing is refused before any worker starts.
    first, notes = saved.load()
    job = Job(
        target=target,
        stream=secrets.token_hex(16),
        ops=tuple(op for op in OPERATIONS if op in ops or not ops),
        required=ops,
        laws=tuple(DEFINED),
        against=against,
        ordinary=settings.ordinary,
        coverage=common.wants_coverage(coverage, outputs),
        min_judged=settings.min_judged,
        timeout=settings.timeout,
        baseline=[] if no_baseline else system.baseline(settings),
        saved=first,
    )
    sharing = Sharing(redis, job.name, STATE) if redis else None
    with closing(Store(STATE)) as store, closing(open_view(target)) as view:
        run = Run(job, places, store, saved, view)
        with _on_signals(run.interrupt):
            view.say(f"{target}: searching for {clock(duration)} on {plural(len(places), 'worker')}")
            if checked := run.journal.state.total.checked:
                found = plural(len(run.journal.state.new_findings()), "finding")
                view.say(f"Resuming after {plural(checked, 'case')}, with {found}.")
            record = run.search(duration, sharing)
            view.close()
            record["notes"] += notes + (["The run was interrupted."] if run.interrupted else [])
            status = _conclude(search_report("fuzz", [record]), verbose, outputs)
    return 130 if run.interrupted else status


@click.command()
@common.report_options
@click.option("-v", "--verbose", is_flag=True, help=_VERBOSE)
def report(verbose: bool, **outputs: Path | None) -> int:
    """Show what `fitlaws fuzz` has found in this folder, over all its runs. A run may still be going on."""
    return _conclude(stored_report(), verbose, outputs)

"""`fitlaws demo`."""

from __future__ import annotations

import click

from fitlaws.cli import common
from fitlaws.engine.check import Check
from fitlaws.reports.record import target_record
from fitlaws.reports.text import finding_lines, plural
from fitlaws.targets._target import Target

# Each target, the faults that must be found in it, and what it stands for.
_ACTS: tuple[tuple[str, set[str], str], ...] = (
    ("reference", set(), "The reference has no fault, so the laws must raise no alarm."),
    (
        "mutant:missing-negation+inverted-comparison",
        {"missing-negation", "inverted-comparison"},
        "Docker Swarm before 23.0.2: a missing `!`, over an inverted comparison that often cancelled it.",
    ),
    (
        "mutant:inverted-comparison",
        {"inverted-comparison"},
        "Docker 23.0.2 added the `!`, and the inverted comparison began to evict tasks that fit.",
    ),
)


@click.command()
@click.option("--seed", type=int, default=0, help="Generate other cases.")
def demo(seed: int) -> int:
    """Check the reference, then copies of it with Docker Swarm's two faults. Nothing is written."""
    as_expected = True
    for number, (spec, faults, heading) in enumerate(_ACTS, 1):
        click.secho(f"{number}. {heading}\n", bold=True)
        with Target(spec).open() as adapter:
            run = Check(adapter, seed)
            for op in ("has_resource", "enforce"):
                run.search(op, 1000)
        record = target_record(spec, run)
        for finding in record["findings"]:
            common.show([*finding_lines(finding), ""])
        if not record["findings"]:
            held = sum(law["status"] == "passed" for law in record["laws"])
            common.show(
                [f"ok {plural(held, 'law')} held on {plural(record['checked'], 'generated case')}", ""]
            )
        found = {name for finding in record["findings"] for name in finding["mutants"] or ["unexplained"]}
        as_expected &= found == faults
    if not as_expected:
        click.echo("That is not what the demo should find. Please report it, with this output.", err=True)
        return 1
    click.echo("Both faults were caught and explained. To find them in SwarmKit's real code (needs Go):")
    click.echo("  fitlaws check swarmkit@904c221ac281")
    return 0

"""On how many seeds are the founding faults in specs found, and do the fixed releases show them?

    python benchmarks/founding_faults.py [--seeds 10] [--unshrunk] [WORD ...]

Runs the rows whose command has one of the words. Each seed is the command's own search, at the default
budget, with no baseline and no saved cases. The systems are started once for all seeds, and that time is
shown apart. Exits with 1 if a row misses its fault on any seed, or a fixed release shows it.

With --unshrunk, the same cases are judged only until one shows the fault, and nothing is shrunk. That is much
quicker, and tells how many cases it took.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import NamedTuple

from fitlaws.core.registry import JUDGED
from fitlaws.core.source import RandomSource
from fitlaws.engine.check import Check
from fitlaws.engine.finding import Finding
from fitlaws.reports.finding import finding_record
from fitlaws.runs.upgrade import upgrade_check
from fitlaws.targets._target import Target


class Row(NamedTuple):
    target: str
    op: str
    is_the_fault: Callable[[dict], bool]
    faulty: bool
    old: str | None = None

    @property
    def command(self):
        return f"upgrade {self.old} {self.target}" if self.old else f"check {self.target} --op {self.op}"


def invalid_after_normalising(finding):
    return finding["law"] == "spec.stays-valid" and "groups" in finding["traits"]


def does_not_load(finding):
    return finding["law"] == "upgrade.still-loads" and "groups" in finding["traits"]


def compares_none_with_zero(finding):
    return "'>' not supported between instances of 'NoneType' and 'int'" in finding["detail"]


def fraction_does_not_fit(finding):
    return finding["law"].startswith("history.") and "fraction" in finding["traits"]


ROWS = [
    Row("dstack@0.20.12", "spec", invalid_after_normalising, faulty=True),
    Row("dstack@0.20.14", "spec", invalid_after_normalising, faulty=False),
    Row("dstack@0.20.12", "upgrade", does_not_load, faulty=True, old="dstack@0.20.9"),
    Row("dstack@0.20.14", "upgrade", does_not_load, faulty=False, old="dstack@0.20.9"),
    Row("ray@1.12.1", "spec", compares_none_with_zero, faulty=True),
    Row("ray@1.13.0", "spec", compares_none_with_zero, faulty=False),
    Row("ray@2.47.1", "history", fraction_does_not_fit, faulty=True),
    Row("ray@2.48.0", "history", fraction_does_not_fit, faulty=False),
]


def whole_search(run, row):
    """Whether the fault is found, and how many other findings there are."""
    run.search(row.op, run.budget(row.op))
    hits = [row.is_the_fault(finding_record(it, row.target)) for it in run.triage.findings]
    return any(hits), hits.count(False)


def first_failure(run, row):
    """Whether a case shows the fault, and how many were tried."""
    source, dialect = RandomSource(f"{run.seed}/{row.op}"), run.judge.dialects[row.op]
    for count in range(1, run.budget(row.op) + 1):
        [verdict] = run.judge.judge([JUDGED[row.op].generate(source, dialect)])
        if verdict.broken and row.is_the_fault(finding_record(Finding(verdict), row.target)):
            return True, count
    return False, count


def measure(row, seeds, unshrunk):
    """Prints the row's line, and returns whether it is as it should be."""
    with ExitStack() as stack:
        started = time.monotonic()
        new = stack.enter_context(Target(row.target).open())
        old = stack.enter_context(Target(row.old).open()) if row.old else None
        start_up = time.monotonic() - started
        found, most, seconds = 0, 0, []
        for seed in range(seeds):
            started = time.monotonic()
            run = upgrade_check(new, old, seed) if old else Check(new, seed)
            hit, count = (first_failure if unshrunk else whole_search)(run, row)
            seconds.append(time.monotonic() - started)
            found += hit
            most = max(most, count)
    counted = "cases" if unshrunk else "other findings"
    print(
        f"fitlaws {row.command}: found on {found} of {seeds} seeds; start-up {start_up:.1f} s, then median "
        f"{statistics.median(seconds):.1f} s, at most {max(seconds):.1f} s; at most {most} {counted}",
        flush=True,
    )
    return found == (seeds if row.faulty else 0)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--unshrunk", action="store_true")
    options = parser.parse_args()
    rows = [row for row in ROWS if not options.words or any(word in row.command for word in options.words)]
    if not rows or options.seeds < 1:
        parser.error("there is nothing to run")
    results = [measure(row, options.seeds, options.unshrunk) for row in rows]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()

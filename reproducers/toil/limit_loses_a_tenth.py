"""With a limit of 1.2 cores, a job of 0.8 waits beside one of 0.4."""

from _common import batch_system, issue, report, starts

with batch_system(max_cores=1.2) as system:
    first, second = (starts(system, issue(system, cores)) for cores in (0.4, 0.8))
    report(first and not second, f"on 1.2 cores, 0.4 starts: {first}; then 0.8 starts: {second}")

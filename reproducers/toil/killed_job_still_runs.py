"""A job that is killed while it waits runs later, and is reported as finished."""

from _common import batch_system, issue, report, starts

with batch_system(max_cores=1) as system:
    first, second = issue(system, 1), issue(system, 1, "true")
    assert (starts(system, first), starts(system, second)) == (True, False)
    system.killBatchJobs([second])
    system.killBatchJobs([first])
    update = system.getUpdatedBatchJob(maxWait=10)
    report(update and update.jobID == second, f"after job {second} was killed, Toil reports {update}")

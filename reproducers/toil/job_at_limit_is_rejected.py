"""With a limit of 0.6 cores, a job of 0.6 is turned down as too large."""

from _common import batch_system, issue, report
from toil.batchSystems.abstractBatchSystem import InsufficientSystemResources

with batch_system(max_cores=0.6) as system:
    try:
        issue(system, 0.6)
    except InsufficientSystemResources as error:
        report(True, error)
    else:
        report(False, "the job was accepted")

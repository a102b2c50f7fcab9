"""Cases judged a second by one worker, over those of plain `@given` with the same generators and laws."""

import argparse
import gc
import tempfile
import time
from pathlib import Path
from statistics import median

from fuzz_common import IN_PROCESS, PIPED, OneWorker, build, plain_settings, table
from hypothesis import given

from fitlaws.core.registry import OPERATIONS
from fitlaws.engine.judge import Judge
from fitlaws.fuzz.restartable import CrashLog
from fitlaws.fuzz.worker import collect_rarely
from fitlaws.strategies._cluster import typed_cases
from fitlaws.targets._target import Target

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--rounds", type=int, default=5)
parser.add_argument("--cpu", action="store_true", help="On a busy machine: use this process's CPU time.")
parser.add_argument("--reference", action="store_true", help="Every operation of the reference instead.")
options = parser.parse_args()
clock = time.process_time if options.cpu else time.perf_counter
USUAL_GC = gc.get_threshold()


def plain(judge, op, sizes):
    cases = []

    @plain_settings(300)
    @given(typed_cases(op, judge.dialects[op], classify=False))
    def test(case):
        cases.append(case)
        assert not judge.judge([case])[0].broken

    gc.set_threshold(*USUAL_GC)
    started = clock()
    test()
    seconds = clock() - started
    sizes += [len(case.text) for case in cases]
    return len(cases) / seconds


def search(worker):
    collect_rarely()
    before, started = worker.checked.total(), clock()
    worker.search.run(until=lambda: clock() >= started + 0.5)
    assert not worker.findings
    return (worker.checked.total() - before) / (clock() - started)


def compare(name, spec, op, folder):
    worker = OneWorker(spec, [op], "throughput", CrashLog(Path(folder, "crash_log")), scopes=False)
    with worker.adapter, Target(spec).open() as adapter:
        judge, sizes = Judge(adapter), []
        plain(judge, op, []), search(worker)  # Warming up.
        pairs = [(plain(judge, op, sizes), search(worker)) for _ in range(options.rounds)]
        own = [len(case.text) for _ in range(60) for case in worker.search.picker.next().cases]
    ratios = [fast / slow for slow, fast in pairs]
    rates = [f"{median(side):,.0f}" for side in zip(*pairs, strict=True)]
    lengths = f"{sum(sizes) // len(sizes)}, {sum(own) // len(own)}"
    return [name, f"`{op}`", *rates, f"{median(ratios):.1f} ({min(ratios):.0f}–{max(ratios):.0f})", lengths]


if options.reference:
    settings = [("reference", "reference", op) for op in OPERATIONS]
else:
    ways = {"simple, in process": IN_PROCESS, "simple, piped": PIPED}
    settings = [(name, spec, op) for name, spec in ways.items() for op in ("enforce", "has_resource")]
with tempfile.TemporaryDirectory() as folder:
    rows = [compare(*setting, folder) for setting in settings]
print(build())
table(["adapter", "operation", "`@given` /s", "fitlaws /s", "ratio (range)", "bytes a case"], rows)

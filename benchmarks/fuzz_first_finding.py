"""CPU time to the first case that a mutant fails: fitlaws, plain `@given` and `hypothesis fuzz`.

All three get the same generators, sizes and laws, and the one operation that shows the fault. Starting up,
shrinking and diagnosis are left out.
"""

import argparse
import tempfile
import time
from math import inf
from pathlib import Path
from statistics import median

from fuzz_common import OneWorker, hypothesis_fuzz, plain_settings, table
from hypothesis import given, seed

from fitlaws.core.registry import MUTANTS
from fitlaws.engine.check import Check
from fitlaws.engine.judge import Judge
from fitlaws.engine.score import score
from fitlaws.pytest.drawn import growing_cases
from fitlaws.targets._target import Target

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--cap", type=float, default=10, help="CPU seconds for one search.")
parser.add_argument("--every", type=int, default=1, help="`hypothesis fuzz` on every Nth fault only.")
parser.add_argument("--seed", type=int, default=0)
options = parser.parse_args()

GUIDED_TEST = """
import pathlib, time
from hypothesis import HealthCheck, given, settings
from fitlaws.engine.judge import Judge
from fitlaws.pytest.drawn import growing_cases
from fitlaws.targets._target import Target

settings.load_profile("default")
judge, started = Judge(Target({spec!r}).open()), []

@settings(deadline=None, suppress_health_check=list(HealthCheck))
@given(growing_cases({op!r}, judge.dialects[{op!r}]))
def test(case):
    started.append(started[0] if started else time.process_time())
    broken, seconds = judge.judge([case])[0].broken, time.process_time() - started[0]
    if (broken or seconds > {cap}) and not pathlib.Path({result!r}).exists():
        pathlib.Path("draft").write_text(str(seconds) if broken else "inf")
        pathlib.Path("draft").rename({result!r})
"""


class Over(BaseException):
    """Ends a search, with the seconds that it took."""


def by_fitlaws(spec, op):
    def stop(*_):
        raise Over(time.process_time() - started)

    Check.take = stop
    worker = OneWorker(spec, [op], f"first/{options.seed}")
    started = time.process_time()
    try:
        worker.search.run(until=lambda: time.process_time() >= started + options.cap)
    except Over as over:
        return over.args[0]
    return inf


def by_given(spec, op):
    judge, started = Judge(Target(spec).open()), []

    @seed(f"{spec}/{options.seed}")
    @plain_settings(10**9)
    @given(growing_cases(op, judge.dialects[op]))
    def test(case):
        started.append(started[0] if started else time.process_time())
        broken, seconds = judge.judge([case])[0].broken, time.process_time() - started[0]
        if broken or seconds > options.cap:
            raise Over(seconds if broken else inf)

    try:
        test()
    except Over as over:
        return over.args[0]


def by_hypothesis_fuzz(spec, op):
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, "result")
        hypothesis_fuzz(GUIDED_TEST.format(spec=spec, op=op, cap=options.cap, result=str(result)), result)
        return float(result.read_text())


def shown(seconds):
    return "" if seconds is None else "not found" if seconds == inf else f"{seconds * 1000:,.1f}"


results = []
for number, (name, mutant) in enumerate(MUTANTS.items()):
    spec, op = f"mutant:{name}", score(mutant, [0])[0].op
    guided = None if number % options.every else by_hypothesis_fuzz(spec, op)
    results.append((name, by_fitlaws(spec, op), by_given(spec, op), guided))
head = ["fault", "fitlaws, ms", "`@given`, ms", "`hypothesis fuzz`, ms"]
table(head, [[name, *map(shown, times)] for name, *times in results])
for column, rival in ((2, "@given"), (3, "hypothesis fuzz")):
    rows = [row for row in results if row[column] is not None]
    ratios = [min(row[column], options.cap) / min(row[1], options.cap) for row in rows]
    losses = [row[0] for row in rows if row[column] < row[1]]
    print(f"\n{rival} takes a median {median(ratios):.1f} times as long, over {len(rows)} faults.")
    print(f"It misses {sum(row[column] == inf for row in rows)}, and is first on {len(losses)}: {losses}")

"""CPU time to the first case that shows a deep fault. In benchmarks/, with `atheris` and the `fuzz` extra:

    python -m guided --work FOLDER [--seeds 10] [--jobs 2] [--systems NAME…] [--searches NAME…]

Each system runs in the searching process, so that every search sees its code. Starting up, shrinking and the
system's own faults are left out. It resumes from FOLDER, and exits 1 if a goal is missed.
"""

import argparse
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial
from importlib import import_module
from math import inf
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from fuzz_common import hypothesis_fuzz, table

from .faults import FAULTS, Fault
from .planted import Planted, package_of, plant
from .searches import Race, by_atheris, by_check, by_fitlaws

CAPS = {"verdicts": 10, "luigi": 20, "dask": 20}
"""CPU seconds for one search."""
IN_A_FORK = {
    "check": by_check,
    "guided": partial(by_fitlaws, coverage=True),
    "unguided": partial(by_fitlaws, coverage=False),
    "atheris": by_atheris,
}
RIVALS = {"unguided": 1 / 3, "hypothesis": 1, "atheris": 1}
"""With the share of each one's time that the guided search should stay under."""
TEST = """
from pathlib import Path
from guided.faults import FAULTS
from guided.planted import Planted
from guided.searches import Race, hypothesis_test

test = hypothesis_test(Race(Planted(FAULTS[{name!r}], Path({copy!r})), {cap}, Path({result!r})))
"""


def results(fault: Fault, search: str) -> list[Path]:
    seeds = 1 if search == "check" else options.seeds
    return [options.work / f"{fault.name} - {search} - {seed}.txt" for seed in range(seeds)]


def typical(fault: Fault, search: str) -> float | None:
    """The median. It is known as soon as most seeds have missed."""
    paths = results(fault, search)
    times = [float(it.read_text()) for it in paths if it.exists()]
    if 2 * times.count(inf) > len(paths):
        return inf
    return median(times) if len(times) == len(paths) else None


def run_seeds(fault: Fault, search: str, copy: Path) -> None:
    plant(fault, copy)
    watched = import_module(search).instrument_imports([package_of(fault)]) if search == "atheris" else None
    with watched or nullcontext():
        system = Planted(fault, copy)
    for seed, result in enumerate(results(fault, search)):
        if result.exists() or typical(fault, search) is not None:
            continue
        if search == "hypothesis":
            test = TEST.format(name=fault.name, copy=str(copy), cap=CAPS[fault.system], result=str(result))
            hypothesis_fuzz(test, result)
        else:
            race = Race(system, inf if search == "check" else CAPS[fault.system], result)
            (fork := get_context("fork").Process(target=IN_A_FORK[search], args=(race, seed))).start()
            fork.join()
        if not result.exists():
            sys.exit(f"No result for {result.stem}")


def in_a_process(fault: Fault, search: str) -> None:
    """Each copy needs an interpreter of its own."""
    if typical(fault, search) is None:
        command = [sys.executable, "-m", "guided", *sys.argv[1:], "--one", fault.name, search]
        if (done := subprocess.run(command, capture_output=True, text=True)).returncode:
            sys.exit((done.stdout + done.stderr)[-3000:])


def report(faults: list[Fault]) -> bool:
    searches = [it for it in ["check", "guided", *RIVALS] if it in options.searches]
    times = {(fault, search): typical(fault, search) or 0 for fault in faults for search in searches}
    shown = {key: "not found" if it == inf else f"{it:.2f}" for key, it in times.items()}
    rows = [
        [it.system, it.name + " (held out)" * it.held_out, it.needs, *(shown[it, each] for each in searches)]
        for it in faults
    ]
    table(["system", "fault", "needs", *searches], rows)
    met = all(it == inf for (_, search), it in times.items() if search == "check")
    for rival in [it for it in RIVALS if {it, "guided"} <= set(searches)]:
        pairs = [[min(times[it, each], CAPS[it.system]) for each in ("guided", rival)] for it in faults]
        ratio = median(ours / theirs for ours, theirs in pairs)
        wins, losses = sum(a < b for a, b in pairs), sum(a > b for a, b in pairs)
        print(f"Guided takes a median {ratio:.2f} of {rival}'s time: first on {wins}, last on {losses}.")
        met &= ratio <= RIVALS[rival]
    return met


parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("--work", type=lambda it: Path(it).resolve(), required=True, help="for the results")
parser.add_argument("--seeds", type=int, default=10)
parser.add_argument("--jobs", type=int, default=2)
parser.add_argument("--systems", nargs="+", choices=CAPS, default=list(CAPS))
parser.add_argument("--searches", nargs="+", choices=(ALL := ["check", "guided", *RIVALS]), default=ALL)
parser.add_argument("--one", nargs=2, help=argparse.SUPPRESS)
options = parser.parse_args()
options.work.mkdir(parents=True, exist_ok=True)
if options.one:
    with TemporaryDirectory() as scratch:
        os.chdir(scratch)
        run_seeds(FAULTS[options.one[0]], options.one[1], Path(scratch))
else:
    chosen = [it for it in FAULTS.values() if it.system in options.systems]
    with ThreadPoolExecutor(options.jobs) as pool:
        list(pool.map(lambda it: in_a_process(*it), [(a, b) for a in chosen for b in options.searches]))
    sys.exit(not report(chosen))

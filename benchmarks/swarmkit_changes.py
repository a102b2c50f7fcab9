"""Is the check red for one-token changes to SwarmKit's resource code, and are SwarmKit's own tests?

    python benchmarks/swarmkit_changes.py tests --work FOLDER [--count 40] [--seed 0]
    python benchmarks/swarmkit_changes.py check --work FOLDER [--seed 1] [--only N,...] [--jobs N] [--again]
    python benchmarks/swarmkit_changes.py table --work FOLDER

`tests` draws changes that compile, and runs SwarmKit's tests on each. `check` runs `fitlaws check` on each.
Where that is green, it compares the changed code with the unchanged on the cases of another seed, with no
baseline. Both stages resume from the JSON in FOLDER, and end with the table.

Exits with 1 if the check is green for a change that breaks a law.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import re
import shutil
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from attrs import asdict, frozen
from filelock import FileLock, Timeout
from pygments.lexers.go import GoLexer  # type: ignore[import-untyped]
from pygments.token import Comment, String  # type: ignore[import-untyped]

from fitlaws.adapters.process import ProcessAdapter
from fitlaws.core.law import Failure
from fitlaws.core.operation import Case
from fitlaws.core.registry import OPERATIONS, read_case
from fitlaws.core.source import RandomSource
from fitlaws.core.verdict import Verdict
from fitlaws.engine.judge import Judge
from fitlaws.errors import AdapterError, FitlawsError
from fitlaws.formats.files import write_text
from fitlaws.targets._go_tool import Go, GoFailed
from fitlaws.targets.swarmkit import TARGET

Record = dict[str, Any]

# Each file, with a pattern for the names of the functions in it that may be changed.
RESOURCE_CODE = {
    "api/genericresource/helpers.go": r".*",
    "api/genericresource/resource_management.go": r".*",
    "api/genericresource/validate.go": r".*",
    "api/genericresource/parse.go": r".*",
    "manager/orchestrator/constraintenforcer/constraint_enforcer.go": r".*\.rejectNoncompliantTasks",
    "manager/scheduler/nodeinfo.go": r"newNodeInfo|NodeInfo\.(addTask|removeTask)|taskReservations",
    "manager/scheduler/filter.go": r"ResourceFilter\..*",
    "manager/scheduler/scheduler.go": r"Scheduler\.createOrUpdateNode",
}
PACKAGES = list(dict.fromkeys(os.path.dirname(file) for file in RESOURCE_CODE))
PAIRS = [
    ("==", "!="),
    ("<", "<="),
    (">", ">="),
    ("<", ">"),
    ("+", "-"),
    ("+=", "-="),
    ("&&", "||"),
    ("true", "false"),
    ("continue", "break"),
    ("0", "1"),
]
SWAPS = [*PAIRS, *((new, old) for old, new in PAIRS), ("!", "")]
SIGNATURE = re.compile(r"^func (?:\((?:\w+ )?\*?(\w+)\) )?(\w+)", re.MULTILINE)

CHEAPEST_FIRST = ("parse_resources", "has_resource", "enforce", "history")
ANSWER_TIMEOUT = 20
CHUNK = 250
CONVINCING = 20
"""Of two programs that behave alike, one shows a thing this often before the other does once in a million."""
MOST_TRIES = 200
MOST_SUSPECTS = 50
"""How many cases of an operation are tried again in search of one whose answer differs."""

say = partial(print, file=sys.stderr, flush=True)


def load(path: Path) -> Record | None:
    return json.loads(path.read_text()) if path.exists() else None


def save(path: Path, record: Record) -> None:
    write_text(path, json.dumps(record, indent=1) + "\n")


@frozen
class Change:
    file: str
    line: int
    column: int
    function: str
    old: str
    new: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column} {self.old} → {self.new or 'nothing'}"

    def applied_to(self, text: str) -> str:
        lines = text.split("\n")
        line, start = lines[self.line - 1], self.column - 1
        if not line.startswith(self.old, start):
            sys.exit(f"{self} was drawn from another version")
        lines[self.line - 1] = line[:start] + self.new + line[start + len(self.old) :]
        return "\n".join(lines)


def possible_changes(file: str, text: str) -> Iterator[Change]:
    """In code that gofmt has laid out, a function runs from a `func` to a `}` in the first column."""
    function = None
    for offset, kind, token in GoLexer().get_tokens_unprocessed(text):
        if kind in Comment or kind in String:
            continue
        column = offset - text.rfind("\n", 0, offset)
        if signature := SIGNATURE.match(text, offset):
            function = ".".join(filter(None, signature.groups()))
        elif token == "}" and column == 1:
            function = None
        elif function and re.fullmatch(RESOURCE_CODE[file], function):
            line = text.count("\n", 0, offset) + 1
            yield from (Change(file, line, column, function, *swap) for swap in SWAPS if swap[0] == token)


class Scratch:
    """One copy of the pinned module, always at the same path, so that Go's build cache serves."""

    def __init__(self, work: Path) -> None:
        self.work, self.folder = work, work / "swarmkit"
        self.go = Go.find("swarmkit", {"GOFLAGS": "-trimpath -buildvcs=false"})
        module = f"{TARGET.module}@{TARGET.default_version}"
        source = Path(self.go.ask(work, "mod", "download", "-json", module)["Dir"])
        self.texts = {file: (source / file).read_text() for file in RESOURCE_CODE}
        # Copying over an earlier copy also undoes a change that a killed run left in it.
        shutil.copytree(source, self.folder, copy_function=shutil.copyfile, dirs_exist_ok=True)
        for folder, _, _ in os.walk(self.folder):
            os.chmod(folder, 0o755)  # Go's module cache is read-only.

    @contextmanager
    def changed(self, change: Change) -> Iterator[None]:
        path, text = self.folder / change.file, self.texts[change.file]
        try:
            path.write_text(change.applied_to(text))
            yield
        finally:
            path.write_text(text)

    def compiles(self, package: str) -> bool:
        try:
            self.go.run(self.folder, "build", f"./{package}")
        except GoFailed as failure:
            if not re.search(r"\.go:\d+:\d+: ", str(failure)):
                raise
            return False
        return True

    def test_program(self, package: str, label: str) -> Path:
        program = self.work / "programs" / f"{label}-{os.path.basename(package)}.test"
        self.go.run(self.folder, "test", "-c", "-vet=off", "-ldflags=-s -w", f"-o={program}", f"./{package}")
        return program

    def shim(self, label: str) -> Path:
        program = self.work / "programs" / f"{label}-shim"
        program.parent.mkdir(exist_ok=True)
        shutil.copy(TARGET.prepare(str(self.folder), lambda text: None).argv[0], program)
        return program


class OwnTests:
    """SwarmKit's tests of one package, which have to pass on the unchanged code."""

    def __init__(self, scratch: Scratch, package: str) -> None:
        self.scratch, self.package = scratch, package
        self.imports = scratch.go.run(scratch.folder, "list", "-test", "-deps", f"./{package}").split()
        self.unchanged = scratch.test_program(package, "unchanged")
        self.timeout = 600.0
        for _ in range(3):
            started = time.monotonic()
            if not (failed := self._first_failure(self.unchanged)):
                self.timeout = 30 + 3 * (time.monotonic() - started)
                return
            say(f"{package}: {failed} failed on the unchanged code")
        sys.exit(f"The tests of {package} do not pass on the unchanged code.")

    def _first_failure(self, program: Path, *flags: str) -> str | None:
        """The test that was running when the program failed, panicked or ran out of time."""
        command = [str(program), "-test.v", "-test.failfast", f"-test.timeout={self.timeout:.0f}s", *flags]
        folder = self.scratch.folder / self.package
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        if done.returncode == 0:
            return None
        started: list[str] = re.findall(r"^=== RUN +(\w+)", done.stdout, re.MULTILINE)
        if not started:
            sys.exit(f"{program} failed before its first test:\n{done.stderr}")
        return started[-1]

    def _is_to_blame(self, changed: Path, test: str) -> bool:
        """The test must fail twice more in five runs, and pass on the unchanged code after each."""
        only, failures = f"-test.run=^{test}$", 0
        for _ in range(5):
            failures += bool(self._first_failure(changed, only))
            if self._first_failure(self.unchanged, only):
                return False
            if failures == 2:
                return True
        return False

    def catch(self, flaky: list[str]) -> str | None:
        """The test that catches the change now in the copy. Other tests that fail are added to `flaky`."""
        changed = self.scratch.test_program(self.package, "changed")
        while test := self._first_failure(changed, f"-test.skip=^({'|'.join(flaky)})$"):
            if self._is_to_blame(changed, test):
                return test
            flaky.append(test)
        return None


def run_own_tests(suites: Sequence[OwnTests], package: str) -> Record:
    flaky: list[str] = []
    for suite in sorted(suites, key=lambda suite: suite.package != package):
        if f"{TARGET.module}/{package}" in suite.imports and (test := suite.catch(flaky)):
            return {"red": True, "package": suite.package, "test": test, "flaky": flaky}
    return {"red": False, "flaky": flaky}


def stage_tests(scratch: Scratch, seed: int, count: int) -> None:
    order = [change for file, text in scratch.texts.items() for change in possible_changes(file, text)]
    random.Random(seed).shuffle(order)
    path = scratch.work / "tests.json"
    draw = {"version": TARGET.default_version, "seed": seed, "possible": len(order)}
    state = load(path) or {"draw": draw, "uncompilable": [], "changes": []}
    if state["draw"] != draw:
        sys.exit(f"{path} holds another draw, {state['draw']}. Name another folder.")
    changes = state["changes"]
    suites = [OwnTests(scratch, package) for package in PACKAGES] if len(changes) < count else []
    for change in order[len(changes) + len(state["uncompilable"]) :]:
        if len(changes) >= count:
            break
        started, package = time.monotonic(), os.path.dirname(change.file)
        with scratch.changed(change):
            result = run_own_tests(suites, package) if scratch.compiles(package) else None
        if result is None:
            state["uncompilable"].append(asdict(change))
        else:
            result["seconds"] = round(time.monotonic() - started, 1)
            changes.append({"number": len(changes) + 1, "change": asdict(change), "tests": result})
            say(f"{len(changes)}. {change}: {tests_cell(result)}, in {result['seconds']} s")
        save(path, state)


def check_operation(copy: Path, seed: int, op: str) -> Record:
    command = [sys.executable, "-m", "fitlaws", "check", f"swarmkit@{copy}", f"--seed={seed}", f"--op={op}"]
    command += ["--no-saved", f"--timeout={ANSWER_TIMEOUT}", "--json=report.json"]
    with TemporaryDirectory() as folder:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        report = load(Path(folder, "report.json"))
    if report is None:
        sys.exit(f"fitlaws wrote no report:\n{done.stdout}{done.stderr}")
    (target,) = report["targets"]
    laws = [law["name"] for law in target["laws"] if law["status"] == "failed"]
    outcome = {0: "green", 1: "findings" if laws or target["findings"] else "stale"}.get(done.returncode)
    return {
        "op": op,
        "status": done.returncode,
        "outcome": outcome or "unjudged",
        "laws": list(dict.fromkeys([*(finding["law"] for finding in target["findings"]), *laws])),
        **{key: target[key] for key in ("findings", "stale", "notes", "error")},
    }


def check(copy: Path, seed: int, jobs: int) -> list[Record]:
    """The operations' results, up to the first that is not green."""
    runs = []
    with ThreadPoolExecutor(jobs) as pool:
        for start in range(0, len(CHEAPEST_FIRST), jobs):
            for run in pool.map(partial(check_operation, copy, seed), CHEAPEST_FIRST[start : start + jobs]):
                runs.append(run)
                if run["status"]:
                    return runs
    return runs


@frozen
class Seen:
    """As much of a verdict as is compared."""

    case: Case
    answer: Hashable
    broken: frozenset[str]

    @classmethod
    def of(cls, verdict: Verdict) -> Seen:
        case, answer = verdict.case, verdict.answer
        comparable = answer.type if isinstance(answer, Failure) else case.operation.comparable(case, answer)
        return cls(case, comparable, frozenset(verdict.broken))


@contextmanager
def judging(shim: Path) -> Iterator[Judge]:
    with ProcessAdapter([str(shim)], ANSWER_TIMEOUT) as adapter:
        yield Judge(adapter)


def judge_chunk(shim: Path, seed: int, op: str, start: int, size: int) -> list[Seen]:
    source = RandomSource(f"{seed}/{op}/{start}")
    with judging(shim) as judge:
        cases = [OPERATIONS[op].generate(source, judge.dialects[op]) for _ in range(size)]
        return [Seen.of(verdict) for verdict in judge.judge(cases)]


def only_on(one: Judge, other: Judge, case: Case, shows: Callable[[Seen], object]) -> bool:
    """Whether a case shows something again and again on one shim, and never on the other."""

    def count(judge: Judge) -> int:
        return sum(bool(shows(Seen.of(verdict))) for verdict in judge.judge([case] * 5))

    hits = 0
    for _ in range(0, MOST_TRIES, 5):
        if count(other):
            return False
        hits += count(one)
        if hits >= CONVINCING:
            return True
    return False


def law_effect(changed: Judge, unchanged: Judge, new: Seen, old: Seen) -> str | None:
    if new.broken and not old.broken and only_on(changed, unchanged, new.case, lambda it: it.broken):
        return "breaks"
    if old.broken and not new.broken and only_on(unchanged, changed, new.case, lambda it: it.broken):
        return "mends"
    laws = new.broken - old.broken
    if laws and only_on(changed, unchanged, new.case, lambda it: it.broken & laws):
        return "alters"  # The case can fail on both, but only the change makes it break these laws.
    return None


def is_inherited(unchanged: Path, finding: Record) -> bool:
    """A change that mends an entry's case exposes whatever else the entry excused, without causing it."""
    with judging(unchanged) as judge:
        return any(
            finding["law"] in it.broken for it in judge.judge([read_case(finding["case"])] * MOST_TRIES)
        )


def answer_differs(changed: Judge, unchanged: Judge, new: Seen, old: Seen) -> bool:
    """Whether either shim has an answer that the other never gives."""
    return only_on(changed, unchanged, new.case, lambda it: it.answer == new.answer) or only_on(
        unchanged, changed, new.case, lambda it: it.answer == old.answer
    )


class Comparison:
    """Sets changed shims against the unchanged one. SwarmKit breaks ties at random, so it takes repeats."""

    def __init__(self, unchanged: Path, seed: int, cases: int, jobs: int) -> None:
        self.unchanged, self.seed, self.cases, self.jobs = unchanged, seed, cases, jobs

    def _survey(self, shim: Path) -> list[Seen]:
        starts = range(0, self.cases, CHUNK)
        chunks = [(op, start, min(CHUNK, self.cases - start)) for op in CHEAPEST_FIRST for start in starts]
        with ProcessPoolExecutor(self.jobs) as pool:
            results = pool.map(partial(judge_chunk, shim, self.seed), *zip(*chunks, strict=True))
            return [seen for chunk in results for seen in chunk]

    @cached_property
    def _controls(self) -> tuple[list[Seen], list[Seen]]:
        """Two runs, which show most of the cases that have more than one answer."""
        return self._survey(self.unchanged), self._survey(self.unchanged)

    def of(self, shim: Path) -> Record:
        first, second = self._controls
        counts = dict.fromkeys(["breaks", "alters", "mends"], 0)
        examples: Record = {}
        result = {"seed": self.seed, "cases": len(first), "counts": counts, "examples": examples}
        suspects: Counter[str] = Counter()
        try:
            with judging(shim) as changed, judging(self.unchanged) as unchanged:
                for new, old, again in zip(self._survey(shim), first, second, strict=True):
                    op, example = (
                        new.case.op,
                        {"case": new.case.data, "laws": sorted(new.broken ^ old.broken)},
                    )
                    if new.broken != again.broken and (effect := law_effect(changed, unchanged, new, old)):
                        counts[effect] += 1
                        examples.setdefault(effect, example)
                    if "differs" not in examples and new.answer != old.answer == again.answer:
                        suspects[op] += 1
                        if suspects[op] <= MOST_SUSPECTS and answer_differs(changed, unchanged, new, old):
                            examples["differs"] = example
        except AdapterError as error:
            result["error"] = {"message": str(error), "case": error.case}
        return result


def stage_check(scratch: Scratch, options: argparse.Namespace) -> None:
    entries = drawn(scratch.work)
    if unknown := set(options.only) - {entry["number"] for entry in entries}:
        sys.exit(f"There is no change numbered {min(unknown)}.")
    paths = {
        Change(**entry["change"]): check_path(scratch.work, entry)
        for entry in entries
        if not options.only or entry["number"] in options.only
    }
    for path in paths.values():
        if options.again:
            path.unlink(missing_ok=True)
        elif (earlier := load(path)) and earlier["seed"] != options.seed:
            sys.exit(f"{path} is from seed {earlier['seed']}. Add --again to replace it.")
    paths = {change: path for change, path in paths.items() if not path.exists()}
    if not paths:
        return

    seed = options.seed
    comparison = Comparison(scratch.shim("unchanged"), seed + 1, options.cases, options.jobs)
    if (control := check(scratch.folder, seed, options.jobs)[-1])["status"]:
        sys.exit(f"The check is not green on the unchanged code: {check_cell(control)}")
    for change, path in paths.items():
        started = time.monotonic()
        with scratch.changed(change):
            shim = scratch.shim("changed")
            runs = check(scratch.folder, seed, options.jobs)
        found = runs[-1]["findings"] if runs[-1]["status"] == 1 else []
        if found and all(is_inherited(comparison.unchanged, finding) for finding in found):
            runs[-1]["outcome"] = "inherited"
        compared = None if runs[-1]["status"] else comparison.of(shim)
        seconds = round(time.monotonic() - started, 1)
        save(path, {"seed": seed, "runs": runs, "comparison": compared, "seconds": seconds})
        say(f"{path.stem}. {change}: {check_cell(runs[-1], compared)}, in {seconds} s")


def drawn(work: Path) -> list[Record]:
    state = load(work / "tests.json") or sys.exit(f"{work} holds no changes. Run the stage `tests` first.")
    entries: list[Record] = state["changes"]
    return entries


def check_path(work: Path, entry: Record) -> Path:
    return work / "check" / f"{entry['number']}.json"


RED = {
    "findings": "red",
    "inherited": "red, on a case that the unchanged code fails too",
    "stale": "red, by a stale entry",
    "unjudged": "status 2",
}
MISSED = {
    "breaks": "MISSED, breaks a law",
    "alters": "MISSED, a failing case breaks another law",
    "error": "MISSED, the shim hangs or dies",
}


def heading(run: Record, compared: Record | None) -> str:
    if compared is None:
        return RED[run["outcome"]]
    for effect, words in MISSED.items():
        if effect in compared or effect in compared["examples"]:
            return words
    if compared["counts"]["mends"]:
        return "green, only mends cases"
    return "green, only lawful answers differ" if compared["examples"] else "green, no answer differs"


def check_cell(run: Record, compared: Record | None = None) -> str:
    if compared:
        details = [f"{effect} {count}" for effect, count in compared["counts"].items() if count]
    elif run["error"]:
        details = [run["error"]["message"].splitlines()[0]]
    else:
        details = [f"`{name}`" for name in run["laws"][:1] or [entry["id"] for entry in run["stale"]]]
    return heading(run, compared) + (f": {', '.join(details)}" if details else "")


def tests_cell(tests: Record) -> str:
    return f"red: `{tests['test']}`" if tests["red"] else "green"


def print_table(work: Path) -> int:
    entries = drawn(work)
    totals: dict[str, list[bool]] = {}
    print("| # | Where | Function | Change | fitlaws | SwarmKit's tests |\n|--:|---|---|---|---|---|")
    for entry in entries:
        change, checked = Change(**entry["change"]), load(check_path(work, entry))
        group = cell = "not run"
        if checked:
            result = checked["runs"][-1], checked["comparison"]
            group, cell = heading(*result), check_cell(*result)
        totals.setdefault(group, []).append(entry["tests"]["red"])
        where = f"{os.path.basename(change.file)}:{change.line}"
        swap = f"`{change.old}` → `{change.new}`" if change.new else f"`{change.old}` dropped"
        cells = [str(entry["number"]), where, f"`{change.function}`", swap, cell, tests_cell(entry["tests"])]
        print("| " + " | ".join(it.replace("|", r"\|") for it in cells) + " |")
    print("\n| fitlaws | Changes | Red in SwarmKit's tests |\n|---|--:|--:|")
    for group, reds in [*sorted(totals.items()), ("all", [entry["tests"]["red"] for entry in entries])]:
        print(f"| {group} | {len(reds)} | {sum(reds)} |")
    return int(any(group in MISSED.values() for group in totals))


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def numbers(text: str) -> list[int]:
    return [positive(part) for part in text.split(",")]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    stages = parser.add_subparsers(dest="stage", required=True)
    tests, checks, table = (stages.add_parser(name) for name in ("tests", "check", "table"))
    for stage in (tests, checks, table):
        stage.add_argument("--work", type=Path, required=True, help="for the copy and the results")
    tests.add_argument("--seed", type=int, default=0, help="of the draw")
    tests.add_argument("--count", type=positive, default=40)
    checks.add_argument("--seed", type=int, default=1, help="of the check; the comparison takes the next")
    checks.add_argument("--only", type=numbers, default=[], metavar="N,...", help="numbers from the table")
    checks.add_argument("--again", action="store_true", help="drop the earlier results of these changes")
    checks.add_argument("--cases", type=positive, default=9000, help="to compare on, for each operation")
    checks.add_argument("--jobs", type=positive, default=1, help="processes at work on one change")
    options = parser.parse_args()

    work = options.work.resolve()
    if options.stage != "table":
        work.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(work / "lock", blocking=False):
                if options.stage == "tests":
                    stage_tests(Scratch(work), options.seed, options.count)
                else:
                    stage_check(Scratch(work), options)
        except Timeout:
            sys.exit(f"Another run is using {work}.")
        except (GoFailed, FitlawsError) as error:
            sys.exit(str(error))
    return print_table(work)


if __name__ == "__main__":
    sys.exit(main())

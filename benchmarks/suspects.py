"""Is the changed line among the suspects, for one-token changes to a real system's resource code?

    python benchmarks/suspects.py swarmkit|dask|luigi|snakemake|toil --work FOLDER [--count 40] [--seed 0]

A change is caught if a case that the bundled baseline recorded as passing now fails. That case is replayed
with `--coverage`, and without `--against`, whose diff would give the line away.
It resumes from FOLDER, and exits 1 if under 70% of the caught changes are suspects.
"""

import argparse
import ast
import os
import random
import re
import shutil
import sys
import tokenize
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import swarmkit_changes
from fuzz_common import installed_package, table
from swarmkit_changes import CHEAPEST_FIRST, Change, Record, Scratch, load, save

from fitlaws.core.operation import Case
from fitlaws.core.registry import trusted_case
from fitlaws.core.wire import decode, digest, encode
from fitlaws.coverage import inspector
from fitlaws.coverage.suspects import weigh_up
from fitlaws.engine.check import Check
from fitlaws.engine.sources import in_batches
from fitlaws.errors import AdapterError, SetupError
from fitlaws.formats.settings import Settings
from fitlaws.runs.replay import replay_on
from fitlaws.targets._target import Target

GOAL = 0.7
SETTINGS = Settings(timeout=10, coverage=True)
IN_PYTHON = {"&&": "and", "||": "or", "true": "True", "false": "False", "!": "not"}
PYTHON_CODE = {
    "dask": {
        "worker_state_machine.py": r"_(ensure_computing|next_ready_task|\w*(resource|constrained)\w*)",
        "scheduler.py": r"valid_workers|(add|remove|acquire|release)_resources|decide_worker(_non_rootish)?",
        "stealing.py": r"_can_steal|_get_thief",
        "worker.py": r"set_resources",
    },
    "luigi": {"scheduler.py": r"\w*resources?|_schedulable|get_work"},
    "snakemake": {
        "scheduling/greedy.py": r"select_jobs",
        "scheduling/job_scheduler.py": r"\w*resources|job_\w+",
    },
    "toil": {
        "batchSystems/abstractBatchSystem.py": r"acquireNow|release|check_resource_request",
        "batchSystems/singleMachine.py": r"\w*(resource|accelerator)\w*|_startChild|_handleChild",
    },
}
"""For each file, a pattern for the names of the functions in it that may be changed."""


class SwarmKit:
    operations = CHEAPEST_FIRST

    def __init__(self, work: Path) -> None:
        self._scratch = Scratch(work)
        self.target, self.changed = f"swarmkit@{self._scratch.folder}", self._scratch.changed

    def changes(self) -> list[Change]:
        return [it for pair in self._scratch.texts.items() for it in swarmkit_changes.possible_changes(*pair)]


class InPython:
    operations = ("has_resource", "history")

    def __init__(self, name: str, work: Path) -> None:
        self.target, self._code, self._source = f"{name}@current", PYTHON_CODE[name], installed_package(name)
        self._copy = shutil.copytree(self._source, work / self._source.name, dirs_exist_ok=True)
        os.environ.update(VIRTUAL_ENV=str(self._source.parents[3]), PYTHONPATH=str(work))

    def changes(self) -> list[Change]:
        swaps = [[IN_PYTHON.get(it, it) for it in swap] for swap in swarmkit_changes.SWAPS]
        found = []
        for file, pattern in self._code.items():
            text = (self._source / file).read_text()
            functions = [
                it
                for it in ast.walk(ast.parse(text))
                if isinstance(it, ast.FunctionDef | ast.AsyncFunctionDef)
            ]
            own = [it for it in functions if re.fullmatch(pattern, it.name)]
            names = {line: it.name for it in own for line in range(it.body[0].lineno, it.end_lineno + 1)}
            for token in tokenize.generate_tokens(iter(text.splitlines(keepends=True)).__next__):
                line, column = token.start
                if line in names and not token.line.lstrip().startswith("assert"):
                    found += [
                        Change(file, line, column + 1, names[line], *it)
                        for it in swaps
                        if it[0] == token.string
                    ]
        return found

    @contextmanager
    def changed(self, change: Change) -> Iterator[None]:
        text = (self._source / change.file).read_text()
        try:
            (self._copy / change.file).write_text(change.applied_to(text))
            yield
        finally:
            (self._copy / change.file).write_text(text)


def regression(target: Target, operations: Sequence[str]) -> Case | None:
    """A case that passed when the baseline was written, and now fails every time."""
    with target.open(SETTINGS.timeout, coverage=True) as adapter:
        (check := Check(adapter)).load_baseline(target.baseline(SETTINGS))
        for recording in filter(None, map(check.known.recordings.get, operations)):
            for batch in in_batches((trusted_case(decode(it)) for it in recording.texts()), follow=False):
                failed = [it.trimmed().case for it in check.judge.judge(batch.cases, False) if it.broken]
                for case in sorted(failed, key=lambda it: len(it.text)):
                    if all(it.broken for it in check.judge.judge([case] * 8, False)):
                        return case
    return None


def try_out(system: SwarmKit | InPython, change: Change, work: Path) -> Record | None:
    """None if the change does not compile."""
    target = Target(system.target)
    try:
        case = regression(target, system.operations)
    except SetupError:
        return None
    except AdapterError:
        return {"outcome": "hangs"}
    if case is None:
        return {"outcome": "green"}
    with patch.object(inspector, "rank", wraps=inspector.rank) as rank:
        found = replay_on(target, [case], None, SETTINGS, baseline=False)["findings"]
    suspects = found[0]["suspects"] if found else []
    own = [it["file"].endswith(change.file) and it["line"] == change.line for it in suspects]
    record = {"outcome": "caught", "rank": own.index(True) + 1 if any(own) else None, "suspects": suspects}
    if found:  # For suspect_weights.py.
        failing, passing, sources, _, crash = rank.call_args_list[0].args
        clues = weigh_up(failing, passing, sources, crash)[1]
        right = [
            at for at, (file, line) in enumerate(clues) if file.endswith(change.file) and line == change.line
        ]
        (work / f"clues-{digest(str(change))}.json").write_bytes(encode([right, list(clues.values())]))
    return record


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("system", choices=["swarmkit", *PYTHON_CODE])
    parser.add_argument("--work", type=Path, required=True, help="for the copy and the results")
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0, help="of the draw")
    options = parser.parse_args()
    (work := options.work.resolve()).mkdir(parents=True, exist_ok=True)
    system = SwarmKit(work) if options.system == "swarmkit" else InPython(options.system, work)
    if regression(Target(system.target), system.operations):
        sys.exit("A recorded case fails on the unchanged code.")
    random.Random(options.seed).shuffle(changes := system.changes())
    results, tried = load(path := work / f"suspects-{options.system}.json") or {}, {}
    for change in changes:
        if (name := str(change)) not in results:
            with system.changed(change):
                results[name] = try_out(system, change, work)
            save(path, results)
        if results[name]:
            tried[name] = results[name]
        if len(tried) == options.count:
            break
    rows = [[name.replace("|", r"\|"), it["outcome"], it.get("rank") or ""] for name, it in tried.items()]
    table(["change", "check", "rank among the suspects"], rows)
    ranks = [it["rank"] for it in tried.values() if it["outcome"] == "caught"]
    hits = sum(map(bool, ranks))
    print(f"\nOf {len(changes)} changes, {len(tried)} were tried and {len(ranks)} caught.")
    print(f"The line is a suspect for {hits}, and the first for {ranks.count(1)}.")
    return hits < GOAL * len(ranks)


if __name__ == "__main__":
    sys.exit(main())

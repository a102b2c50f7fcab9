"""Shows that a refactoring changes no verdict: python benchmarks/same_reports.py FOLDER

The first run, on the code before the change, writes seeded JSON reports into FOLDER. A later run makes the
same reports and lists each place where they differ, times aside.
"""

import contextlib
import io
import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fitlaws.cli import main

CASES = Path(__file__).resolve().parent.parent / "tests/data/cases"
FAULTS = """
    cpu-unchecked release-truncated last-task-spared two-waiting-tasks health-not-stored resize-not-stored
    relabel-not-enforced last-init-wins missing-label-crashes victim-fills-a-slot small-usage-zeroed
""".split()  # noqa: SIM905
ADAPTERS = "from verdicts.adapter import Adapter\n" + "".join(
    f"{fault.replace('-', '_')} = Adapter({fault!r})\n" for fault in FAULTS
)


def run(*arguments: str) -> str:
    with (
        contextlib.redirect_stdout(io.StringIO()) as out,
        contextlib.redirect_stderr(io.StringIO()),
        contextlib.suppress(SystemExit),
    ):
        main(arguments)
    return out.getvalue()


def commands() -> Iterator[list[str]]:
    short = ["--seed", "1", "--cases", "300"]
    mutants = sorted(line.split()[0] for line in run("mutants").splitlines())
    yield ["check", "reference", *short]
    yield from (["check", f"mutant:{name}", *short] for name in mutants[::4])
    yield from (["check", f"tiny.py:{fault.replace('-', '_')}", *short] for fault in FAULTS)
    yield ["check", "mutant:release-lost+pause-ignored", "--against", "mutant:release-lost", *short]
    yield ["check", "tiny.py:last_task_spared", "--update-baseline", *short]
    yield ["upgrade", "reference", "mutant:null-means-zero", *short]
    for case in sorted(CASES.glob("*.json")):
        yield ["replay", str(case), "reference", "mutant:inverted-comparison"]


def differences(old: Any, new: Any, place: str = "") -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in sorted((old.keys() | new.keys()) - {"seconds", "replay"}):
            yield from differences(old.get(key), new.get(key), f"{place}.{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{place}[{index}]")
    elif old != new:
        yield f"{place}: {str(old)[:150]} → {str(new)[:150]}"


def compare(folder: Path) -> None:
    same = total = 0
    for total, arguments in enumerate(commands(), 1):
        with tempfile.TemporaryDirectory() as work, contextlib.chdir(work):
            Path("tiny.py").write_text(ADAPTERS)
            run(*arguments, "--json", "report.json")
            report = Path("report.json").read_text().replace(work, "")
        frozen = folder / f"{total}.json"
        if not frozen.exists():
            frozen.write_text(report)
        found = list(differences(json.loads(frozen.read_text())["targets"], json.loads(report)["targets"]))
        same += not found
        if found:
            print(" ".join(arguments), *found[:5], sep="\n  ", flush=True)
    print(f"{same} of {total} reports are the same")


if __name__ == "__main__":
    frozen_in = Path(sys.argv[1]).resolve()
    frozen_in.mkdir(parents=True, exist_ok=True)
    compare(frozen_in)

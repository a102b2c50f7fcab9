"""A scratch copy of a system with one fault in it, which runs in this process."""

import ast
import builtins
import shutil
import sys
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from textwrap import indent

from fuzz_common import installed_package

from fitlaws.adapters.python import TIMEOUT, PythonAdapter
from fitlaws.core.verdict import Verdict
from fitlaws.engine.judge import Judge
from fitlaws.shimkit import runner
from fitlaws.targets import dask, luigi

from .faults import Fault

REAL = {"luigi": luigi.TARGET, "dask": dask.TARGET}
BENCHMARKS = Path(__file__).resolve().parents[1]


def package_of(fault: Fault) -> str:
    return REAL[fault.system].package if fault.system in REAL else fault.system


def _home(fault: Fault) -> Path:
    """The folder that has the system's package, and all that it imports."""
    return installed_package(fault.system).parent if fault.system in REAL else BENCHMARKS


def plant(fault: Fault, folder: Path) -> None:
    copy = shutil.copytree(_home(fault) / package_of(fault), folder / package_of(fault))
    lines = (path := copy / fault.file).read_text().split("\n")
    functions = (it for it in ast.walk(ast.parse("\n".join(lines))) if isinstance(it, ast.FunctionDef))
    first = next(it for it in functions if it.name == fault.function).body[0]
    lines.insert(
        first.lineno - 1, indent("if PLANTED:\n" + indent(fault.code, "    "), " " * first.col_offset)
    )
    path.write_text("\n".join(lines))


class Planted:
    """Imports the copy that `plant` made."""

    def __init__(self, fault: Fault, folder: Path) -> None:
        self.op = fault.op
        vars(builtins)["PLANTED"] = True
        sys.path[:] = [str(folder), *sys.path, str(_home(fault))]
        if fault.system in REAL:
            self._system = runner.load(str(REAL[fault.system].folder / "shim/adapter.py"))
        else:
            self._system = import_module("verdicts.adapter").Adapter()
        vars(self._system)["packages"] = [package_of(fault)]
        self.judge = Judge(self.open())

    def open(self) -> PythonAdapter:
        return PythonAdapter(self._system, TIMEOUT, "planted")

    def shown_by(self, verdicts: Iterable[Verdict]) -> bool:
        """Whether any failure comes and goes with the fault. A real system has its own, flaky ones too."""
        cases = [it.case for it in verdicts if it.broken]
        for planted in (False, True) * 4:
            vars(builtins)["PLANTED"] = planted
            again = self.judge.judge(cases) if cases else []
            cases = [it.case for it in again if (it.broken if planted else it.passed)]
        return bool(cases)

"""The compiled build must make and judge cases exactly as the source does."""

import os
import subprocess
import sys

import pytest

from fitlaws.core import source

pytestmark = pytest.mark.skipif(source.__file__.endswith(".py"), reason="needs `tox -e compiled`")

VERDICTS = """
from fitlaws.adapters.python import PythonAdapter
from fitlaws.adapters.reference import Reference
from fitlaws.core.registry import MUTANTS, OPERATIONS
from fitlaws.engine.judge import Judge
from fitlaws.fuzz.sources import Swarm, Tape

for name in ["reference", *sorted(MUTANTS)[::4]]:
    judge = Judge(PythonAdapter(Reference(*MUTANTS[name].changes if name in MUTANTS else ()), 20))
    swarm = Swarm(name)
    for op in ("has_resource", "enforce", "history"):
        swarm.regroup(swarm.pick((1, 1, 2)), usual=swarm.chance(0.5))
        sources = [swarm] * (15 if name in MUTANTS else 1000) + [Tape(swarm, 1)]
        for it in judge.judge([OPERATIONS[op].generate(each, judge.dialects[op]) for each in sources]):
            print(name, it.case.text, it.held, it.broken, it.direct, sorted(it.classes))
"""

DRAFTS = """
from fitlaws.adapters.reference import ReferenceAdapter
from fitlaws.core.operation import valid_cases
from fitlaws.core.registry import OPERATIONS
from fitlaws.core.source import RandomSource

for op in ("enforce", "history"):
    operation, source = OPERATIONS[op], RandomSource(op)
    family, dialect = operation.family, ReferenceAdapter().hello.dialects[op]
    for _ in range(150):
        case = operation.generate(source, dialect)
        edits = [edit(case, source) for edit in (family.near, family.further, family.stretched)]
        drafts = [*operation.shrinks(case, True), *family.swaps(case), *family.restated(case), *edits]
        print(len(drafts), sum(not operation.outside(it, dialect) for it in valid_cases(drafts)))
"""


@pytest.fixture
def both(root, tmp_path):
    """What Python prints with the installed build, and with the checkout's source."""
    plain = {"PYTHONPATH": os.pathsep.join([str(root / "conformance"), str(root / "models")])}

    def printed(arguments, environment):
        command = [sys.executable, *arguments]
        return subprocess.check_output(command, env=os.environ | environment, cwd=tmp_path, text=True)

    return lambda *arguments: [printed(arguments, it).splitlines() for it in ({}, plain)]


def test_the_version_says_which_build_it_is(both):
    (compiled,), (plain,) = both("-m", "fitlaws", "--version")
    assert compiled == f"{plain} (compiled)"


def test_each_law_keeps_its_meaning(both):
    listing = "from fitlaws.core.registry import LAWS\nfor it in LAWS.values(): print(it.name, it.meaning)"
    compiled, plain = both("-c", listing)
    assert compiled == plain
    assert "has_resource.equality-fits Resources cover themselves." in compiled


def test_it_makes_the_same_cases_and_gives_them_the_same_verdicts(both):
    compiled, plain = both("-c", VERDICTS)
    for ours, theirs in zip(compiled, plain, strict=True):
        assert ours == theirs
    assert sum("Violation" in line for line in compiled) > 100


def test_it_keeps_the_same_edited_cases_although_some_break_their_annotations(both):
    compiled, plain = both("-c", DRAFTS)
    assert compiled == plain
    assert len(compiled) == 300

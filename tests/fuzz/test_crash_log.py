import subprocess
import sys
from fractions import Fraction

import pytest

from fitlaws.adapters.reference import ReferenceAdapter
from fitlaws.domains.cluster.cases import HasResource
from fitlaws.engine.judge import Judge
from fitlaws.fuzz.picker import CasePicker
from fitlaws.fuzz.restartable import CrashLog

DIALECTS = ReferenceAdapter().hello.dialects
NEXT_WORKER = """
import sys
from pathlib import Path
from fitlaws.adapters.reference import ReferenceAdapter
from fitlaws.fuzz.restartable import CrashLog
for path in sys.argv[1:]:
    for case in CrashLog(Path(path)).read().cases(ReferenceAdapter().hello.dialects):
        print(case.text.decode())
"""


@pytest.mark.parametrize("constants", [None, [[31337, 86400]]])
def test_another_process_gets_every_case_of_a_batch_back(tmp_path, constants):
    picker = CasePicker(Judge(ReferenceAdapter()), dict.fromkeys(DIALECTS, 1), "seed", [], constants)
    paths, texts, drawn = [tmp_path / str(it) for it in range(120)], [], 0
    for path in paths:
        batch = picker.next()
        CrashLog(path).write(batch.cases, retry=False)
        texts += [it.text.decode() for it in batch.cases]
        drawn += len(batch.cases) - len(CrashLog(path).read().given)
        batch.seconds = 0.002 * len(batch.cases)
        picker.took(batch)
    printed = subprocess.check_output([sys.executable, "-c", NEXT_WORKER, *paths], encoding="utf-8")
    assert printed.split("\n")[:-1] == texts
    assert 0 < drawn < len(texts)


def test_a_shorter_entry_takes_the_place_of_a_longer_one(tmp_path):
    log, case = CrashLog(tmp_path / "log"), HasResource({"cpu": Fraction(1, 10)}, {})
    assert not log.read()
    log.write([case] * 9, retry=False)
    log.write([case], retry=True)
    assert (log.read().cases(DIALECTS), log.read().retry) == ([case], True)
    log.write([], retry=False)
    assert not log.read()

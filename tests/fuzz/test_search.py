"""One worker's search, in this process and with a fixed stream and clock."""

import sys
from collections import defaultdict
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest

from fitlaws.adapters.process import ProcessAdapter
from fitlaws.adapters.python import PythonAdapter
from fitlaws.adapters.reference import Reference, ReferenceAdapter
from fitlaws.core.registry import MUTANTS, read_case
from fitlaws.engine.check import Check
from fitlaws.errors import AdapterError
from fitlaws.fuzz.job import Job
from fitlaws.fuzz.messages import (
    BrokeDown,
    Counted,
    Merged,
    NewBehaviour,
    Reported,
    Retired,
    ScopeExhausted,
    Shared,
    pack,
    unpack,
)
from fitlaws.fuzz.restartable import RestartableAdapter
from fitlaws.fuzz.search import Search
from fitlaws.fuzz.state import add_counts
from fitlaws_models import Enforcer


class ReadsOnePage(Enforcer):
    def in_turn(self, tasks):
        return tasks[:8]


(INVERTED,) = MUTANTS["inverted-comparison"].changes
(IGNORES_IDS,) = MUTANTS["ids-matched-by-count"].changes


@pytest.fixture(autouse=True)
def steady_clock(monkeypatch):
    """The time decides the sizes of batches, and with them which cases are drawn."""
    clock = SimpleNamespace(monotonic=count(0, 0.01).__next__)
    for module in ("fuzz.search", "fuzz.picker", "engine.pipeline"):
        monkeypatch.setattr(f"fitlaws.{module}.time", clock)


class Worker:
    def __init__(self, start, ops, stream="test", **job):
        self.told = defaultdict(list)
        self.counts = {}
        self.adapter = RestartableAdapter(start, 20)
        self.search = Search(Job(target="t", stream=stream, ops=ops, **job), self.adapter, self._hear)

    def _hear(self, message):
        message = unpack(pack(message))
        self.told[type(message)].append(message)
        if isinstance(message, Counted):
            add_counts(self.counts, message.counts)

    @property
    def checked(self):
        return sum(self.counts.get("checked", {}).values())

    @property
    def findings(self):
        gone = {it.keys[0] for it in self.told[Merged]}
        return {it.finding["key"]: it.finding for it in self.told[Reported] if it.finding["key"] not in gone}

    def until(self, condition):
        def done():
            assert self.checked < 200_000
            self.search.flush()
            return condition()

        self.search.run(done)
        self.adapter.close()


def reference(*changes):
    return lambda: ReferenceAdapter(*changes)


def test_growth_finds_a_fault_that_the_default_check_misses():
    check = Check(ReferenceAdapter(ReadsOnePage))
    check.search("enforce", check.budget("enforce"))
    assert check.triage.findings == []
    worker = Worker(reference(ReadsOnePage), ("enforce",))
    worker.until(lambda: worker.findings)
    assert len(worker.told[Reported][0].finding["case"]["tasks"]) == 9


class ReadsFortyTasks:
    def enforce(self, node, tasks):
        page = []
        for task in tasks[:40]:
            page.append(task)
        return Reference().enforce(node, page)


def test_a_guided_search_climbs_to_a_case_larger_than_any_that_is_generated():
    worker = Worker(lambda: PythonAdapter(ReadsFortyTasks(), 20), ("enforce",), coverage=True)
    worker.until(lambda: worker.findings)
    assert len(worker.told[Reported][0].finding["case"]["tasks"]) == 41
    assert any(it.entry.case and not it.entry.tape for it in worker.told[NewBehaviour])


def test_two_faults_make_two_findings_however_often_they_show():
    worker = Worker(reference(INVERTED, IGNORES_IDS), ("has_resource",))
    worker.until(lambda: worker.checked > 3000)
    assert len(worker.findings) == 2
    assert all(finding["diagnosis"] for finding in worker.findings.values())
    assert sum(worker.counts["failures"].values()) > 500


def test_the_search_goes_on_past_a_known_fault():
    check = Check(ReferenceAdapter(IGNORES_IDS))
    check.search("enforce", 300)
    baseline = [finding.as_entry("reference") for finding in check.triage.findings]
    worker = Worker(reference(IGNORES_IDS, ReadsOnePage), ("enforce",), baseline=baseline)
    worker.until(lambda: worker.checked > 4000 and len(worker.findings) > 1)
    new = [it for it in worker.findings.values() if "note" not in it]
    assert [len(it["case"]["tasks"]) for it in new] == [9]
    assert worker.counts["failures"][f"known {baseline[0].id}"] > 0


def test_a_finding_from_another_worker_is_not_found_again():
    first = Worker(reference(INVERTED), ("has_resource",))
    first.until(lambda: first.findings)
    second = Worker(reference(INVERTED), ("has_resource",), stream="other")
    second.search.inbox.append(Shared([it | {"key": "theirs"} for it in first.findings.values()]))
    second.until(lambda: second.checked > 300)
    assert list(second.findings) == ["theirs"]


@pytest.mark.parametrize(("flaky", "retired"), [(None, True), ({"failed": 1, "of": 20}, False)])
def test_a_finding_that_passes_is_retired_unless_it_is_too_rare_to_tell(flaky, retired):
    first = Worker(reference(INVERTED), ("has_resource",))
    first.until(lambda: first.findings)
    fixed = Worker(reference(), ("has_resource",))
    fixed.search.inbox.append(Shared([it | {"flaky": flaky} for it in first.findings.values()]))
    fixed.until(lambda: fixed.checked)
    assert bool(fixed.told[Retired]) == retired


def test_workers_share_out_the_scopes_and_report_each_once():
    names = []
    for place, due in enumerate((2, 1)):
        worker = Worker(reference(), ("has_resource",), place=place, places=2)
        worker.until(lambda worker=worker, due=due: len(worker.told[ScopeExhausted]) == due)
        names += [it.scope["scope"] for it in worker.told[ScopeExhausted]]
    assert len(set(names)) == 3


def test_a_shared_corpus_spares_a_worker_from_finding_the_same_behaviours():
    first = Worker(reference(), ("enforce",))
    first.until(lambda: first.checked > 3000)
    second = Worker(reference(), ("enforce",), stream="other")
    second.search.inbox.append(Shared(entries=[it.entry for it in first.told[NewBehaviour]]))
    second.until(lambda: second.checked > 1000)
    assert len(second.told[NewBehaviour]) < len(first.told[NewBehaviour]) / 2


class Brittle:
    """Wrong about a needle, and while `brittle`, broken by the steps that would shrink the case."""

    brittle = True

    def has_resource(self, want, available):
        if self.brittle and want.get("needle", 5) < 4:
            raise AdapterError("too small")
        return "needle" in want or Enforcer().has_resource(want, available)


def test_a_failure_stands_when_its_shrinking_is_cut_short_and_is_shrunk_later():
    system = Brittle()
    case = {"op": "has_resource", "want": {"needle": 5}, "available": {"needle": 2, "hay": 9}}
    first = Worker(lambda: PythonAdapter(system, 60), ("has_resource",), saved=[read_case(case)])
    first.until(lambda: first.told[BrokeDown])
    (rough,) = first.findings.values()
    assert (rough["case"], rough["unshrunk"]) == (case, True)

    system.brittle = False
    second = Worker(lambda: PythonAdapter(system, 60), ("has_resource",))
    second.search.inbox.append(Shared([rough]))
    second.until(lambda: second.told[Retired])
    (shrunk,) = second.findings.values()
    assert shrunk["case"]["want"]["needle"] < 4
    assert not shrunk["unshrunk"]


def test_pipelined_batches_get_their_own_answers_even_while_a_failure_is_shrunk(folder):
    folder.adapter('if want.get("gpu") == 3 and available.get("gpu") == 5: return False')
    argv = [sys.executable, str(Path(folder.path, "adapter.py"))]
    worker = Worker(lambda: ProcessAdapter(argv, 60), ("has_resource",))
    worker.until(lambda: worker.checked > 2000)
    assert {repr(it["case"]["want"]) for it in worker.findings.values()} == {"{'gpu': 3}"}
    assert not worker.told[BrokeDown]

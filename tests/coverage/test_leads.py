"""A guided search edits the cases that reached new code."""

from collections import Counter

import msgspec
import pytest

from fitlaws.adapters.reference import ReferenceAdapter
from fitlaws.core.registry import OPERATIONS, read_case
from fitlaws.core.source import RandomSource
from fitlaws.coverage.guide import CODE, FIRST_RUN
from fitlaws.engine.judge import Judge
from fitlaws.engine.sources import sendable
from fitlaws.fuzz.corpus import CorpusEntry
from fitlaws.fuzz.leads import Leads
from fitlaws.fuzz.picker import CasePicker

JUDGE = Judge(ReferenceAdapter())


def history(kind):
    events = [
        {"event": "node", "node": {"id": "n1", "resources": {kind: 1}}},
        {"event": "submit", "task": {"id": "t1", "reservation": {kind: 1}}},
        {"event": "finish", "task": "t1"},
    ]
    return read_case({"op": "history", "events": events})


def lead(kind, mark=CODE):
    return CorpusEntry.unpack(CorpusEntry.of("history", None, {mark}, history(kind).text).pack())


@pytest.mark.parametrize("op", ["has_resource", "enforce", "history"])
def test_most_edits_are_valid_and_none_is_an_alarm_for_the_reference(op):
    operation, source, cases = OPERATIONS[op], RandomSource(op), []
    for _ in range(60):
        case = operation.generate(source, JUDGE.dialects[op])
        for _ in range(4):
            cases += sendable(JUDGE, [operation.family.further(case, source)])
            case = cases[-1] if cases else case
            if len(case.text) > 3000:
                break
    assert len(cases) > 150
    assert [it.case for it in JUDGE.judge([it for it in cases if len(it.text) < 6000]) if it.broken] == []


def test_a_repeated_run_ends_its_own_tasks():
    case, source = history("cpu"), RandomSource(0)
    drafts = sendable(JUDGE, (case.operation.family.further(case, source) for _ in range(200)))
    ended = [{it.task for it in draft.events if it.tag == "finish"} for draft in drafts]
    assert {"t1", "t2", "t3", "t4", "t5"} in ended


def test_a_line_that_took_long_to_reach_gets_more_edits_than_a_new_count():
    leads, source = Leads(), RandomSource(0)
    leads.add(lead("rare", FIRST_RUN | CODE), cases_so_far=1000)
    leads.add(lead("often"), cases_so_far=1000)
    kinds = Counter(
        kind for it in leads.edits(400, source) for kind in (b"rare", b"often") if kind in it.text
    )
    assert kinds[b"rare"] > 300
    assert 0 < kinds[b"often"] <= 4


def test_leads_take_no_more_time_than_other_cases_and_less_once_spent():
    picker = CasePicker(JUDGE, {"history": 1}, "0", [], [[], []])
    picker.keep(lead("cpu"))
    edited = []
    for _ in range(60):
        batch = picker.next()
        batch.seconds = 1
        picker.took(batch)
        edited.append(batch.edited)
    assert edited[:3] == [False, True, False]
    assert 3 <= sum(edited) <= 8


def test_an_unguided_search_edits_nothing():
    picker = CasePicker(JUDGE, {"history": 1}, "0", [])
    picker.keep(lead("cpu"))
    for _ in range(5):
        batch = picker.next()
        batch.seconds = 1
        picker.took(batch)
        assert not batch.edited


@pytest.mark.parametrize("text", [b"\xff", b"{", b"[]", b'{"op": "history", "events": [{"event": "new"}]}'])
def test_a_shared_lead_that_is_no_case_is_passed_over(text):
    leads = Leads()
    leads.add(CorpusEntry("history", 1, b"", (CODE,), case=text), 0)
    assert list(leads.edits(8, RandomSource(0))) == []


def test_an_entry_that_was_stored_without_a_case_opens():
    entry = CorpusEntry.unpack(msgspec.msgpack.encode(["history", 1, bytes(4), [1]]))
    assert (entry.marks, entry.case) == ((1,), b"")

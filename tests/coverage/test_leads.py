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


@pytest.mark.parametrize("op", ["has_resource", "enforce", "history"])
def test_most_stretches_are_valid_and_none_is_an_alarm_for_the_reference(op):
    operation, source = OPERATIONS[op], RandomSource(op)
    small = [operation.generate(source, JUDGE.dialects[op]) for _ in range(150)]
    cases = list(sendable(JUDGE, (operation.family.stretched(it, source) for it in small)))
    assert len(cases) > 75
    assert [it.case for it in JUDGE.judge([it for it in cases if len(it.text) < 6000]) if it.broken] == []


def test_a_stretch_fills_a_node_or_a_queue_or_goes_round_many_times():
    case, source = history("cpu"), RandomSource(0)
    drafts = list(sendable(JUDGE, (case.operation.family.stretched(case, source) for _ in range(700))))
    seen = [it for verdict in JUDGE.judge(drafts) for it in verdict.answer]
    assert max(len(it.running) for it in seen) == 40
    assert max(len(it.pending) for it in seen) == 40
    assert max(len({at.node for at in it.running.values()}) for it in seen) >= 20
    assert max(len(at.assignment) for it in seen for at in it.running.values()) >= 20
    for tag in ("finish", "restart", "node", "remove"):
        assert max(len([it for it in draft.events if it.tag == tag]) for draft in drafts) >= 24
    assert max(len({it.task for it in draft.events if it.tag == "finish"}) for draft in drafts) == 41


def test_a_line_that_took_long_to_reach_gets_more_edits_than_an_easy_one_or_a_new_count():
    leads, source = Leads(), RandomSource(0)
    leads.add(lead("easy", FIRST_RUN | CODE), cases_so_far=100)
    leads.add(lead("rare", FIRST_RUN | CODE), cases_so_far=1000)
    leads.add(lead("more"), cases_so_far=1000)
    texts = [it.text for it in leads.edits(400, source)]
    kinds = Counter(kind for it in texts for kind in (b"easy", b"rare", b"more") if kind in it)
    assert kinds[b"rare"] > 300 > 50 > kinds[b"easy"] > kinds[b"more"] > 0


def seconds_by_way(picker, turns=200):
    seconds = Counter()
    for _ in range(turns):
        batch = picker.next()
        batch.seconds = 0.04 * (3 if batch.way == "stretched" else 1)
        picker.took(batch)
        seconds[batch.way] += batch.seconds
        assert batch.measured == {"usual": 0, "stretched": batch.measured}.get(batch.way, len(batch.cases))
    return {way: it / seconds.total() for way, it in seconds.items()}


def test_each_way_of_making_cases_gets_its_share_of_the_time_however_slow_its_cases():
    picker = CasePicker(JUDGE, {"history": 1}, "0", [], [[], []])
    picker.keep(lead("cpu"))
    shares = {"measured": 0.15, "usual": 0.25, "stretched": 0.3, "edited": 0.3}
    assert seconds_by_way(picker) == pytest.approx(shares, abs=0.04)


def test_leads_that_give_no_case_do_not_keep_others_from_being_measured():
    picker = CasePicker(JUDGE, {"history": 1}, "0", [], [[], []])
    picker.keep(CorpusEntry("history", 1, b"", (CODE,), case=b"{"))
    assert seconds_by_way(picker) == pytest.approx({"measured": 0.2, "usual": 0.8}, abs=0.1)


def test_a_way_whose_cases_hang_the_adapter_is_charged_for_the_wait():
    picker = CasePicker(JUDGE, {"history": 1}, "0", [], [[], []])
    picker.keep(lead("cpu"))
    assert "stretched" in [picker.next().way for _ in range(4)]
    picker.broke("history", 20)
    assert "stretched" not in seconds_by_way(picker, 50)


def test_an_unguided_search_edits_nothing():
    picker = CasePicker(JUDGE, {"history": 1}, "0", [])
    picker.keep(lead("cpu"))
    assert seconds_by_way(picker, 5) == {"usual": 1}


@pytest.mark.parametrize("text", [b"\xff", b"{", b"[]", b'{"op": "history", "events": [{"event": "new"}]}'])
def test_a_shared_lead_that_is_no_case_is_passed_over(text):
    leads = Leads()
    leads.add(CorpusEntry("history", 1, b"", (CODE,), case=text), 0)
    assert [*leads.edits(8, RandomSource(0)), *leads.stretches(8, RandomSource(0))] == []


def test_an_entry_that_was_stored_without_a_case_opens():
    entry = CorpusEntry.unpack(msgspec.msgpack.encode(["history", 1, bytes(4), [1]]))
    assert (entry.marks, entry.case) == ((1,), b"")

"""The one loop that every front runs: its order, its events, and what it keeps when the adapter dies."""

import pytest

from fitlaws.adapters.reference import ReferenceAdapter
from fitlaws.core.registry import MUTANTS
from fitlaws.engine.check import Check
from fitlaws.engine.events import BatchJudged, Found, OperationStarted
from fitlaws.errors import AdapterError
from fitlaws.reports.record import target_record


class Piped(ReferenceAdapter):
    """Notes how many tickets are open at once, and dies at the nth that is collected."""

    pipelined = True
    open = most_open = 0
    lives = -1

    def submit(self, cases):
        self.open += 1
        self.most_open = max(self.most_open, self.open)
        return super().submit(cases)

    def collect(self, ticket):
        self.open -= 1
        self.lives -= 1
        if not self.lives:
            raise AdapterError("it died")
        return super().collect(ticket)


def run(kind):
    adapter, events = kind(*MUTANTS["inverted-comparison"].changes), []
    check = Check(adapter, seed=1)
    check.listener = events.append
    check.search("has_resource", 800)
    return adapter, events, target_record("t", check) | {"seconds": 0}


def test_pipelining_changes_neither_the_order_of_batches_nor_the_report():
    (_, plain, report), (adapter, piped, same) = run(ReferenceAdapter), run(Piped)
    assert (adapter.most_open, same) == (4, report)
    cases = [[it.batch.cases for it in events if type(it) is BatchJudged] for events in (plain, piped)]
    assert cases[0] == cases[1]
    assert piped[0] == OperationStarted("has_resource", 800)
    assert [type(it) for it in piped[1:6]] == [*[BatchJudged] * 4, Found]


def test_failures_in_unfinished_batches_outlast_the_adapter():
    adapter = Piped(*MUTANTS["inverted-comparison"].changes)
    adapter.lives = 2
    check = Check(adapter)
    with pytest.raises(AdapterError, match="it died"):
        check.search("has_resource", 800)
    assert (check.tally.checked["has_resource"], bool(check.findings)) == (250, True)

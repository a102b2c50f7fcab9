from fitlaws.adapters.reference import ReferenceAdapter
from fitlaws.core.registry import read_case
from fitlaws.engine.judge import Judge


class StartsEverything(ReferenceAdapter):
    typed = False

    def __init__(self):
        super().__init__()
        self.asked = []

    def answer(self, case):
        self.asked.append(case)
        started = {"t1": {"node": "n1", "assignment": {"memory": 2**63}}}
        return [{"running": {}, "pending": []}, {"running": started, "pending": []}]


def test_parts_too_large_for_one_piece_are_not_sent_in_one_piece():
    half = {"phase": "main", "reservation": {"memory": 2**62}}
    events = [
        {"event": "node", "node": {"id": "n1", "resources": {"memory": 1}}},
        {"event": "submit", "task": {"id": "t1", "parts": [half, half]}},
    ]
    case = read_case({"op": "history", "events": events})
    adapter = StartsEverything()
    (verdict,) = Judge(adapter).judge([case])
    assert list(verdict.broken) == ["history.no-overcommit"]
    assert adapter.asked == [case]

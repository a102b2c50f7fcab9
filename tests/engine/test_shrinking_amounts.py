from typing import ClassVar

import pytest

from fitlaws.adapters.python import TIMEOUT, PythonAdapter
from fitlaws.core.registry import read_case
from fitlaws.engine.judge import Judge
from fitlaws.engine.shrink import Shrinker

ODD = 31337


class AnythingFitsOneCapacity:
    dialect: ClassVar = {"named": False, "assignments": False}

    def has_resource(self, want, available):
        return all(available.get(it) == ODD or want[it] <= available.get(it, 0) for it in want)

    def enforce(self, node, tasks):
        kept, evicted = {}, []
        for task in tasks:
            both = {it: kept.get(it, 0) + amount for it, amount in task["reservation"].items()}
            if self.has_resource(both, node["resources"]):
                kept |= both
            else:
                evicted.append(task["id"])
        return evicted

    def history(self, events):
        node, tasks = events[0]["node"], []
        for event in events:
            tasks += [event["task"]] if event["event"] == "submit" else []
            waiting = self.enforce(node, tasks)
            running = {it["id"]: {"node": node["id"]} for it in tasks if it["id"] not in waiting}
            yield {"running": running, "pending": waiting}


def shrunk(data):
    judge = Judge(PythonAdapter(AnythingFitsOneCapacity(), TIMEOUT))
    (failure,) = judge.judge([read_case(data)])
    return Shrinker(judge, bold=True).shrink(failure).case.data


@pytest.mark.parametrize("want", [31339, 40001, 62674, 987654321])
def test_a_request_falls_to_just_over_a_capacity_that_cannot_change(want):
    small = shrunk({"op": "has_resource", "want": {"gpu": want}, "available": {"gpu": ODD}})
    assert (small["want"], small["available"]) == ({"gpu": ODD + 1}, {"gpu": ODD})


@pytest.mark.parametrize("holdings", [(20001, 20001), (31337, 9999), (12345, 12345, 12345)])
def test_holdings_fall_until_together_they_are_just_over_it(holdings):
    tasks = [{"id": f"t{number}", "reservation": {"gpu": it}} for number, it in enumerate(holdings)]
    small = shrunk({"op": "enforce", "node": {"id": "n1", "resources": {"gpu": ODD}}, "tasks": tasks})
    assert sum(it["reservation"]["gpu"] for it in small["tasks"]) == ODD + 1


@pytest.mark.parametrize("requests", [(40001,), (20001, 20001), (31337, 9999)])
def test_so_do_the_requests_of_a_history(case, requests):
    tasks = [f"submit t{number} gpu={it}" for number, it in enumerate(requests)]
    _, *submits = shrunk(case(f"node n1 gpu={ODD}", *tasks))["events"]
    assert sum(it["task"]["reservation"]["gpu"] for it in submits) == ODD + 1

"""A Python adapter's answer is read in one pass if it is usual, and means the same either way."""

from collections import OrderedDict
from copy import deepcopy
from fractions import Fraction
from types import SimpleNamespace

import pytest

from fitlaws.adapters.base import Typed
from fitlaws.adapters.python import PythonAdapter
from fitlaws.core.registry import read_case
from fitlaws.errors import AdapterError
from fitlaws_models.events import Observation, Placement


def running(assignment, **fields):
    return {"running": {"t1": {"node": "n1", "assignment": assignment}}, "pending": []} | fields


FIRST = running({"gpu": ["A"]})


@pytest.fixture
def read(case):
    history = read_case(case("node n1 gpu=2", "submit t1 gpu=1"))

    def run(answer):
        """Whether it was usual, and the observations."""
        adapter = PythonAdapter(SimpleNamespace(history=lambda events: answer), 20)
        (result,) = adapter.collect(adapter.submit([history]))
        return type(result) is Typed, adapter.read_answers([history], [result], adapter.hello.dialects)[0]

    return run


class Array(list):
    def __eq__(self, other):
        raise ValueError("the truth value of an array is ambiguous")


@pytest.mark.parametrize(
    ("second", "usual", "held"),
    [
        (FIRST, True, {"gpu": ["A"]}),
        (running({"gpu": Fraction(2, 2), "cpu": Fraction(1, 2)}), True, {"gpu": 1, "cpu": Fraction(1, 2)}),
        (running({"gpu": 0.1}), False, {"gpu": Fraction(1, 10)}),
        (running({"gpu": ("A", "B")}), False, {"gpu": ["A", "B"]}),
        (running({"gpu": Array(["B"])}), False, {"gpu": ["B"]}),
        (running({"gpü": ["\udc80"]}), False, {"gpü": ["\\udc80"]}),
        (running(OrderedDict(gpu=1)), False, {"gpu": 1}),
        (running({"gpu": 1}, pending=None), False, {"gpu": 1}),
        (running({"gpu": 1}, note="ignored"), False, {"gpu": 1}),
    ],
)
def test_what_is_unusual_is_left_to_the_general_reader(read, second, usual, held):
    was_usual, seen = read([FIRST, second])
    assert was_usual == usual
    assert repr(seen[1]) == repr(Observation({"t1": Placement("n1", held)}, []))


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (running({"gpu": True}), r"result\[1\].running.t1.assignment.gpu"),
        (running({"gpu": [1]}), r"result\[1\].running.t1.assignment.gpu"),
        ({"running": {}, "waiting": []}, "'pending' is missing"),
        (running({1: 1}), "the key 1 is not text"),
        (running({}, pending=[1]), r"result\[1\].pending"),
        ({"running": {1: FIRST["running"]["t1"]}, "pending": []}, "the key 1 is not text"),
        ({"running": {"t1": {"node": 1, "assignment": {}}}, "pending": []}, r"running.t1.node"),
    ],
)
def test_a_wrong_shape_is_named(read, second, message):
    with pytest.raises(AdapterError, match=message):
        read([FIRST, second])


def test_the_system_may_change_an_answer_once_it_has_given_it(read):
    answer = [running({"gpu": ["A"]}, pending=["t2"])] * 2
    usual, seen = read(answer)
    before = deepcopy(seen)
    answer[0]["running"]["t1"]["assignment"]["gpu"].clear()
    answer[0]["running"]["t1"]["assignment"].clear()
    answer[0]["pending"].clear()
    assert usual
    assert seen == before

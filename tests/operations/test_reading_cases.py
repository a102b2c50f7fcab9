import re
from fractions import Fraction

import pytest

from fitlaws.core.registry import read_case, read_dialect
from fitlaws.core.wire import decode, encode, plain
from fitlaws.errors import Invalid

NODE = {"id": "n1", "resources": {"gpu": ["A"], "cpu": 2}}
SUBMIT = {"event": "submit", "task": {"id": "t1", "reservation": {"gpu": 1}}}


def enforce(*tasks, **node):
    return {"op": "enforce", "node": NODE | node, "tasks": list(tasks)}


def history(*events):
    return {"op": "history", "events": [{"event": "node", "node": NODE}, *events]}


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ({"want": {}}, "'op' is missing"),
        ({"op": "enforse"}, "did you mean 'enforce'?"),
        ({"op": "has_resource", "protocol": 2}, "protocol: expected 1"),
        ({"op": "has_resource", "wants": {}}, "did you mean 'want'?"),
        ({"op": "has_resource", "want": {"gpu": -1}}, "want.gpu: expected a number of 0 or more, found -1"),
        ({"op": "has_resource", "want": {"gpu": True}}, "found true"),
        ({"op": "has_resource", "want": {"gpu": ["A", "A"]}}, "'A' is there twice"),
        (enforce({"id": "t1"}, {"id": "t1"}), "'t1' is there twice"),
        (enforce({"id": "t1", "state": "runing"}), "tasks[0].state"),
        (enforce({"id": "t1", "reservation": {"gpu": 1}}), "does not say which 'gpu'"),
        (enforce({"id": "t1", "reservation": {"cpu": 1}, "assignment": {"cpu": 2}}), "not as much as"),
        (enforce(reserved={"cpu": 3}), "node.reserved.cpu"),
        (enforce(unhealthy={"gpu": ["B"]}), "among the node's devices"),
        (history({"event": "finish", "task": "t1"}), "events[1].task: 't1' has not been submitted"),
        (history(SUBMIT, SUBMIT), "has been submitted before"),
        (history({"event": "remove", "node": "n2"}), "not in the cluster"),
        (history(SUBMIT, {"event": "resize", "task": "t1", "reservation": {"gpu": 2}}), "only discrete"),
        (
            history({"event": "submit", "task": {"id": "t", "reservation": {"gpu": Fraction(3, 2)}}}),
            "no fraction",
        ),
    ],
)
def test_a_wrong_case_names_its_place_and_cause(case, message):
    with pytest.raises(Invalid, match=re.escape(message)):
        read_case(case)


def test_what_is_left_out_is_filled_in():
    case = read_case(enforce({"id": "t1", "reservation": {"cpu": 1}, "assignment": {"gpu": ["A"]}}))
    (task,) = case.data["tasks"]
    assert task["state"] == "running"
    assert task["reservation"] == {"cpu": 1, "gpu": 1}
    assert task["assignment"] == {"cpu": 1, "gpu": ["A"]}


def test_a_logged_request_is_a_case():
    case = read_case({"id": 7, "op": "has_resource", "want": None})
    assert case.data == {"op": "has_resource", "want": {}, "available": {}}


def test_a_fraction_is_its_decimal_value():
    one, other, whole = decode(b"[0.1, 9e-1, 2.0]")
    assert one + other == 1
    assert type(whole) is int
    assert encode([one, -other, 2**63 - 1]) == b"[0.1,-0.9,9223372036854775807]"
    assert plain({"a": (0.1, {"B", "A"})}) == {"a": [one, ["A", "B"]]}


@pytest.mark.parametrize(
    ("declared", "message"),
    [
        ({"fraction": 3}, "did you mean 'fractions'?"),
        ({"queue": "lifo"}, "dialect.queue"),
        ({"per_operation": {"history": {"restart": 0}}}, "dialect.per_operation.history.restart"),
        ({"assignments": False}, "named resources"),
    ],
)
def test_a_wrong_dialect_is_refused(declared, message):
    with pytest.raises(Invalid, match=re.escape(message)):
        read_dialect(declared, "history")

import gc
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fitlaws_models as models
from fitlaws import strategies
from fitlaws.adapters.reference import Reference
from fitlaws.core import codec
from fitlaws.core.registry import MUTANTS, OPERATIONS, read_case, read_dialect
from fitlaws.core.source import RandomSource
from fitlaws.core.wire import decode, plain
from fitlaws.domains.cluster.contents import Contents
from fitlaws.domains.cluster.family import reference
from fitlaws_models.events import Event

OPS = ("has_resource", "enforce", "parse_resources", "history")
DIALECTS = {
    "none": {},
    "everything": Reference.dialect,
    "tiny": {"max_amount": 3, "zero_request": "unsupported", "reserved": True, "parts": ["main", "init"]},
    "packer": {
        "named": False,
        "finish": False,
        "restart": False,
        "node_update": "unsupported",
        "max_nodes": 1,
    },
    "few devices": Reference.dialect | {"max_devices": 2},
    "devices": Reference.dialect | {"device_kinds": ["gpu"], "node_remove": "keep", "max_amount": 2**31 - 1},
}


def generated(op, declared, count):
    dialect, source = read_dialect(plain(declared), op), RandomSource(1)
    return dialect, [OPERATIONS[op].generate(source, dialect) for _ in range(count)]


@pytest.mark.parametrize("declared", DIALECTS)
@pytest.mark.parametrize("op", OPS)
def test_cases_are_valid_and_within_the_dialect(op, declared):
    dialect, cases = generated(op, DIALECTS[declared], 500)
    for case in cases:
        assert read_case(decode(case.text)) == case
        assert OPERATIONS[op].outside(case, dialect) is None, case


def test_nodes_reach_the_limit_on_devices_and_a_case_above_it_is_not_sent():
    dialect, cases = generated("history", {"max_devices": 3}, 500)
    nodes = [node for case in cases for node in Contents(case).nodes]
    assert max(sum(len(it) for it in node.resources.values() if type(it) is list) for node in nodes) == 3
    node = {"id": "n1", "resources": {"gpu": ["A", "B"], "nic": ["A", "B"]}}
    above = read_case({"op": "history", "events": [{"event": "node", "node": node}]})
    assert "so many devices" in OPERATIONS["history"].outside(above, dialect)


@pytest.mark.parametrize("op", ["has_resource", "enforce", "history"])
def test_without_a_dialect_only_the_basics_are_sent(op):
    for case in generated(op, {}, 500)[1]:
        found = Contents(case)
        assert all(type(it) is int and 0 <= it < 2**63 for each in found.numbers.values() for it in each)
        assert all(set(codec.write(node)) == {"id", "resources"} for node in found.nodes)
        tasks = codec.write(found.tasks)
        assert all(set(task) <= {"id", "state", "reservation", "assignment"} for task in tasks)
        assert {task.get("state") for task in tasks} <= {None, "running", "finished"}
        assert "cpu" not in found.ids


def test_each_place_where_faults_live_is_reached_often():
    enforce, cases = OPERATIONS["enforce"], generated("enforce", {}, 2000)[1]
    reached = Counter(name for case in cases for name in {*enforce.traits(case), *enforce.classes(case)})
    wanted = """one-below-capacity at-capacity one-above-capacity over-only-together many-digits 32-bit 53-bit
        63-bit absent-kind zero-capacity zero-request lookalike several-kinds several-tasks device-gone
        type-change ended-task"""
    assert [name for name in wanted.split() if reached[name] < 60] == []


@pytest.mark.parametrize("op", OPS)
@settings(max_examples=40)
@given(data=st.data())
def test_hypothesis_draws_from_the_same_generators(op, data):
    case = data.draw(strategies.cases(op, Reference.dialect))
    assert read_case(case).data == case


@given(st.data())
def test_reservations_and_assignments_suit_their_node(data):
    node = data.draw(strategies.nodes(Reference.dialect))
    assert read_case({"op": "enforce", "node": node}).data["node"] == node
    room = models.consume(models.Enforcer().capacity(models.Node(**node)), node.get("unhealthy", {}))
    fitting = data.draw(strategies.reservations(node, fits=True))
    assert models.claim(fitting, room) is not None
    assert models.claim(data.draw(strategies.reservations(node, fits=False)), room) is None
    assignment = data.draw(strategies.assignments(node, fitting))
    assert models.has_resource(assignment, room)
    assert {kind: len(it) if isinstance(it, list) else it for kind, it in assignment.items()} == fitting


def machine(allocator):
    class Machine(strategies.SchedulerMachine):
        dialect = Reference.dialect

        def __init__(self):
            super().__init__()
            self.allocator = reference((allocator,), None)()

        def apply(self, event):
            return codec.write(self.allocator.handle(codec.read(event, Event)))

    return Machine


class TestTheReferenceAsAMachine(machine(type("Unchanged", (models.Allocator,), {})).TestCase):
    pass


def test_the_machine_shows_the_smallest_history():
    with pytest.raises(AssertionError) as failure:
        machine(*MUTANTS["release-lost"].changes).TestCase().runTest()
    assert "never given back" in str(failure.value)
    assert "\n  4  " in str(failure.value)
    assert "\n  5 " not in str(failure.value)


def test_making_histories_leaves_hardly_any_cycles_to_collect():
    source, dialect = RandomSource(0), read_dialect(Reference.dialect, "history")
    gc.collect()
    gc.disable()
    try:
        for _ in range(300):
            OPERATIONS["history"].generate(source, dialect)
        assert gc.collect() < 300
    finally:
        gc.enable()

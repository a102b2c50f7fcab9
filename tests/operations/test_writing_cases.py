from fractions import Fraction

import pytest
from attrs import fields

from fitlaws.adapters.reference import ReferenceAdapter
from fitlaws.core import codec
from fitlaws.core.registry import OPERATIONS, trusted_case
from fitlaws.core.source import RandomSource
from fitlaws.core.wire import decode
from fitlaws.domains.cluster import makers
from fitlaws.domains.cluster.cases import HasResource
from fitlaws.domains.cluster.contents import Contents
from fitlaws_models import Constraint, Node, Part, Task
from fitlaws_models.events import FinishEvent, NodeEvent, Placement, SubmitEvent


def generated(op, count):
    source, dialect = RandomSource(op), ReferenceAdapter().hello.dialects[op]
    return [OPERATIONS[op].generate(source, dialect) for _ in range(count)]


@pytest.mark.parametrize("op", ["has_resource", "enforce", "history"])
def test_a_case_is_read_back_as_it_was_and_cattrs_writes_the_same(op):
    for case in generated(op, 500):
        assert trusted_case(decode(case.text)) == case
        assert case.data == {"op": op, **codec.write(case)}


def test_every_field_of_the_pieces_that_are_spelt_out_is_written():
    written = {Node: set(), Part: set(), Constraint: set()}
    for found in map(Contents, generated("history", 500)):
        tasks = [codec.write(it) for it in found.tasks]
        written[Node].update(*map(codec.write, found.nodes))
        written[Part].update(*(it for task in tasks for it in task.get("parts", ())))
        written[Constraint].update(*(it for task in tasks for it in task.get("constraints", ())))
    assert written == {kind: {it.name for it in fields(kind)} for kind in written}


def empty(value):
    if isinstance(value, (dict, list)):
        for it in value.values() if isinstance(value, dict) else value:
            empty(it)
        value.clear()


@pytest.mark.parametrize("op", list(OPERATIONS))
def test_arguments_are_what_the_wire_would_give_and_share_nothing_with_the_case(op):
    for case in generated(op, 300):
        before, arguments = repr(case), case.arguments()
        assert repr({"op": op, **arguments}) == repr(decode(case.text))
        empty(arguments)
        assert repr(case) == before


def test_arguments_have_lists_and_whole_numbers_whatever_the_case_has():
    case = HasResource({"gpu": ("A",), "cpu": Fraction(4, 2)}, {"cpu": 0.5})
    expected = {"want": {"gpu": ["A"], "cpu": 2}, "available": {"cpu": Fraction(1, 2)}}
    assert repr(case.arguments()) == repr(expected)


@pytest.mark.parametrize(
    ("make", "kind", "values"),
    [
        (makers.task, Task, ("t1", {"cpu": 1})),
        (makers.node, Node, ("n1", {"gpu": ["A"]})),
        (makers.part, Part, ("init", {"cpu": 1})),
        (makers.submit_event, SubmitEvent, (Task("t1"),)),
        (makers.node_event, NodeEvent, (Node("n1", {}),)),
        (makers.finish_event, FinishEvent, ("t1",)),
        (makers.placement, Placement, ("n1", {"gpu": ["A"]})),
    ],
)
def test_a_maker_sets_every_field_as_the_class_does(make, kind, values):
    assert make(*values) == kind(*values)

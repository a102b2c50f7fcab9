import pytest
from attrs import fields

from fitlaws.adapters.reference import ReferenceAdapter
from fitlaws.core import codec
from fitlaws.core.registry import OPERATIONS, trusted_case
from fitlaws.core.source import RandomSource
from fitlaws.core.wire import decode
from fitlaws.domains.cluster.contents import Contents
from fitlaws_models import Constraint, Node, Part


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

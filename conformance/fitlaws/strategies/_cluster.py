"""Strategies for whole cases and for their pieces."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import cast

from hypothesis import currently_in_test_context, event
from hypothesis import strategies as st

from fitlaws.core import codec
from fitlaws.core.dialect import Dialect
from fitlaws.core.operation import Case
from fitlaws.core.registry import OPERATIONS, read_dialect
from fitlaws.core.shape import one_of
from fitlaws.core.wire import Data, exact, plain
from fitlaws.domains.cluster.arithmetic import offered
from fitlaws.domains.cluster.nodes import NodePlan, choose_extras
from fitlaws.domains.cluster.options import CaseOptions
from fitlaws.errors import Invalid
from fitlaws.strategies._source import HypothesisSource
from fitlaws_models import Node
from fitlaws_models.resources import Reservation

Declared = Mapping[str, object] | Dialect | None


def dialect_for(operation: str, declared: Declared) -> Dialect:
    return declared if isinstance(declared, Dialect) else read_dialect(declared, operation)


def cases(operation: str, dialect: Declared = None, *, classify: bool = True) -> st.SearchStrategy[Data]:
    """Whole requests for an operation, as `fitlaws check` generates them.

    With `classify`, `pytest --hypothesis-show-statistics` shows how often each class of input was reached.
    """
    op = one_of(operation, "operation", OPERATIONS)
    return typed_cases(op, dialect_for(op, dialect), classify).map(lambda case: case.data)


@st.composite
def typed_cases(draw: st.DrawFn, op: str, dialect: Dialect, classify: bool = True) -> Case:
    operation = OPERATIONS[op]
    case: Case = operation.generate(HypothesisSource(draw), dialect)
    if classify and currently_in_test_context():
        for name in {*operation.traits(case), *operation.classes(case)}:
            event(f"{op}: {name}")
    return case


@st.composite
def nodes(draw: st.DrawFn, dialect: Declared = None) -> Data:
    """Nodes, with whatever optional features the dialect declares."""
    options = CaseOptions(HypothesisSource(draw), dialect_for("enforce", dialect))
    return cast("Data", codec.write(NodePlan(options, "n1", choose_extras(options)).node()))


def _offered(node: Mapping[str, object]) -> Data:
    return dict(offered(codec.read(plain(node), Node, "node")))


@st.composite
def reservations(
    draw: st.DrawFn, node: Mapping[str, object] | None = None, *, fits: bool | None = None
) -> Data:
    """Counts of a node's kinds, often one below, at or one above what it has.

    `fits` asks for only those that the empty node can take, or only those that it cannot.
    """
    there = _offered(draw(nodes()) if node is None else node)
    kinds = draw(st.lists(st.sampled_from(list(there)), min_size=1, unique=True)) if there else []
    reservation = {}
    for kind in kinds:
        have = len(there[kind]) if isinstance(there[kind], list) else there[kind]
        steps = have.numerator
        most = steps + (fits is None and have < 2**63 - 1)
        near = sorted({min(max(steps + offset, 0), most) for offset in (-1, 0, 1)})
        count = draw(st.sampled_from(near) | st.integers(0, most))
        reservation[kind] = exact(Fraction(count, have.denominator)) if have.denominator > 1 else count
    if fits is False:
        kind = draw(st.sampled_from([*(it for it in kinds if there[it] != 2**63 - 1), "absent"]))
        limit = there.get(kind, 0)
        reservation[kind] = (len(limit) if isinstance(limit, list) else limit) + 1
    return reservation


@st.composite
def assignments(draw: st.DrawFn, node: Mapping[str, object], reservation: Reservation | None = None) -> Data:
    """What the empty node might give a task with this reservation, or with any that fits."""
    there = _offered(node)
    assignment = {}
    for kind, count in (draw(reservations(node, fits=True)) if reservation is None else reservation).items():
        have = there.get(kind, 0)
        if count > (len(have) if isinstance(have, list) else have):
            raise Invalid(f"reservation.{kind}", "is more than the node has")
        assignment[kind] = draw(st.permutations(have))[: int(count)] if isinstance(have, list) else count
    return assignment

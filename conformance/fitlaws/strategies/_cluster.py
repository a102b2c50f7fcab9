"""Strategies for whole cases and for their pieces."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from hypothesis import currently_in_test_context, event
from hypothesis import strategies as st

from fitlaws.core.dialect import Dialect, read_dialect
from fitlaws.core.shape import one_of
from fitlaws.core.wire import Case, exact
from fitlaws.domains import OPERATIONS
from fitlaws.domains.cluster.arithmetic import usable
from fitlaws.domains.cluster.nodes import NodePlan
from fitlaws.domains.cluster.options import CaseOptions
from fitlaws.errors import Invalid
from fitlaws.strategies._source import HypothesisSource

Declared = Mapping[str, Any] | Dialect | None


def dialect_for(operation: str, declared: Declared) -> Dialect:
    return declared if isinstance(declared, Dialect) else read_dialect(declared, operation)


def cases(operation: str, dialect: Declared = None, *, classify: bool = True) -> st.SearchStrategy[Case]:
    """Whole requests for an operation, as `fitlaws check` generates them.

    With `classify`, `pytest --hypothesis-show-statistics` shows how often each class of input was reached.
    """
    chosen = OPERATIONS[one_of(operation, "operation", OPERATIONS)]
    own = dialect_for(operation, dialect)
    chosen.check_dialect(own)

    @st.composite
    def requests(draw: st.DrawFn) -> Case:
        case = chosen.generate(HypothesisSource(draw), own)
        if classify and currently_in_test_context():
            for name in {*chosen.traits(case), *chosen.classes(case)}:
                event(f"{operation}: {name}")
        return case

    return requests()


@st.composite
def nodes(draw: st.DrawFn, dialect: Declared = None) -> dict[str, Any]:
    """Nodes, with whatever optional features the dialect declares."""
    options = CaseOptions(HypothesisSource(draw), dialect_for("enforce", dialect))
    return NodePlan(options, "n1", NodePlan.extras(options)).node()


def _offered(node: Mapping[str, Any]) -> dict[str, Any]:
    unhealthy = node.get("unhealthy", {})
    return {
        kind: [each for each in have if each not in unhealthy.get(kind, ())]
        if isinstance(have, list)
        else have
        for kind, have in usable(node).items()
    }


@st.composite
def reservations(
    draw: st.DrawFn, node: Mapping[str, Any] | None = None, *, fits: bool | None = None
) -> dict[str, Any]:
    """Counts of a node's kinds, often one below, at or one above what it has.

    `fits` asks for only those that the empty node can take, or only those that it cannot.
    """
    offered = _offered(draw(nodes()) if node is None else node)
    kinds = draw(st.lists(st.sampled_from(list(offered)), min_size=1, unique=True)) if offered else []
    reservation = {}
    for kind in kinds:
        have = len(offered[kind]) if isinstance(offered[kind], list) else offered[kind]
        steps = have.numerator
        most = steps + (fits is None and have < 2**63 - 1)
        near = sorted({min(max(steps + offset, 0), most) for offset in (-1, 0, 1)})
        count = draw(st.sampled_from(near) | st.integers(0, most))
        reservation[kind] = exact(Fraction(count, have.denominator)) if have.denominator > 1 else count
    if fits is False:
        kind = draw(st.sampled_from([*(it for it in kinds if offered[it] != 2**63 - 1), "absent"]))
        limit = offered.get(kind, 0)
        reservation[kind] = (len(limit) if isinstance(limit, list) else limit) + 1
    return reservation


@st.composite
def assignments(
    draw: st.DrawFn, node: Mapping[str, Any], reservation: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """What the empty node might give a task with this reservation, or with any that fits."""
    offered = _offered(node)
    assignment = {}
    for kind, count in (draw(reservations(node, fits=True)) if reservation is None else reservation).items():
        have = offered.get(kind, 0)
        if count > (len(have) if isinstance(have, list) else have):
            raise Invalid(f"reservation.{kind}", "is more than the node has")
        assignment[kind] = draw(st.permutations(have))[:count] if isinstance(have, list) else count
    return assignment

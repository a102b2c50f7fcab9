"""The operations that fitlaws can judge, in the order in which a check runs them."""

from __future__ import annotations

from typing import Any

from fitlaws import shape
from fitlaws.errors import Invalid
from fitlaws.operation import Law, Operation
from fitlaws.operations.enforce import ENFORCE
from fitlaws.operations.has_resource import HAS_RESOURCE
from fitlaws.operations.history import HISTORY
from fitlaws.operations.match import MATCH
from fitlaws.operations.parse_resources import PARSE_RESOURCES
from fitlaws.operations.quantity import QUANTITY
from fitlaws.operations.spec import SPEC
from fitlaws.operations.upgrade import UPGRADE
from fitlaws.wire import Case

_ALL = (
    HAS_RESOURCE,
    ENFORCE,
    PARSE_RESOURCES,
    HISTORY,
    QUANTITY,
    SPEC,
    MATCH,
)

OPERATIONS: dict[str, Operation] = {operation.name: operation for operation in _ALL}
JUDGED = OPERATIONS | {"upgrade": UPGRADE}
"""Also what no adapter answers by itself, and so is no part of a check."""
LAWS: dict[str, Law] = {law.name: law for operation in JUDGED.values() for law in operation.laws}


def read_case(data: Any) -> Case:
    """A case in its standard form. A request's `id` is ignored, so that a logged request can be replayed."""
    case = {key: value for key, value in shape.mapping(data, "").items() if key not in ("id", "$schema")}
    if (protocol := case.pop("protocol", 1)) != 1:
        raise shape.wrong("protocol", "1, the only protocol that this release of fitlaws reads", protocol)
    if "op" not in case:
        raise Invalid("", "the field 'op' is missing, so this is not a case")
    return JUDGED[shape.one_of(case["op"], "op", JUDGED)].read(case)

"""The operations that fitlaws can judge, in the order in which a check runs them."""

from __future__ import annotations

from importlib import import_module
from typing import Any

from fitlaws.core import shape
from fitlaws.core.mutant import MUTANTS as MUTANTS
from fitlaws.core.operation import Operation
from fitlaws.core.registry import JUDGED as JUDGED
from fitlaws.core.registry import LAWS as LAWS
from fitlaws.core.wire import Case
from fitlaws.domains.cluster.enforce.operation import ENFORCE
from fitlaws.domains.cluster.has_resource.operation import HAS_RESOURCE
from fitlaws.domains.cluster.history.operation import HISTORY
from fitlaws.domains.quantities.operation import QUANTITY
from fitlaws.domains.specs.match.operation import MATCH
from fitlaws.domains.specs.spec.operation import SPEC
from fitlaws.domains.specs.upgrade.operation import UPGRADE
from fitlaws.domains.terms.operation import PARSE_RESOURCES
from fitlaws.errors import Invalid

for _name in """
    cluster.mutants.allocator cluster.mutants.arithmetic cluster.mutants.comparisons cluster.mutants.enforcer
    cluster.mutants.ledger specs.match.mutants cluster.mutants.parts quantities.mutants
    specs.spec.mutants terms.mutants
""".split():  # noqa: SIM905
    import_module(f"fitlaws.domains.{_name}")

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
JUDGED.update(OPERATIONS, upgrade=UPGRADE)  # No adapter answers it by itself, so it is no part of a check.
LAWS.update({law.name: law for operation in JUDGED.values() for law in operation.laws})


def read_case(data: Any) -> Case:
    """A case in its standard form. A request's `id` is ignored, so that a logged request can be replayed."""
    case = {key: value for key, value in shape.mapping(data, "").items() if key not in ("id", "$schema")}
    if (protocol := case.pop("protocol", 1)) != 1:
        raise shape.wrong("protocol", "1, the only protocol that this release of fitlaws reads", protocol)
    if "op" not in case:
        raise Invalid("", "the field 'op' is missing, so this is not a case")
    return JUDGED[shape.one_of(case["op"], "op", JUDGED)].read(case)

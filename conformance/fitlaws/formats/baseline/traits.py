"""Every trait that a signature of format 1 can name, so that a misspelt one is an error."""

from __future__ import annotations

from fitlaws.formats.baseline.strain import STRAINS


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_CLUSTER = _names("""
    absent-kind builtin-kind constraints ended-task fraction huge inactive-node lookalike many-digits named
    parts pending-task reserved-share several-kinds several-tasks starting-task task-limit type-change
    unhealthy zero-capacity zero-request
""")
_EVENTS = _names("""
    finish finish-twice node-grows node-removal node-returns node-shrinks node-update resize restart
    several-nodes withdrawal
""")
_TERMS = _names("""
    empty-half lookalike malformed mixed negative odd-value oversized repeated-id spaces two-numbers
""")
_QUANTITY = _names("""
    beyond-limit decimals exponent far-exponent inexact malformed negative no-digits scaled several unit
""")
_SPEC = _names("""
    attributes both-levels empty fraction groups huge negative non-finite not-in null options range unit zero
""")

TRAITS = {
    "has_resource": _CLUSTER,
    "enforce": _CLUSTER,
    "parse_resources": _TERMS,
    "history": _CLUSTER | _EVENTS | STRAINS,
    "quantity": _QUANTITY,
    "spec": _SPEC | {"reloaded"},
    "match": _SPEC | {"combined", "shares"},
    "upgrade": _SPEC,
}

"""What the operations on nodes and tasks share in telling one fault from another."""

from __future__ import annotations

from fitlaws.core.operation import Family
from fitlaws.core.wire import Case
from fitlaws.domains.cluster import variants
from fitlaws.domains.cluster.near import near
from fitlaws.domains.cluster.survey import Survey

# One slip breaks many laws, but mostly with symptoms of one of these lists.
_GRANTS = """
    accepts-id-missing accepts-kind-unlisted accepts-over-capacity constraint-broken evicts-more
    grows-past-capacity holds-less id-missing kind-unlisted not-drained over-capacity over-task-limit
    share-used starts-there two-holders unhealthy-device
"""
_DENIES = """
    capacity-lost charges-idle-task evicts evicts-ended-task holding-changed needless-eviction
    refuses-what-fits rejects-equal rejects-what-fits waits-though-it-fits
"""


def _counts(case: Case) -> dict[str, int]:
    survey = Survey(case)
    return {"task": len(survey.tasks), "node": len({node["id"] for node in survey.nodes})}


CLUSTER = Family(
    directions=dict.fromkeys(_GRANTS.split(), "grants") | dict.fromkeys(_DENIES.split(), "denies"),
    details=variants.details,
    counts=_counts,
    swaps=variants.swaps,
    near=near,
    renamed=variants.renamed,
)

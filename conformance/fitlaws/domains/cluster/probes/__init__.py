"""The questions that tell each dialect choice of nodes and tasks. docs/probe.md lists them."""

from importlib import import_module

from fitlaws.core.probe import HARMLESS, NO_POLICY
from fitlaws.domains.cluster.family import CLUSTER

HARMLESS.update(symptom for symptom, direction in CLUSTER.directions.items() if direction == "denies")
HARMLESS.update(
    ["accepts-kind-unlisted", "kind-unlisted", "constraint-broken", "starts-there", "not-drained"]
)
HARMLESS.update(["task-lost", "left-waiting", "ended-task-listed", "changes-what-follows"])

NO_POLICY.update(["named", "fraction", "huge", "many-digits", "lookalike", "restart", "finish-twice"])

for _name in ("amounts", "events", "queue", "extras"):
    import_module(f"{__name__}.{_name}")

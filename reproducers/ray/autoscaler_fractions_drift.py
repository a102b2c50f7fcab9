"""The first autoscaler launches two nodes of 2 CPUs for twenty tasks of 0.1."""

from _offline import report
from ray.autoscaler._private.node_provider_availability_tracker import NodeAvailabilitySummary
from ray.autoscaler._private.resource_demand_scheduler import _default_utilization_scorer, get_nodes_for


def score(node, demands, node_type):
    summary = NodeAvailabilitySummary({})
    return _default_utilization_scorer(node, demands, node_type, node_availability_summary=summary)


node_types = {"worker": {"resources": {"CPU": 2}, "max_workers": 10}}
launch, _ = get_nodes_for(node_types, {}, "head", 10, [{"CPU": 0.1}] * 20, score)
report(launch["worker"] > 1, f"it launches {launch['worker']} nodes")

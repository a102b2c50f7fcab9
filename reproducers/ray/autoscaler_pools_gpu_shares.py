"""The first autoscaler launches one node of 2 GPUs for three tasks of 0.6, of which only two can start."""

from _offline import report
from ray.autoscaler._private.node_provider_availability_tracker import NodeAvailabilitySummary
from ray.autoscaler._private.resource_demand_scheduler import _default_utilization_scorer, get_nodes_for


def score(node, demands, node_type):
    summary = NodeAvailabilitySummary({})
    return _default_utilization_scorer(node, demands, node_type, node_availability_summary=summary)


node_types = {"worker": {"resources": {"GPU": 2}, "max_workers": 10}}
launch, unmet = get_nodes_for(node_types, {}, "head", 10, [{"GPU": 0.6}] * 3, score)
report(launch["worker"] == 1 and not unmet, f"it launches {launch['worker']} of them")

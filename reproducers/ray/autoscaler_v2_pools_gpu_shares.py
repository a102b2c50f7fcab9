"""The second autoscaler launches one node of 2 GPUs for three tasks of 0.6, of which only two can start."""

from _offline import report
from ray.autoscaler.v2.instance_manager.config import NodeTypeConfig
from ray.autoscaler.v2.scheduler import ResourceDemandScheduler, SchedulingRequest
from ray.autoscaler.v2.utils import ResourceRequestUtil

request = SchedulingRequest(
    disable_launch_config_check=True,
    node_type_configs={"worker": NodeTypeConfig("worker", 0, 10, resources={"GPU": 2})},
    resource_requests=ResourceRequestUtil.group_by_count([ResourceRequestUtil.make({"GPU": 0.6})] * 3),
)
reply = ResourceDemandScheduler().schedule(request)
nodes = sum(launch.count for launch in reply.to_launch)
report(nodes == 1 and not reply.infeasible_resource_requests, f"it launches {nodes} of them")

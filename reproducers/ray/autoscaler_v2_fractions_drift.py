"""The second autoscaler launches two nodes of 2 CPUs for twenty tasks of 0.1."""

from _offline import report
from ray.autoscaler.v2.instance_manager.config import NodeTypeConfig
from ray.autoscaler.v2.scheduler import ResourceDemandScheduler, SchedulingRequest
from ray.autoscaler.v2.utils import ResourceRequestUtil

request = SchedulingRequest(
    disable_launch_config_check=True,
    node_type_configs={"worker": NodeTypeConfig("worker", 0, 10, resources={"CPU": 2})},
    resource_requests=ResourceRequestUtil.group_by_count([ResourceRequestUtil.make({"CPU": 0.1})] * 20),
)
nodes = sum(launch.count for launch in ResourceDemandScheduler().schedule(request).to_launch)
report(nodes > 1, f"it launches {nodes} nodes")

"""A node grows from 1 CPU to 4 in place. Serve goes on counting 1, though the control store reports 4."""

from unittest.mock import Mock

from _offline import report
from _serve import NODE, declare, schedule
from ray import NodeID
from ray.core.generated.gcs_pb2 import GcsNodeInfo, ResourcesData
from ray.serve._private.default_impl import create_cluster_node_info_cache, create_deployment_scheduler

store = Mock()
store.get_draining_nodes.return_value = {}


def announce(cpus):
    resources = {"CPU": cpus}
    node = GcsNodeInfo(state=GcsNodeInfo.ALIVE, resources_total=resources)
    use = ResourcesData(node_id=bytes.fromhex(NODE), resources_total=resources, resources_available=resources)
    store.get_all_node_info.return_value = {NodeID.from_hex(NODE): node}
    store.get_all_resource_usage.return_value.resource_usage_data.batch = [use]


def aim_two_cpus(nodes):
    nodes.update()
    scheduler = create_deployment_scheduler(nodes, NODE, Mock())
    return schedule(scheduler, "app", declare(ray_actor_options={"num_cpus": 2}))


nodes = create_cluster_node_info_cache(store)
announce(1)
nodes.update()
announce(4)
assert aim_two_cpus(create_cluster_node_info_cache(store)) == NODE, "a cache that starts now sees the room"
node = aim_two_cpus(nodes)
report(node is None, f"a replica of 2 CPUs is aimed at node {node}")

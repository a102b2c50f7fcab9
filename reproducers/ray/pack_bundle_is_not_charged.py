"""Ray 2.55.1: a replica whose PACK bundle reserves a GPU takes no GPU off its node in Serve's sums."""

from _offline import report
from _serve import NODE, declare, new_scheduler
from ray.serve._private.common import DeploymentID, ReplicaID
from ray.serve._private.deployment_scheduler import SpreadDeploymentSchedulingPolicy

config = declare(placement_group_bundles=[{"CPU": 1, "GPU": 1}], placement_group_strategy="PACK")
scheduler, app = new_scheduler(GPU=1.0), DeploymentID("app")
scheduler.on_deployment_created(app, SpreadDeploymentSchedulingPolicy())
scheduler.on_deployment_deployed(app, config)
scheduler.on_replica_running(ReplicaID("1", app), NODE)
left = scheduler._get_available_resources_per_node()[NODE].get("GPU")
report(left == 1, f"beside the replica, {left} of the node's 1 GPU is left")

"""Ray 2.47.1 and 2.48.0: scheduling a replica writes an internal resource into the user's options."""

from _offline import report
from _serve import declare, new_scheduler, schedule

config = declare(ray_actor_options={"resources": {"x": 0}}, max_replicas_per_node=1)
schedule(new_scheduler(), "app", config)
resources = config.ray_actor_options["resources"]
report(resources != {"x": 0}, f"the deployment's resources are now {resources}")

"""resources=None with max_replicas_per_node is accepted, and then breaks every scheduling round."""

from _offline import error_of, report
from _serve import declare, new_scheduler, schedule

scheduler = new_scheduler()
config = declare(ray_actor_options={"resources": None}, max_replicas_per_node=1)
error_of(lambda: schedule(scheduler, "odd", config))
error = error_of(lambda: schedule(scheduler, "innocent", declare(ray_actor_options={"num_cpus": 0.5})))
report("'NoneType' object does not support item assignment" in error, f"the next deployment meets {error}")

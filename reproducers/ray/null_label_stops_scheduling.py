"""A label selector with a value of None is accepted, and then breaks every round of the pack scheduler."""

from _offline import error_of, report
from _serve import declare, new_scheduler, schedule

scheduler = new_scheduler()
config = declare(ray_actor_options={"label_selector": {"zone": None}})
error_of(lambda: schedule(scheduler, "odd", config))
error = error_of(lambda: schedule(scheduler, "innocent", declare(ray_actor_options={"num_cpus": 0.5})))
report("Label selector value must be string" in error, f"the next deployment meets {error}")

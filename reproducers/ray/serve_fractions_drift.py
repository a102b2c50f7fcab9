"""Ray 2.47.1: beside a replica of 0.9 CPU, Serve finds no room for one of 0.1 on a node with 1."""

from _offline import report
from _serve import declare, new_scheduler, schedule

scheduler = new_scheduler()
assert schedule(scheduler, "large", declare(ray_actor_options={"num_cpus": 0.9}))
node = schedule(scheduler, "small", declare(ray_actor_options={"num_cpus": 0.1}))
report(node is None, f"the replica of 0.1 CPU is aimed at node {node}")

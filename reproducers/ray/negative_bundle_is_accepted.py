"""A negative amount is refused in ray_actor_options, but accepted in a bundle."""

from _offline import error_of, report
from _serve import declare

assert "cannot be negative" in error_of(lambda: declare(ray_actor_options={"num_cpus": -1}))
error = error_of(lambda: declare(placement_group_bundles=[{"CPU": 1}, {"CPU": -1}]))
report(error == "no error", f"a bundle of -1 CPU gives {error}")

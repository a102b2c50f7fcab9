"""An infinite amount overflows inside the check that should refuse it."""

from _offline import error_of, report
from _serve import declare

error = error_of(lambda: declare(ray_actor_options={"num_cpus": float("inf")}))
report(error.startswith("OverflowError"), error)

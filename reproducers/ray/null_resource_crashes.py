"""A custom resource of None is neither taken as unset, like num_gpus=None, nor refused by name."""

from _offline import error_of, report
from _serve import declare

declare(ray_actor_options={"num_gpus": None})
error = error_of(lambda: declare(ray_actor_options={"resources": {"x": None}}))
report("'<' not supported" in error, error)

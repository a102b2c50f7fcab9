"""None means "unset" in ray_actor_options, except when the deployment also has bundles."""

from _offline import error_of, report
from _serve import declare


def error_beside_bundles(options):
    declare(ray_actor_options=dict(options))
    return error_of(lambda: declare(ray_actor_options=options, placement_group_bundles=[{"CPU": 1}]))


errors = [error_beside_bundles({"num_gpus": None}), error_beside_bundles({"resources": None})]
report(all("NoneType" in error for error in errors), "; ".join(errors))

"""To the first autoscaler, a demand for nothing fits a node with 0 CPUs, but not one with no resources."""

from _offline import report
from ray.autoscaler._private.resource_demand_scheduler import get_bin_pack_residual

assert get_bin_pack_residual([{"CPU": 0}], [{"CPU": 0}])[0] == []
unfulfilled, _ = get_bin_pack_residual([{}], [{"CPU": 0}])
report(bool(unfulfilled), f"left over: {unfulfilled}")

"""A fleet and a run that can both do without GPUs are incompatible if they would want different ones."""

from _common import fits, machine, report, requirements
from dstack._internal.server.services.requirements.combine import combine_fleet_and_run_requirements

fleet, run = requirements(gpu="amd:0.."), requirements(gpu="nvidia:0..")
each = fits(fleet, machine()) and fits(run, machine())
combined = combine_fleet_and_run_requirements(fleet, run)
report(each and combined is None, f"a machine without GPUs fits each: {each}; combined, they are {combined}")

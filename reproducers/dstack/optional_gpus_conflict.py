"""A fleet with `gpu: amd:0..` is incompatible with a run that asks for no GPU, and so gets `nvidia:0..`."""

from _common import fits, machine, report, requirements, submitted
from dstack._internal.server.services.requirements.combine import combine_fleet_and_run_requirements

fleet, run = requirements(gpu="amd:0.."), submitted()
each = fits(fleet, machine()) and fits(run, machine())
combined = combine_fleet_and_run_requirements(fleet, run)
report(each and combined is None, f"a machine without GPUs fits each: {each}; combined, they are {combined}")

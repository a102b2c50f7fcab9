"""Shared by the reproducers, which need `dstack[server]==0.22.5`."""

from types import SimpleNamespace

import dstack._internal.server.services.backends  # noqa: F401  (the way into an import cycle)
from dstack._internal.core.backends.base.offers import filter_offers_by_requirements
from dstack._internal.core.models.configurations import parse_run_configuration
from dstack._internal.core.models.instances import InstanceOfferWithAvailability
from dstack._internal.core.models.runs import Requirements, RunSpec
from dstack._internal.server.services.runs.spec import validate_run_spec_and_set_defaults


def task(**resources):
    return parse_run_configuration({"type": "task", "image": "ubuntu", "resources": resources})


def requirements(**resources):
    return Requirements(resources=task(**resources).resources)


def submitted(**resources):
    """The requirements of a task with the default image, once the server has filled in its defaults."""
    written = {"type": "task", "commands": ["true"], "resources": resources}
    spec = RunSpec(configuration=parse_run_configuration(written))
    validate_run_spec_and_set_defaults(SimpleNamespace(ssh_public_key="key"), spec)
    return Requirements(resources=spec.configuration.resources)


def machine(arch="x86"):
    """8 CPUs, 32 GB of memory, 100 GB of disk and no GPU."""
    resources = {"cpus": 8, "cpu_arch": arch, "memory_mib": 32 * 1024, "gpus": [], "spot": False}
    return InstanceOfferWithAvailability(
        backend="aws",
        instance={"name": "machine", "resources": resources},
        region="region",
        price=1.0,
        availability="available",
    )


def fits(wanted, offer):
    return bool(list(filter_offers_by_requirements([offer], wanted)))


def report(faulty, observed):
    print(f"{'REPRODUCED' if faulty else 'not reproduced'}: {observed}")

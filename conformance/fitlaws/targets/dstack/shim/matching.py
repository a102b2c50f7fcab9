"""dstack's three routes from requirements to a machine: a cloud offer, a whole instance, and its blocks."""

from __future__ import annotations

from typing import Any

import dstack._internal.server.services.backends  # noqa: F401  (the way into an import cycle)
from dstack._internal.core.backends.base.offers import filter_offers_by_requirements
from dstack._internal.core.models.health import HealthStatus
from dstack._internal.core.models.instances import InstanceOfferWithAvailability, InstanceStatus
from dstack._internal.core.models.profiles import Profile
from dstack._internal.core.models.runs import Requirements
from dstack._internal.server.models import InstanceModel
from dstack._internal.server.services import instances
from dstack._internal.server.services.requirements.combine import combine_fleet_and_run_requirements

if hasattr(instances, "filter_instances"):
    filter_whole = instances.filter_instances
    filter_shared = instances.get_shared_instances_with_offers
else:
    filter_whole = instances.filter_pool_instances
    filter_shared = instances.get_shared_pool_instances_with_offers

PROFILE = Profile(name="default")
MIB = 1024


def match(each: list[Requirements], neutral: dict[str, Any]) -> dict[str, bool]:
    requirements = each[0] if len(each) == 1 else combine_fleet_and_run_requirements(*each)
    if requirements is None:
        return {"offer": False, "instance": False, "blocks": False}
    offer = _offer(neutral)
    fits = {
        "offer": bool(list(filter_offers_by_requirements([offer], requirements))),
        "instance": bool(filter_whole([_instance(offer, 1)], PROFILE, requirements=requirements)),
    }
    if "shares" in neutral:
        fits["blocks"] = bool(filter_shared([_instance(offer, neutral["shares"])], PROFILE, requirements))
    return fits


def _offer(neutral: dict[str, Any]) -> InstanceOfferWithAvailability:
    amounts = neutral["resources"]
    attributes = neutral.get("attributes", {})
    gpu = {
        "name": attributes.get("model"),
        "vendor": attributes.get("vendor"),
        "memory_mib": int(amounts.get("gpu_memory", 0) * MIB),
    }
    resources = {
        "cpus": amounts.get("cpu", 0),
        "cpu_arch": attributes["arch"],
        "memory_mib": int(amounts.get("memory", 0) * MIB),
        "gpus": [gpu] * amounts.get("gpu", 0),
        "disk": {"size_mib": int(amounts["disk"] * MIB)},
        "spot": False,
    }
    return InstanceOfferWithAvailability(
        backend="aws",
        instance={"name": "machine", "resources": resources},
        region="region",
        price=1.0,
        availability="available",
    )


def _instance(offer: InstanceOfferWithAvailability, blocks: int) -> InstanceModel:
    """An idle instance, as a row that was never saved."""
    return InstanceModel(
        offer=offer.model_dump_json() if hasattr(offer, "model_dump_json") else offer.json(),
        status=InstanceStatus.IDLE,
        health=HealthStatus.HEALTHY,
        unreachable=False,
        total_blocks=blocks,
        busy_blocks=0,
    )

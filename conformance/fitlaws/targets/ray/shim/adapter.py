"""Serve in Ray 2."""

from __future__ import annotations

import logging
from typing import Any

import ray
from ray.serve._private import deployment_scheduler

from . import serve_specs
from .controller import HAS_LABELS
from .serve_history import Cluster
from .steps import run_steps
from .wire import Json, bundle, read_dialect

# Serve logs every placement.
logging.getLogger("ray.serve").setLevel(logging.WARNING)

CASES = {"has_resource": 1000, "history": 600, "match": 250}


def _dialect() -> Json:
    dialect = read_dialect("ray")
    if not HAS_LABELS:
        del dialect["labels"], dialect["sources"]["labels"], dialect["spec"]["attributes"]["zone"]
    return dialect


def _resources(name: str, resources: Json) -> Any:
    """Earlier releases have one class for both sides of the comparison."""
    return getattr(deployment_scheduler, name, deployment_scheduler.Resources)(bundle(resources))


class Serve:
    name = "ray"
    version = ray.__version__
    operations = ("has_resource", "history", "spec", "match")
    dialect = _dialect()
    cases = CASES

    def has_resource(self, want: Json, available: Json) -> Any:
        return _resources("AvailableNodeResources", available).can_fit(_resources("RequestedResources", want))

    def history(self, events: list[Json]) -> list[Json]:
        cluster = Cluster()
        return [cluster.play(event) for event in events]

    def spec(
        self, steps: list[str], spec: Json | None = None, stored: str = "", **unknown: Any
    ) -> list[Json]:
        return run_steps(serve_specs.Deployment(spec or {}, stored), steps)

    def match(self, specs: list[Json], offer: Json, **unknown: Any) -> dict[str, bool]:
        (spec,) = specs
        return serve_specs.match(spec, offer)


ADAPTER = Serve()

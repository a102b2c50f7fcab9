"""Drives dstack's own models and server functions, with no server and no database."""

from __future__ import annotations

import json
import math
from importlib import metadata
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pydantic
from dstack._internal.core.backends.base.offers import requirements_to_query_filter
from dstack._internal.core.errors import ConfigurationError, ServerClientError
from dstack._internal.core.models import common
from dstack._internal.core.models.configurations import parse_run_configuration
from dstack._internal.core.models.runs import Requirements, RunSpec

from . import matching, syntax

# The server's modules import each other in a cycle, which `matching` has entered at the right place.
from dstack._internal.server.services.runs.spec import validate_run_spec_and_set_defaults  # isort: skip

REFUSALS = (ConfigurationError, ServerClientError, pydantic.ValidationError)
PYDANTIC_2 = hasattr(RunSpec, "model_validate")
USER = SimpleNamespace(ssh_public_key="key")


class Refused(Exception):
    pass


class Run:
    """One run spec on its way through the server. Each public method is a step of the protocol."""

    def __init__(self, spec: dict[str, Any], stored: str | None) -> None:
        self._written = spec
        self._stored = stored

    def parse(self) -> str:
        self._spec = RunSpec(configuration=parse_run_configuration(syntax.configuration(self._written)))
        return self._view()

    def normalise(self) -> str:
        validate_run_spec_and_set_defaults(USER, self._spec)
        return self._view()

    def validate(self) -> None:
        """How the server copies a spec, before and after its plugins."""
        (RunSpec.model_validate if PYDANTIC_2 else RunSpec.parse_obj)(self._fields())

    def dump(self) -> str | None:
        self._stored = self._spec.model_dump_json() if PYDANTIC_2 else self._spec.json()
        return self._stored

    def load(self) -> str:
        if PYDANTIC_2:
            self._spec = common.validate_json_extra_ignore(RunSpec, self._stored)
        else:
            self._spec = RunSpec.__response__.parse_raw(self._stored)
        return self._view()

    def demand(self) -> list[dict[str, Any]]:
        return [_demand(requirements_to_query_filter(each)) for each in self._requirements()]

    def explain(self) -> list[str]:
        """What the run plan prints above the offers, or above the news that there are none."""
        return [each.pretty_format() for each in self._requirements()]

    def _requirements(self) -> list[Requirements]:
        return [Requirements(resources=group.resources) for group in self._spec.configuration.replica_groups]

    def _fields(self) -> Any:
        return self._spec.model_dump() if PYDANTIC_2 else self._spec.dict()

    def _view(self) -> str:
        return json.dumps(self._fields(), sort_keys=True, default=str)


def _demand(query: Any) -> dict[str, Any]:
    bounds = {
        "cpu": (query.min_cpu, query.max_cpu),
        "memory": (query.min_memory, query.max_memory),
        "disk": (query.min_disk_size, query.max_disk_size),
        "gpu": (query.min_gpu_count, query.max_gpu_count),
        "gpu_memory": (query.min_gpu_memory, query.max_gpu_memory),
    }
    return {
        "resources": {
            kind: {"min": _amount(low), "max": _amount(high)} for kind, (low, high) in bounds.items()
        },
        "attributes": {
            "arch": query.cpu_arch and query.cpu_arch.value,
            "vendor": query.gpu_vendor and query.gpu_vendor.value,
            "model": None if query.gpu_name is None else {"in": query.gpu_name},
        },
    }


def _amount(amount: float | None) -> Any:
    if isinstance(amount, float) and not math.isfinite(amount):
        return str(float(amount))
    return amount


class Dstack:
    name = "dstack"
    version = metadata.version("dstack")
    operations = ("spec", "match")
    dialect = json.loads(Path(__file__).with_name("dialect.json").read_text(encoding="utf-8"))

    def spec(self, steps: list[str], spec: Any = None, stored: str | None = None) -> list[dict[str, Any]]:
        run = Run(spec, stored)
        outcomes: list[dict[str, Any]] = []
        for step in steps:
            try:
                outcomes.append({"result": getattr(run, step)()})
            except REFUSALS as error:
                return [*outcomes, {"error": Refused(f"{type(error).__name__}: {error}")}]
            except Exception as error:
                return [*outcomes, {"error": error}]
        return outcomes

    def match(self, specs: list[dict[str, Any]], offer: dict[str, Any]) -> dict[str, bool]:
        try:
            configurations = [parse_run_configuration(syntax.configuration(spec)) for spec in specs]
        except REFUSALS as error:
            raise Refused(str(error)) from error
        return matching.match([Requirements(resources=each.resources) for each in configurations], offer)


ADAPTER = Dstack()

"""An infinite size passes validation. It is then stored as null, and crashes the merge with a fleet."""

from types import SimpleNamespace

from _common import report, requirements, task
from dstack._internal.core.models.common import validate_json_extra_ignore
from dstack._internal.core.models.runs import RunSpec
from dstack._internal.server.services.requirements.combine import combine_fleet_and_run_requirements
from dstack._internal.server.services.runs.spec import validate_run_spec_and_set_defaults
from pydantic import ValidationError


def stored_and_loaded(memory):
    spec = RunSpec(configuration=task(memory=memory))
    validate_run_spec_and_set_defaults(SimpleNamespace(ssh_public_key="key"), spec)
    stored = spec.model_dump_json()
    try:
        return validate_json_extra_ignore(RunSpec, stored).configuration.resources.memory
    except ValidationError:
        return None


def merge_raises():
    fleet, run = requirements(), requirements(memory="inf")
    try:
        combine_fleet_and_run_requirements(fleet, run)
    except ValidationError:
        return True
    return False


symptoms = {
    "inf does not load": stored_and_loaded("inf") is None,
    "8..inf loses its bound": stored_and_loaded("8..inf").max is None,
    "merging inf raises": merge_raises(),
}
report(all(symptoms.values()), symptoms)

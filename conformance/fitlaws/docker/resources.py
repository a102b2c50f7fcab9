"""Docker's resources as a case's. Amounts keep their units: billionths of a CPU, and bytes."""

from __future__ import annotations

from fitlaws.core import shape
from fitlaws.docker.fields import Fields
from fitlaws.errors import Invalid
from fitlaws_models.terms import TermError, TermParser

BUILT_IN = {"NanoCPUs": "cpu", "MemoryBytes": "memory"}

Amounts = dict[str, int | list[str]]
"""For each kind a count, or the ids of its devices."""


def _kind(name: str) -> str:
    """A generic kind may be called `cpu` or `memory`, and is still another thing."""
    return f"generic.{name}" if name.removeprefix("generic.") in BUILT_IN.values() else name


def read_generic(owner: Fields) -> Amounts:
    counts: dict[str, int] = {}
    devices: dict[str, list[str]] = {}
    for entry in owner.sections("GenericResources"):
        forms = [key for key in ("DiscreteResourceSpec", "NamedResourceSpec") if entry.has(key)]
        if len(forms) != 1:
            raise Invalid(entry.place, "needs either a DiscreteResourceSpec or a NamedResourceSpec")
        spec, named = entry.section(forms[0]), forms == ["NamedResourceSpec"]
        shape.record(spec.data, spec.place, ["Kind"], ["Value"])
        kind = _kind(spec.text("Kind"))
        if kind in counts or (kind in devices and not named):
            raise Invalid(entry.place, f"{kind!r} has a count and something more; which is meant?")
        if named:
            devices.setdefault(kind, []).append(spec.text("Value"))
        else:
            counts[kind] = spec.count("Value")
    for ids in devices.values():
        shape.distinct(ids, owner.at("GenericResources"))
    return {**counts, **devices}


def read_resources(resources: Fields) -> Amounts:
    """Strict about names, since a field that was skipped would change what fits."""
    shape.record(resources.data, resources.place, optional=[*BUILT_IN, "GenericResources"])
    built_in: Amounts = {kind: amount for key, kind in BUILT_IN.items() if (amount := resources.count(key))}
    return built_in | read_generic(resources)


def read_reservation(reservations: Fields) -> dict[str, int]:
    reservation = {}
    for kind, amount in read_resources(reservations).items():
        if isinstance(amount, list):
            raise Invalid(reservations.place, f"asks for {kind!r} by id, but Docker reserves counts only")
        reservation[kind] = amount
    return reservation


def read_terms(terms: tuple[str, ...]) -> Amounts:
    try:
        parsed = TermParser().parse_resources(terms)
    except TermError as error:
        raise Invalid("node-generic-resources", f"{error.args[0]}: {error.args[1]!r}") from None
    except ValueError:
        raise Invalid("node-generic-resources", "a count is far too long") from None
    return {_kind(kind): list(it) if isinstance(it, list | tuple) else int(it) for kind, it in parsed.items()}

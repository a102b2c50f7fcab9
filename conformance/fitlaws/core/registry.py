"""The operations and laws that this process knows. `fitlaws.domains` adds the bundled ones."""

from __future__ import annotations

from fitlaws.core import shape
from fitlaws.core.operation import Law, Operation
from fitlaws.errors import Invalid

JUDGED: dict[str, Operation] = {}
LAWS: dict[str, Law] = {}
HOW_TO_LOAD = "If it is a law of your own, list its file or module under `laws` in [tool.fitlaws]."


def add_law(law: Law) -> None:
    """It is judged after the other laws of the operation that its name begins with."""
    operation = JUDGED[law.name.partition(".")[0]]
    object.__setattr__(operation, "laws", (*operation.laws, law))
    LAWS[law.name] = law


def known_law(value: object, place: str) -> str:
    if (name := shape.text(value, place)) not in LAWS:
        raise Invalid(place, f"unknown value {name!r}; {shape.suggestion(name, LAWS)}\n{HOW_TO_LOAD}")
    return name

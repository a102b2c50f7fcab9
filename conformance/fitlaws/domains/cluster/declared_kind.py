"""An item of the dialect's `kinds`."""

from attrs import frozen

from fitlaws.core.wire import Number


@frozen
class DeclaredKind:
    """One kind that a system has. A choice that is left out is the dialect's."""

    named: bool = False
    required: bool = False
    fractions: int | None = None
    min: Number = 0
    max: Number | None = None

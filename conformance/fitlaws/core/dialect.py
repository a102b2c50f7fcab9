"""What an adapter declares where systems differ on purpose. docs/dialects.md explains each choice."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from attrs import frozen

from fitlaws_models.cluster import Positive

T = TypeVar("T")

CHOICES: "dict[str, Choice[Any]]" = {}


@frozen(eq=False)
class Choice(Generic[T]):
    """Making one registers it. Calling it with a dialect gives its value there."""

    name: str
    type: object
    default: T
    reference: object = None
    """What the reference declares, if not the default."""
    mistake: Callable[[T], str | None] = lambda value: None
    """What is wrong with a value of the right type."""

    def __attrs_post_init__(self) -> None:
        assert self.name not in CHOICES, self.name
        CHOICES[self.name] = self

    def __call__(self, dialect: "Dialect") -> T:
        return dialect[self]


class Dialect(dict[object, object]):
    """The choices in force for one operation. Like them, it is compared by identity."""

    __hash__, __eq__ = object.__hash__, object.__eq__  # type: ignore[assignment]

    def __missing__(self, choice: Choice[T]) -> T:
        self[choice] = choice.default
        return choice.default

    if TYPE_CHECKING:

        def __getitem__(self, choice: Choice[T]) -> T: ...  # type: ignore[override]


MAX_AMOUNT = Choice("max_amount", Positive, 2**63 - 1)
UNCHECKED = Choice[Mapping[str, str]]("unchecked", Mapping[str, str], {})
"""The laws that would judge the adapter and not its system, each with the reason."""

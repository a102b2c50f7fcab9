"""What an adapter declares where systems differ on purpose. docs/dialects.md explains each choice."""

from collections.abc import Callable, Mapping
from typing import Any, Final, Generic, TypeVar

from fitlaws_models.cluster import Positive

T = TypeVar("T")

CHOICES: "dict[str, Choice[Any]]" = {}
_DEFAULTS: Final[list[Any]] = []


class Choice(Generic[T]):
    """Making one registers it. Calling it with a dialect gives its value there."""

    def __init__(
        self,
        name: str,
        type: object,
        default: T,
        reference: object = None,
        mistake: Callable[[T], str | None] = lambda value: None,
    ) -> None:
        self.name, self.type, self.default = name, type, default
        self.reference = reference
        """What the reference declares, if not the default."""
        self.mistake = mistake
        """What is wrong with a value of the right type."""
        assert name not in CHOICES, name
        CHOICES[name], self.number = self, len(_DEFAULTS)
        _DEFAULTS.append(default)

    def __call__(self, dialect: "Dialect") -> T:
        return dialect[self]


class Dialect:
    """The choices in force for one operation. Like them, it is compared by identity."""

    def __init__(self) -> None:
        self._values = _DEFAULTS.copy()

    def __getitem__(self, choice: Choice[T]) -> T:
        if choice.number >= len(self._values):  # It was registered later.
            return choice.default
        value: T = self._values[choice.number]
        return value

    def __setitem__(self, choice: Choice[Any], value: object) -> None:
        self._values += _DEFAULTS[len(self._values) :]
        self._values[choice.number] = value

    def update(self, choices: Mapping[Choice[Any], object]) -> None:
        for choice, value in choices.items():
            self[choice] = value

    def __or__(self, choices: Mapping[Choice[Any], object]) -> "Dialect":
        other = Dialect()
        other._values = self._values.copy()
        other.update(choices)
        return other


MAX_AMOUNT: Final = Choice("max_amount", Positive, 2**63 - 1)
UNCHECKED = Choice[Mapping[str, str]]("unchecked", Mapping[str, str], {})
"""The laws that would judge the adapter and not its system, each with the reason."""

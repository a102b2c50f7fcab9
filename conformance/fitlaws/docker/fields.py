"""Access to Docker's JSON, in which a field that is empty or zero may be null or missing."""

from __future__ import annotations

from typing import Any

from attrs import frozen

from fitlaws.core import shape
from fitlaws.errors import Invalid


@frozen
class Fields:
    """An object and its place in the file."""

    data: dict[str, Any]
    place: str = ""

    def __bool__(self) -> bool:
        return bool(self.data)

    def has(self, key: str) -> bool:
        return self.data.get(key) is not None

    def at(self, key: str) -> str:
        return shape.inside(self.place, key)

    def section(self, key: str) -> Fields:
        return Fields(shape.mapping(self.data[key], self.at(key)) if self.has(key) else {}, self.at(key))

    def sections(self, key: str) -> list[Fields]:
        return [Fields(shape.mapping(item, place), place) for item, place in self._items(key)]

    def text(self, key: str) -> str:
        return shape.text(self.data[key], self.at(key)) if self.has(key) else ""

    def texts(self, key: str) -> list[tuple[str, str]]:
        """Each text of a list, with its place."""
        return [(shape.text(item, place), place) for item, place in self._items(key)]

    def labels(self, key: str) -> dict[str, str]:
        labels = self.section(key)
        return {name: labels.text(name) for name in labels.data}

    def count(self, key: str, default: int = 0) -> int:
        if not self.has(key):
            return default
        count = shape.whole(self.data[key], self.at(key))
        if count >= 2**63:
            raise Invalid(self.at(key), "is more than Docker can count (2^63-1)")
        return count

    def _items(self, key: str) -> list[tuple[Any, str]]:
        listed = shape.array(self.data[key], self.at(key)) if self.has(key) else []
        return [(item, f"{self.at(key)}[{index}]") for index, item in enumerate(listed)]

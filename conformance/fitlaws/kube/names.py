"""A case's ids, kinds and amounts, as the API allows them."""

from __future__ import annotations

import re

from fitlaws.core.wire import digest
from fitlaws_models.resources import Reservation

DOMAIN = "fitlaws.example"
OWNER = f"{DOMAIN}/history"
"""The label of all that a history makes. Its pods select their nodes by it."""
NAMESPACE = "default"

_NAME = re.compile(r"[a-z0-9]{1,20}")
_WORD = re.compile(r"([A-Za-z0-9]([-\w.]{0,30}[A-Za-z0-9])?)", re.ASCII)


def name(text: str) -> str:
    """A part of an object's name. Different texts stay different."""
    if _NAME.fullmatch(text):
        return text
    return (
        f"{text.lower()}-upper"
        if _NAME.fullmatch(text.lower()) and text.isascii() and text.isupper()
        else f"x-{digest(text)}"
    )


def word(text: str) -> str:
    """A label's value, or what follows the domain in the name of a label or a resource."""
    return text if _WORD.fullmatch(text) and not text.startswith("x-") else f"x-{digest(text)}"


def label(key: str) -> str:
    return f"example.com/{word(key)}"


def quantities(amounts: Reservation) -> dict[str, str]:
    """`cpu` counts millicores and `memory` bytes. Any other kind is an extended resource."""
    return {
        kind if kind in ("cpu", "memory") else label(kind): f"{amount}{'m' * (kind == 'cpu')}"
        for kind, amount in amounts.items()
    }

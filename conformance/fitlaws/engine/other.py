"""Starts the target of `--against`, for any front."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from fitlaws.engine.against import Other
from fitlaws.errors import AdapterError, SetupError
from fitlaws.targets._target import Target


@contextmanager
def open_other(
    other: Target | None, timeout: float | None, say: Callable[[str], None] = lambda text: None
) -> Iterator[Other | None]:
    if other is None:
        yield None
        return
    try:
        adapter = other.open(timeout, say)
    except (AdapterError, SetupError) as error:
        raise SetupError(f"--against {other.spec}: {error}") from None
    with adapter:
        yield Other(adapter, other.spec)

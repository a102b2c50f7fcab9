"""What a baseline holds."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Literal

import msgspec
from attrs import field, frozen

from fitlaws.core.operation import Case
from fitlaws.core.wire import Data, decode, digest, encode
from fitlaws.formats.baseline.signature import Signature

Scope = Literal["other-kind", "builtin-kind"]
"""The condition that a fault needs, where its mutant makes no difference between kinds."""


class StoredForm(msgspec.Struct, frozen=True):
    """A case that a known fault fails. What else it shows is learnt by running it again."""

    law: str
    needs: tuple[str, ...]
    crash: str | None
    case: Data


class FailingCase(msgspec.Struct, frozen=True):
    """A case that failed in the same way on every run, cut off after the step that it broke."""

    case: Data
    step: int
    laws: tuple[str, ...]
    """Those that it broke at that step."""


class Recording(msgspec.Struct, frozen=True, eq=False):
    """Cases of one operation that a target passed, with its known faults."""

    target: str
    op: str
    version: str | None
    dialect: str
    """The digest of what the adapter declared."""
    laws: tuple[str, ...]
    """Those that the cases were judged by."""
    entries: tuple[str, ...]
    """The keys of the entries that were known."""
    runs: int
    """How often each case passed."""
    flaky: int
    """How many cases were left out because they passed their first run and failed a later one."""
    cases: msgspec.Raw
    """A JSON array, decoded only when it is run."""
    failing: tuple[FailingCase, ...] | None = None
    """Cases that its known faults failed. None if the release that wrote the file recorded none."""
    failing_flaky: int = 0
    """How many failing cases were left out because they did not fail alike on every run."""

    def texts(self) -> list[msgspec.Raw]:
        return msgspec.json.decode(self.cases, type=list[msgspec.Raw])


def sorted_digest(value: object) -> str:
    """The same after a formatter has sorted the keys of a file."""
    return digest(msgspec.to_builtins(decode(encode(value)), order="sorted", enc_hook=str))


@frozen(eq=False, slots=False)
class Entry:
    """One known fault."""

    id: str
    law: str
    case: Case
    target: str | None = None
    """The name in the hello of the adapter that it is about, or None for any."""
    note: str = ""
    link: str = ""
    behaves_as: tuple[str, ...] = ()
    covers: tuple[Signature, ...] = ()
    binding: bool = True
    """Whether the run fails if the case passes. Not so for a bundled entry on another version."""
    forms: tuple[StoredForm, ...] = ()
    """Empty until an update has judged the entry."""
    scope: Scope | None = None
    """The kinds that `behaves_as` applies to, if not all."""
    recordings: Mapping[tuple[str, str], Recording] = field(factory=dict)
    """All in its file, by target and operation."""
    joined: bool = False
    """Whether its file lists other entries as the `same_as` this one."""

    @cached_property
    def key(self) -> str:
        """Links it to its recorded cases, and stays the same when people change its id or note."""
        return sorted_digest([self.target, self.law, self.case.data])

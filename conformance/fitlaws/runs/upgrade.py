"""The check of an upgrade, from a running old version or from a corpus, and the recording of a corpus."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path

from attrs import evolve

from fitlaws.adapters.base import Adapter
from fitlaws.adapters.upgrade import Upgrading, release_name, require_storage, store
from fitlaws.core.law import Failure
from fitlaws.core.operation import Case
from fitlaws.core.source import RandomSource
from fitlaws.core.wire import encode
from fitlaws.domains.specs.cases import Upgrade
from fitlaws.engine.check import Check
from fitlaws.engine.events import Listener, ignore
from fitlaws.engine.sources import given
from fitlaws.errors import AdapterError, InputError, SetupError
from fitlaws.formats.baseline import Entry
from fitlaws.formats.cases import SavedCases
from fitlaws.formats.corpus import load_corpus, save_corpus
from fitlaws.formats.settings import Settings
from fitlaws.reports.record import target_record
from fitlaws.reports.types import TargetRecord
from fitlaws.runs.check import search_all
from fitlaws.targets._target import Target, named_targets

SIZE = 200
"""Specs in a corpus, by default."""
_ROUNDS = 10


def origin(old: object, timeout: float | None = None) -> Target | Path:
    """A corpus if `old` is a path: a .json file or a folder. Otherwise a target."""
    if isinstance(old, Path):
        return old
    if isinstance(old, str) and not old.startswith(("cmd:", "kube:")):
        plain = not set(old) & set("@:")
        is_name = old == "reference" or old in named_targets()
        if old.endswith(".json") or (plain and not is_name and ("/" in old or os.path.isdir(old))):
            return Path(old)
    return Target(old, timeout=timeout)


def upgrade_check(new: Adapter, old: Adapter | Sequence[Case], seed: int = 0) -> Check:
    """A corpus is judged whole. With no old version to store a smaller spec, none of it can be shrunk."""
    require_storage(new)
    if not isinstance(old, Adapter):
        return Check(Upgrading(new), seed, cases=given(old))
    require_storage(old)
    return Check(Upgrading(new, old), seed)


def upgrade_on(
    old: Target | Path,
    new: Target,
    entries: Sequence[Entry],
    settings: Settings,
    seed: int,
    say: Callable[[str], None],
    listener: Listener = ignore,
) -> TargetRecord:
    """The new version's part of a report, with only the laws of an upgrade."""
    check, error = None, None
    try:
        with (
            nullcontext(load_corpus(old))
            if isinstance(old, Path)
            else old.open(settings.timeout, say) as source,
            new.open(settings.timeout, say) as adapter,
        ):
            check = upgrade_check(adapter, source, seed)
            check.listener = listener
            search_all(
                check,
                ["upgrade"],
                [it for it in entries if it.case.op == "upgrade"],
                evolve(settings, ordinary=False),
            )
    except (AdapterError, SetupError) as caught:
        error = caught
    if check:
        check.complete_findings()
    record = target_record(new.spec, check, SavedCases(), error, ["upgrade"])
    record["laws"] = [law for law in record["laws"] if law["operation"] == "upgrade"]
    return record | {"upgraded_from": old.spec if isinstance(old, Target) else str(old)}


def record_corpus(
    adapter: Adapter, path: Path, size: int, seed: int, replace: bool = False
) -> tuple[Path, int]:
    """Write up to `size` stored specs to a .json file, or into a folder under the release's name."""
    require_storage(adapter)
    release = release_name(adapter)
    if path.suffix != ".json" or path.is_dir():
        path /= re.sub(r"[^\w.+-]+", "-", release).strip(".-") + ".json"
    if path.exists() and not replace:
        raise InputError(f"{path}: is there already, and may be all that is left of an old release")
    entries = _entries(adapter, size, seed)
    save_corpus(path, release, entries)
    return path, len(entries)


def _entries(adapter: Adapter, size: int, seed: int) -> list[dict[str, object]]:
    source = RandomSource(f"{seed}/corpus")
    entries: dict[str, dict[str, object]] = {}
    refusal = ""
    for _ in range(_ROUNDS):
        specs = [Upgrade.operation.generate(source, adapter.hello.dialects["spec"]).spec for _ in range(size)]
        for spec, record in zip(specs, store(adapter, specs), strict=True):
            if isinstance(record, Failure):
                refusal = record.message
            elif len(entries) < size:
                entries.setdefault(
                    record.stored, {"spec": spec, "stored": record.stored, "meant": record.meant}
                )
        if len(entries) == size:
            break
    if not entries:
        raise SetupError(f"no spec was stored. Of the last, {refusal}")
    return sorted(entries.values(), key=lambda entry: len(encode(entry["spec"])))

"""The check of an upgrade, from a running old version or from a corpus."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from attrs import evolve

from fitlaws.adapters.base import Adapter
from fitlaws.adapters.upgrade import Upgrading, release_name, require_storage, store
from fitlaws.core.source import RandomSource, Source
from fitlaws.core.verdict import Verdict
from fitlaws.core.wire import Case, encode
from fitlaws.domains.specs.upgrade.operation import UPGRADE
from fitlaws.engine.check import Check, Progress
from fitlaws.errors import FitlawsError, InputError, SetupError
from fitlaws.formats.baseline import Entry
from fitlaws.formats.cases import SavedCases
from fitlaws.formats.corpus import load_corpus, save_corpus
from fitlaws.reports.record import Record, target_record
from fitlaws.targets._target import Target, named_targets

SIZE = 200
"""Specs in a corpus, by default."""
_ROUNDS = 10


def origin(old: object, timeout: float | None = None) -> Target | Path:
    """A corpus if `old` is a path: a .json file or a folder. Otherwise a target."""
    if isinstance(old, Path):
        return old
    if isinstance(old, str) and not old.startswith("cmd:"):
        plain = not set(old) & set("@:")
        is_name = old == "reference" or old in named_targets()
        if old.endswith(".json") or (plain and not is_name and ("/" in old or os.path.isdir(old))):
            return Path(old)
    return Target(old, timeout=timeout)


class UpgradeCheck(Check):
    def __init__(self, new: Adapter, old: Adapter | Sequence[Case], seed: int = 0) -> None:
        require_storage(new)
        self._corpus: Sequence[Case] | None = None
        if isinstance(old, Adapter):
            require_storage(old)
            super().__init__(Upgrading(new, old), seed)
        else:
            self._corpus = old
            super().__init__(Upgrading(new), seed)

    def load_baseline(self, entries: Iterable[Entry]) -> None:
        super().load_baseline(entry for entry in entries if entry.case["op"] == "upgrade")

    def explore(self, op: str, count: int, source: Source, progress: Progress | None = None) -> None:
        """A corpus is loaded whole, once. With no old version to store a smaller spec, none is shrunk."""
        if self._corpus is None:
            super().explore(op, count, source, progress)
        else:
            corpus, self._corpus = self._corpus, []
            self.take(self._judged(corpus), self._requests(len(corpus)))

    def complete(self, verdict: Verdict) -> Verdict:
        """With what the old version stored, the new one alone can replay the case."""
        return evolve(verdict, case={**verdict.case, "record": verdict.answer["record"]})


@contextmanager
def open_upgrade(
    old: Target | Path, new: Target, seed: int, timeout: float | None, say: Callable[[str], None]
) -> Iterator[UpgradeCheck]:
    with ExitStack() as stack:
        source = load_corpus(old) if isinstance(old, Path) else stack.enter_context(old.open(timeout, say))
        yield UpgradeCheck(stack.enter_context(new.open(timeout, say)), source, seed)


def upgrade_record(
    old: Target | Path, new: Target, run: UpgradeCheck | None, saved: SavedCases, error: FitlawsError | None
) -> Record:
    """The new version's part of a report, with only the laws of an upgrade."""
    if run:
        run.complete_findings()
    record = target_record(new.spec, run, saved, error, ["upgrade"])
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
        specs = [UPGRADE.generate(source, adapter.hello.dialects["spec"])["spec"] for _ in range(size)]
        for spec, record in zip(specs, store(adapter, specs), strict=True):
            if not isinstance(record, dict):
                refusal = record.message
            elif len(entries) < size:
                entries.setdefault(
                    record["stored"], {"spec": spec, "stored": record["stored"], "meant": record["meant"]}
                )
        if len(entries) == size:
            break
    if not entries:
        raise SetupError(f"no spec was stored. Of the last, {refusal}")
    return sorted(entries.values(), key=lambda entry: len(encode(entry["spec"])))

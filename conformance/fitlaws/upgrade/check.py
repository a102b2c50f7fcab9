"""The check of an upgrade, from a running old version or from a corpus."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from attrs import evolve

from fitlaws.adapters.base import Adapter
from fitlaws.baseline import Entry
from fitlaws.cases import SavedCases
from fitlaws.engine.check import Check, Progress
from fitlaws.engine.finding import Finding, Signature
from fitlaws.engine.judge import Verdict
from fitlaws.errors import FitlawsError
from fitlaws.reports.record import Record, target_record
from fitlaws.target import Target, named_targets
from fitlaws.upgrade.adapter import Upgrading, require_storage
from fitlaws.upgrade.corpus import load_corpus
from fitlaws.wire import Case, encode


def origin(old: object) -> Target | Path:
    """A corpus if `old` is a path: a .json file or a folder. Otherwise a target."""
    if isinstance(old, Path):
        return old
    if isinstance(old, str) and not old.startswith("cmd:"):
        plain = not set(old) & set("@:")
        is_name = old == "reference" or old in named_targets()
        if old.endswith(".json") or (plain and not is_name and ("/" in old or os.path.isdir(old))):
            return Path(old)
    return Target(old)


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

    def search(
        self, op: str, count: int, saved: Sequence[Case] = (), progress: Progress | None = None
    ) -> None:
        """Saved failures are left out: they may have been stored by any version, or by another system."""
        if self._corpus is not None:
            self._load_corpus(self._corpus)
            return
        super().search(op, count, (), progress)
        for finding in self.triage.findings:
            verdict = finding.verdict
            finding.verdict = evolve(verdict, case={**verdict.case, "record": verdict.answer["record"]})

    def _load_corpus(self, corpus: Sequence[Case]) -> None:
        """Nothing can be shrunk, so the simplest failure stands for all that break a law in the same way."""
        new: dict[tuple[str, str], Finding] = {}
        for verdict in sorted(self._failures(corpus), key=lambda it: (len(it.traits), len(encode(it.case)))):
            finding = next((it for it in self.triage.findings if _resembles(it, verdict)), None)
            if finding is None:
                if verdict.key not in new:
                    new[verdict.key] = Finding(verdict)
                    self.triage.add(new[verdict.key])
                finding = new[verdict.key]
                finding.signatures.append(evolve(Signature.of(verdict), also_with=frozenset("*")))
            finding.failures += 1


def _resembles(finding: Finding, verdict: Verdict) -> bool:
    return any(signature.resembles(verdict) for signature in finding.signatures)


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
    record = target_record(new.spec, run, saved, error, ["upgrade"])
    record["laws"] = [law for law in record["laws"] if law["operation"] == "upgrade"]
    return record | {"upgraded_from": old.spec if isinstance(old, Target) else str(old)}

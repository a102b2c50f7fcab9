"""The `[tool.fitlaws]` table of the nearest pyproject.toml."""

from __future__ import annotations

import difflib
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from attrs import evolve, field, frozen

from fitlaws.core import shape
from fitlaws.errors import InputError, Invalid
from fitlaws.formats.files import naming, read_text

BASELINE = "fitlaws-baseline.json"
MIN_JUDGED = 0.5


@frozen
class Settings:
    targets: tuple[str, ...] = ()
    laws: tuple[str, ...] = ()
    folder: Path = Path()
    """Where pyproject.toml is, from which the files of `laws` are found."""
    seed: int | None = None
    cases: int | None = None
    timeout: float | None = None
    min_judged: float = MIN_JUDGED
    ordinary: bool = False
    """Whether a search is limited to ordinary amounts."""
    coverage: bool = False
    """Whether to measure which of the system's lines run."""
    baseline: Path = Path(BASELINE)
    baseline_is_named: bool = False
    """A baseline that was asked for by name must exist."""
    updating: bool = False
    """The baseline is about to be written, so it need not exist, nor its recorded cases."""

    kube: Mapping[str, object] = field(factory=dict)
    """As it was written. Only a `kube:` target reads it."""

    def overridden(self, **options: Any) -> Settings:
        """These settings, less those that an option replaces."""
        given = {key: value for key, value in options.items() if value is not None}
        return evolve(self, **given, baseline_is_named=self.baseline_is_named or "baseline" in given)


def load_settings(start: Path | None = None) -> Settings:
    here = start or Path.cwd()
    path = next((it for folder in (here, *here.parents) if (it := folder / "pyproject.toml").is_file()), None)
    if path is None:
        return Settings(baseline=here / BASELINE)
    try:
        document = tomllib.loads(read_text(path).replace("\r\n", "\n").replace("\r", "\n"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}") from None
    with naming(path):
        tools = shape.mapping(document.get("tool", {}), "tool")
        if "fitlaws" not in tools:
            _refuse_lookalikes([*document, *(f"tool.{name}" for name in tools)], document.get("tools"))
        return _read(tools.get("fitlaws", {}), path.parent)


def _refuse_lookalikes(tables: list[str], tools: object) -> None:
    """Settings under a misspelt heading would be ignored without a word."""
    if isinstance(tools, dict):
        tables += [f"tools.{name}" for name in tools]
    for table in tables:
        if difflib.get_close_matches(table.rpartition(".")[2].lower(), ["fitlaws"], cutoff=0.85):
            raise Invalid(f"[{table}]", "is not read; did you mean [tool.fitlaws]?")


def _read(table: object, folder: Path) -> Settings:
    place = "tool.fitlaws"
    names = ["targets", "laws", "seed", "cases", "timeout", "min_judged", "ordinary", "baseline", "kube"]
    data = shape.record(table, place, optional=names)
    targets, timeout = data.get("targets", []), data.get("timeout")
    if timeout is not None and (type(timeout) not in (int, float) or not 0 < timeout < 1e9):
        raise shape.wrong(f"{place}.timeout", "a number of seconds above 0", timeout)
    least = data.get("min_judged", MIN_JUDGED)
    if type(least) not in (int, float) or not 0 <= least <= 1:
        raise shape.wrong(f"{place}.min_judged", "a share from 0 to 1, such as 0.5", least)
    return Settings(
        min_judged=least,
        ordinary=shape.flag(data.get("ordinary", False), f"{place}.ordinary"),
        laws=tuple(shape.texts(data.get("laws", []), f"{place}.laws")),
        folder=folder,
        targets=tuple(shape.texts([targets] if isinstance(targets, str) else targets, f"{place}.targets")),
        seed=shape.whole(data["seed"], f"{place}.seed") if "seed" in data else None,
        cases=shape.whole(data["cases"], f"{place}.cases", least=1) if "cases" in data else None,
        timeout=timeout,
        baseline=folder / shape.text(data.get("baseline", BASELINE), f"{place}.baseline"),
        baseline_is_named="baseline" in data,
        kube=shape.mapping(data.get("kube", {}), f"{place}.kube"),
    )

"""A corpus: specs as one release stored them, kept in a file for later releases to load."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from fitlaws.adapters.base import Adapter
from fitlaws.core import shape
from fitlaws.core.source import RandomSource
from fitlaws.core.wire import Case, encode, show
from fitlaws.domains.specs.upgrade.operation import UPGRADE
from fitlaws.errors import InputError, Invalid, SetupError
from fitlaws.formats.files import naming, read_documents, write_text
from fitlaws.upgrade.adapter import release_name, require_storage, store

FORMAT = 1
SIZE = 200
_ROUNDS = 10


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
    lines = ",\n".join(f"  {show(entry)}" for entry in entries)
    write_text(path, f'{{"format": {FORMAT}, "by": {show(release)}, "entries": [\n{lines}\n]}}\n')
    return path, len(entries)


def _entries(adapter: Adapter, size: int, seed: int) -> list[dict[str, Any]]:
    source = RandomSource(f"{seed}/corpus")
    entries: dict[str, dict[str, Any]] = {}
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


def load_corpus(path: Path) -> list[Case]:
    """The cases in a corpus file, or in all those of a folder."""
    files = sorted(path.glob("*.json")) if path.is_dir() else [path]
    cases = []
    for file in files:
        with naming(file):
            for document in read_documents(file):
                cases += _read(document)
    if not cases:
        raise InputError(f"{path}: holds no stored spec; `fitlaws corpus` records some")
    return cases


def _read(document: Any) -> list[Case]:
    version = shape.mapping(document, "").get("format")
    if type(version) is not int or version != FORMAT:
        raise shape.wrong("format", f"{FORMAT}, the corpus format that this release reads", version)
    shape.record(document, "", ["format", "by", "entries"])
    by = shape.text(document["by"], "by")
    cases = []
    for index, entry in enumerate(shape.array(document["entries"], "entries")):
        place = f"entries[{index}]"
        shape.record(entry, place, ["spec", "stored", "meant"])
        record = {"by": by, "stored": entry["stored"], "meant": entry["meant"]}
        try:
            cases.append(UPGRADE.read({"op": "upgrade", "spec": entry["spec"], "record": record}))
        except Invalid as error:
            raise Invalid(place, str(error).removeprefix("record.")) from None
    return cases

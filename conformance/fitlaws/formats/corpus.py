"""A corpus: specs as one release stored them, kept in a file for later releases to load."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from fitlaws.core import shape
from fitlaws.core.operation import Case
from fitlaws.core.registry import read_case
from fitlaws.core.wire import show
from fitlaws.errors import InputError, Invalid
from fitlaws.formats.files import naming, read_documents, write_text

FORMAT = 1


def save_corpus(path: Path, release: str, entries: Iterable[object]) -> None:
    lines = ",\n".join(f"  {show(entry)}" for entry in entries)
    write_text(path, f'{{"format": {FORMAT}, "by": {show(release)}, "entries": [\n{lines}\n]}}\n')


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


def _read(value: object) -> list[Case]:
    document = shape.mapping(value, "")
    version = document.get("format")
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
            cases.append(read_case({"op": "upgrade", "spec": entry["spec"], "record": record}))
        except Invalid as error:
            raise Invalid(place, str(error).removeprefix("record.")) from None
    return cases

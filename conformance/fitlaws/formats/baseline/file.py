"""Reads and writes the file that people review."""

from __future__ import annotations

import gzip
from collections.abc import Sequence
from pathlib import Path

import msgspec
from attrs import evolve

from fitlaws.core import shape
from fitlaws.core.registry import MUTANTS, known_law, read_case
from fitlaws.core.wire import pretty
from fitlaws.errors import Invalid
from fitlaws.formats.baseline.entry import Entry, Recording
from fitlaws.formats.baseline.recorded import Known, Unreadable, name_for, pack_recorded, read_recorded
from fitlaws.formats.baseline.signature import read_signature
from fitlaws.formats.files import naming, read_documents, write_bytes, write_text

FORMAT = 2


def load_baseline(path: Path, binding: bool = True, repairing: bool = False) -> list[Entry]:
    """With `repairing`, the entries are returned even if the recorded cases are lost."""
    entries = []
    with naming(path):
        for document in read_documents(path):
            version = shape.mapping(document, "").get("format")
            if type(version) is not int or version not in (1, FORMAT):
                raise shape.wrong("format", "1 or 2, the baseline formats that this release reads", version)
            shape.record(document, "", ["format"], ["entries", "recorded"])
            items = shape.items(document, "entries", "")
            own = [_read_entry(*item, binding) for item in items]
            try:
                entries += _joined(_with_recorded(own, path, _optional_text(document, "recorded", "")), items)
            except Unreadable:
                if not repairing:
                    raise
                entries += own
        shape.distinct((entry.id for entry in entries), "entries")
    return entries


def _with_recorded(entries: list[Entry], path: Path, name: str) -> list[Entry]:
    if not (name and entries):
        return entries
    if Path(name).name != name or "\0" in name:
        raise shape.wrong("recorded", "the name of a file in the baseline's folder", name)
    recorded = read_recorded(path.resolve().with_name(name))
    recordings = {(it.target, it.op): it for it in recorded.recordings}
    known = [recorded.entries.get(entry.key, Known()) for entry in entries]
    return [
        evolve(entry, forms=own.forms, scope=own.scope, recordings=recordings)
        for entry, own in zip(entries, known, strict=True)
    ]


def _joined(entries: list[Entry], items: list[tuple[object, str]]) -> list[Entry]:
    """An entry with `same_as` hands its forms to the one that it names, and goes."""
    shape.distinct((entry.id for entry in entries), "entries")
    links = [
        (entry, _optional_text(shape.mapping(value, place), "same_as", place), f"{place}.same_as")
        for entry, (value, place) in zip(entries, items, strict=True)
    ]
    kept = {entry.id: entry for entry, name, _ in links if not name}
    for entry, name, place in links:
        if name:
            main = kept[shape.one_of(name, place, kept)]
            if main.target not in (None, entry.target):
                raise Invalid(place, f"{name!r} is about another target")
            if not (entry.forms and main.forms):
                raise Invalid(
                    place, "needs recorded cases of both entries: run --update-baseline without it first"
                )
            kept[name] = evolve(main, forms=main.forms + entry.forms, joined=True)
    # The recorded cases must not take an entry that was folded in for a fault that has been fixed.
    folded = {entry.key for entry, name, _ in links if name} - {entry.key for entry in kept.values()}
    recordings = {
        key: msgspec.structs.replace(it, entries=tuple(own for own in it.entries if own not in folded))
        for key, it in (entries[0].recordings.items() if entries else ())
    }
    return [evolve(entry, recordings=recordings) for entry in kept.values()]


def _read_entry(value: object, place: str, binding: bool) -> Entry:
    data = shape.record(
        value, place, ["id", "law", "case"], ["target", "note", "link", "behaves_as", "covers", "same_as"]
    )
    try:
        case = read_case(data["case"])
    except Invalid as error:
        raise Invalid(f"{place}.case", str(error)) from None
    words = {key: _optional_text(data, key, place) for key in ("id", "target", "note", "link")}
    if not words["id"]:
        raise Invalid(f"{place}.id", "is empty")
    return Entry(
        id=words["id"],
        law=known_law(data["law"], f"{place}.law"),
        case=case,
        target=words["target"] or None,
        note=words["note"],
        link=words["link"],
        behaves_as=tuple(shape.one_of(*item, MUTANTS) for item in shape.items(data, "behaves_as", place)),
        covers=tuple(read_signature(*item) for item in shape.items(data, "covers", place)),
        binding=binding,
    )


def _optional_text(data: dict[str, object], key: str, place: str) -> str:
    return "" if data.get(key) is None else shape.text(data[key], shape.inside(place, key))


def _entry_data(entry: Entry) -> dict[str, object]:
    fields = {
        "id": entry.id,
        "target": entry.target,
        "note": entry.note,
        "link": entry.link,
        "law": entry.law,
        "behaves_as": list(entry.behaves_as),
        "covers": [signature.data() for signature in entry.covers],
        "case": entry.case.data,
    }
    return {key: value for key, value in fields.items() if value}


def save_baseline(path: Path, entries: Sequence[Entry], recordings: Sequence[Recording] = ()) -> None:
    """The recorded cases are written first, so that the baseline never names a file that is not there."""
    beside = path.resolve().with_name(name_for(path))
    document: dict[str, object] = {"format": FORMAT}
    if entries:
        write_bytes(beside, gzip.compress(pack_recorded(entries, recordings), mtime=0))
        document["recorded"] = beside.name
    write_text(path, pretty(document | {"entries": [_entry_data(entry) for entry in entries]}))
    if not entries:
        beside.unlink(missing_ok=True)

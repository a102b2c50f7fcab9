"""The file of known findings. docs/baselines.md describes its format."""

from __future__ import annotations

from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from attrs import frozen

from fitlaws import shape
from fitlaws.engine.finding import Finding, Signature
from fitlaws.errors import Invalid
from fitlaws.files import naming, read_documents, write_text
from fitlaws.mutants import MUTANTS
from fitlaws.operations import LAWS, read_case
from fitlaws.operations.cluster.read import items
from fitlaws.operations.traits import TRAITS
from fitlaws.wire import Case, digest, pretty

FORMAT = 1


@frozen(eq=False)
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

    @classmethod
    def of(cls, finding: Finding, target: str) -> Entry:
        verdict, diagnosis = finding.verdict, finding.diagnosis
        mutants = diagnosis.mutants if diagnosis else ()
        name = f"{'+'.join(mutants) or verdict.law}-{digest([target, verdict.case])[:4]}"
        note = verdict.violation.detail
        return cls(name, verdict.law, verdict.case, target, note, "", mutants, tuple(finding.signatures))


def load_baseline(path: Path, binding: bool = True) -> list[Entry]:
    entries = []
    with naming(path):
        for document in read_documents(path):
            version = shape.mapping(document, "").get("format")
            if version != FORMAT or version is True:
                raise shape.wrong("format", f"{FORMAT}, the baseline format that this release reads", version)
            shape.record(document, "", ["format"], ["entries"])
            entries += [_read_entry(*item, binding) for item in items(document, "entries", "")]
        shape.distinct((entry.id for entry in entries), "entries")
    return entries


def _read_entry(value: Any, place: str, binding: bool) -> Entry:
    data = shape.record(
        value, place, ["id", "law", "case"], ["target", "note", "link", "behaves_as", "covers"]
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
        law=shape.one_of(data["law"], f"{place}.law", LAWS),
        case=case,
        target=words["target"] or None,
        note=words["note"],
        link=words["link"],
        behaves_as=tuple(shape.one_of(*item, MUTANTS) for item in items(data, "behaves_as", place)),
        covers=tuple(_read_signature(*item) for item in items(data, "covers", place)),
        binding=binding,
    )


def _optional_text(data: dict[str, Any], key: str, place: str) -> str:
    return "" if data.get(key) is None else shape.text(data[key], f"{place}.{key}")


def _read_signature(value: Any, place: str) -> Signature:
    data = shape.record(value, place, ["law"], ["symptom", "needs", "also_with"])
    law = shape.text(data["law"], f"{place}.law")
    operations = {name.partition(".")[0] for name in LAWS if fnmatchcase(name, law)}
    if not operations:
        raise Invalid(f"{place}.law", f"no law matches {law!r}; {shape.suggestion(law, LAWS)}")
    traits = {trait for operation in operations for trait in TRAITS[operation]}
    needs = frozenset(shape.one_of(*item, traits) for item in items(data, "needs", place))
    also_with = frozenset(shape.one_of(*item, {"*", *traits}) for item in items(data, "also_with", place))
    symptom = _optional_text(data, "symptom", place) or None
    if "*" in also_with and not needs and not symptom:
        raise Invalid(place, "would cover a whole law; give the symptom or the traits that the fault needs")
    return Signature(law, symptom, needs, also_with)


def signature_data(signature: Signature) -> dict[str, Any]:
    data = {
        "law": signature.law,
        "symptom": signature.symptom,
        "needs": sorted(signature.needs),
        "also_with": sorted(signature.also_with),
    }
    return {key: value for key, value in data.items() if value}


def save_baseline(path: Path, entries: Iterable[Entry]) -> None:
    def data(entry: Entry) -> dict[str, Any]:
        fields = {
            "id": entry.id,
            "target": entry.target,
            "note": entry.note,
            "link": entry.link,
            "law": entry.law,
            "behaves_as": list(entry.behaves_as),
            "covers": [signature_data(signature) for signature in entry.covers],
            "case": entry.case,
        }
        return {key: value for key, value in fields.items() if value}

    write_text(path, pretty({"format": FORMAT, "entries": [data(entry) for entry in entries]}))

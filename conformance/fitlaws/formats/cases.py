"""Case files, and the folder of saved failures."""

from __future__ import annotations

from pathlib import Path

from fitlaws.core.operation import Case
from fitlaws.core.registry import read_case
from fitlaws.core.wire import Data, digest, pretty
from fitlaws.errors import InputError
from fitlaws.formats.files import in_bulk, name_of, naming, read_documents, write_text

STATE = Path(".fitlaws")


@in_bulk()
def load_cases(path: Path) -> list[Case]:
    return read_cases(read_documents(path), path)


def read_cases(documents: list[object], path: Path) -> list[Case]:
    if not documents:
        raise InputError(f"{name_of(path)}: holds no case")
    cases = []
    for number, document in enumerate(documents, 1):
        with naming(path if len(documents) == 1 else f"{name_of(path)}, case {number}"):
            cases.append(read_case(document))
    return cases


class SavedCases:
    """The smallest case of each finding so far. A check runs them before it generates any."""

    def __init__(self, state: Path = STATE) -> None:
        self.folder = state / "cases"

    def load(self) -> tuple[list[Case], list[str]]:
        """The cases, and a note on each file that could not be read."""
        cases, notes = [], []
        for path in sorted(self.folder.glob("*.json")):
            try:
                cases += load_cases(path)
            except InputError as error:
                notes.append(f"A saved case was skipped: {error}")
        return cases, notes

    def save(self, case: Data) -> Path:
        path = self.folder / f"{digest(case)}.json"
        write_text(path, pretty(case))
        return path

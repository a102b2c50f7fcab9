"""A system's source, read as text. Indentation and a few signs tell enough in the languages of schedulers."""

from __future__ import annotations

import re
from collections.abc import Mapping
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import Path

_QUOTED = "|".join(rf"{it}(?:\\.|[^{it}\\\n])*{it}" for it in "\"'")
_NOT_PYTHON = re.compile(r'""".*?"""' + rf"|'''.*?'''|{_QUOTED}|#[^\n]*", re.S)
_NOT_GO = re.compile(rf"/\*.*?\*/|`[^`]*`|{_QUOTED}|//[^\n]*", re.S)
_MERE_FORM = re.compile(
    r"(?:[\s(){}\[\],;:]|else|try|finally|default)*|\s*(?:async def|def|func|class)\b.*[:{(]\s*"
)
_NO_CODE = re.compile(r"\s*(?:''|(?!else|try|finally|except|default)\w+:)?\s*")
"""Nothing, a docstring, or a label, which gofmt puts to the left of its function's body."""
_CHOOSES = re.compile(r"[\s}]*(?:if|elif|else if|while|for|case)\b")
_OTHERWISE = re.compile(r"[\s}]*(?:else|elif)\b")
_NUMERAL = re.compile(
    r"(?<![\w.])(?:([12]|10) ?(<<|\*\*) ?(\d\d?)|(0x[\da-fA-F_]{1,20}|[1-9][\d_]{0,24}))(?![\w.])"
)
_HEAD = re.compile(r"\s*(?:async def|def|func)\b")
_NAME = re.compile(r"\s*(?:async def|def|func(?: \([^)]*\))?) (\w+)")
_COMPUTES = re.compile(r"\s*return (?!(?:[Tt]rue|[Ff]alse|nil|None)$)")
_GOES_ON = re.compile(r"(?:[(\[]|&&|\|\|| [-+*/%<>]|[<>!=]=)$")
_WENT_ON = re.compile(r"\s*(?:and|or|[-+*/%<>]|[<>!=]=) ")
_USUAL = 6
"""Amounts up to this are generated all the time."""


class SourceFile:
    """One that cannot be read has no lines. Lines count from 1."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def _text(self) -> str:
        try:
            return self.path.read_text(encoding="utf-8-sig", errors="replace") if self.path.is_file() else ""
        except (OSError, ValueError):
            return ""

    @cached_property
    def lines(self) -> dict[int, str]:
        return dict(enumerate(self._text.split("\n"), 1)) if self._text else {}

    @cached_property
    def code(self) -> dict[int, str]:
        """The lines that have more than a comment, without their comments and the text of their strings."""

        def blank(match: re.Match[str]) -> str:
            return "''" * (match[0][0] in "\"'`") + "\n" * match[0].count("\n")

        text = (_NOT_PYTHON if self.path.suffix == ".py" else _NOT_GO).sub(blank, self._text)
        lines = enumerate(text.split("\n"), 1)
        return {number: it.rstrip() for number, it in lines if not _NO_CODE.fullmatch(it)}

    def acts(self, line: int) -> bool:
        """Could a fault lie in this line? Not in a brace, a comment or a function's head."""
        return not self.lines or (line in self.code and not _MERE_FORM.fullmatch(self.code[line]))

    @cached_property
    def guards(self) -> dict[int, int]:
        """For a line in the body of a branch or a loop, the line that decides whether it runs."""
        guards: dict[int, int] = {}
        around: list[tuple[int, int | None]] = []
        for number, text in self.code.items():
            if not text.strip(" \t)]:{"):  # It ends a head that has several lines.
                continue
            depth, closed = len(text) - len(text.lstrip()), None
            while around and around[-1][0] >= depth:
                closed = around.pop()[1]
            decider = closed if _OTHERWISE.match(text) else around[-1][1] if around else None
            if decider:
                guards[number] = decider
            own = number if _CHOOSES.match(text) else None if text.split()[0] in ("def", "func") else decider
            around.append((depth, own))
        return guards

    @cached_property
    def bodies(self) -> dict[int, int]:
        """For each `if`, the first line that it guards."""
        guarded = reversed(self.guards.items())
        return {guard: line for line, guard in guarded if "if " in self.code[guard] and self.acts(line)}

    @cached_property
    def functions(self) -> dict[int, list[int]]:
        """For a line in a function, all the lines of the innermost one."""
        functions: dict[int, list[int]] = {}
        around: list[tuple[int, list[int]]] = []
        for number, text in self.code.items():
            depth = len(text) - len(text.lstrip())
            while around and around[-1][0] >= depth and text[depth] not in ")]":
                around.pop()
            if _HEAD.match(text):
                around.append((depth, []))
            if around:
                functions[number] = around[-1][1]
                functions[number].append(number)
        return functions

    @cached_property
    def results(self) -> dict[int, str]:
        """The lines of each `return` that computes its value, with the name of their function."""
        results: dict[int, str] = {}
        opened = None
        for number, text in self.code.items():
            depth = len(text) - len(text.lstrip())
            if opened is None or depth <= opened:
                opened = depth if _COMPUTES.match(text) else None
            function = self.functions.get(number)
            if opened is not None and function and (name := _NAME.match(self.code[function[0]])):
                results[number] = name[1]
        return results

    @cached_property
    def unwrapped(self) -> dict[int, str]:
        """For each line, the whole expression that it is a part of, as if it had been written on one."""
        groups: list[list[int]] = []
        for number, text in self.code.items():
            if not (groups and (_GOES_ON.search(self.code[groups[-1][-1]]) or _WENT_ON.match(text))):
                groups.append([])
            groups[-1].append(number)
        texts = (" ".join(self.code[it].strip() for it in group) for group in groups)
        return {number: text for group, text in zip(groups, texts, strict=True) for number in group}

    def asks(self, line: int) -> list[str]:
        """The names of the functions that a condition calls."""
        text = self.code.get(line, "")
        return re.findall(r"(\w+)\(", text) if _CHOOSES.match(text) else []

    @cached_property
    def constants(self) -> set[int]:
        return constants_in("\n".join(self.code.values()))

    def changed_since(self, old: SourceFile) -> set[int]:
        """Its lines of code that the other lacks, and those beside which the other has more."""
        numbers, changed = list(self.code), set()
        ours, theirs = ([it.lines[number].strip() for number in it.code] for it in (self, old))
        if ours != theirs:
            for kind, _, _, start, end in SequenceMatcher(None, theirs, ours).get_opcodes():
                if kind != "equal":
                    changed.update(numbers[start:end] or numbers[max(0, start - 1) : start + 1])
        return changed


def constants_in(code: str) -> set[int]:
    found = set()
    for base, sign, power, plain in _NUMERAL.findall(code):
        if plain:
            found.add(int(plain.replace("_", "").removeprefix("0x") or "0", 16 if "x" in plain else 10))
        else:
            found.add(int(base) << int(power) if sign == "<<" else int(base) ** int(power))
    return {it for it in found if _USUAL < it < 2**64}


class Sources(dict[str, SourceFile]):
    """Each file, by the name that the adapter gives it: a path, or a Go package's import path and a name."""

    def __init__(self, modules: Mapping[str, Path]) -> None:
        self._modules = modules

    def __missing__(self, name: str) -> SourceFile:
        module = max((it for it in self._modules if name.startswith(f"{it}/")), key=len, default=None)
        path = self._modules[module] / name[len(module) + 1 :] if module else Path(name)
        here = Path.cwd()
        self[name] = SourceFile(path.relative_to(here) if path.is_relative_to(here) else path)
        return self[name]

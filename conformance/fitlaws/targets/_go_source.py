"""The source of a Go system: a version of its module, or a local checkout."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Mapping
from pathlib import Path

from attrs import frozen

from fitlaws.errors import SetupError
from fitlaws.targets._go_tool import Go, GoFailed

_RELEASE = re.compile(r"v\d+\.\d+\.\d+([-+][\w.+-]+)?", re.ASCII)
_COMMIT = re.compile(r"[0-9a-f]{7,40}")
_QUERY = re.compile(r"\w[\w.+-]*", re.ASCII)


@frozen
class Upstream:
    """The system as fetched, for a target's hooks to look at."""

    version: str | None
    """The module's exact version, or None for a local checkout."""
    folder: Path
    """Its source, to be read only."""
    requires: Mapping[str, str]
    """From its go.mod: module → version."""
    replaces: Mapping[str, str]
    """From its go.mod: `module` or `module@version` → `module@version` or an absolute folder."""
    nested: tuple[str, ...]
    """Modules that its go.mod replaces with folders that a download leaves out. They may need pins."""


def is_fixed(version: str) -> bool:
    """Does this always mean the same source, unlike a branch or `latest`?"""
    return bool(_RELEASE.fullmatch(version) or _COMMIT.fullmatch(version))


def interpret(target: str, text: str) -> str | Path:
    """What follows the `@`, as a version that is safe on a command line or as a checkout's folder."""
    if _RELEASE.fullmatch(f"v{text}"):
        return f"v{text}"
    if is_fixed(text):
        return text
    folder = os.path.expanduser(text)
    if "/" in text or text.startswith((".", "~")) or os.path.isfile(os.path.join(folder, "go.mod")):
        if not os.path.isdir(folder):
            raise SetupError(f"{target}@{text}: there is no such folder.")
        if not os.path.isfile(os.path.join(folder, "go.mod")):
            raise SetupError(f"{target}@{text}: that folder has no go.mod. Name the root of the checkout.")
        return Path(folder).resolve()
    if not _QUERY.fullmatch(text):
        raise SetupError(
            f"{target}@{text}: {text!r} is not a version. Give a tag, a commit, or a path to a checkout."
        )
    return text


def download(go: Go, scratch: Path, target: str, module: str, version: str) -> Upstream:
    # With a go.mod of its own here, go does not look for one in the folders above.
    (scratch / "go.mod").write_text("module scratch\n")
    try:
        found = go.ask(scratch, "mod", "download", "-json", f"{module}@{version}")
        return _read(go, scratch, found["Version"], Path(found["Dir"]), Path(found["GoMod"]))[1]
    except GoFailed as failure:
        raise SetupError(
            f"Could not fetch {module}@{version}:\n{failure}\n"
            f"If that version exists, check it out and name the folder: {target}@PATH"
        ) from None


def checkout(go: Go, scratch: Path, module: str, folder: Path) -> Upstream:
    try:
        declared, upstream = _read(go, scratch, None, folder, folder / "go.mod")
    except GoFailed as failure:
        raise SetupError(f"Could not read {folder / 'go.mod'}:\n{failure}") from None
    if declared != module:
        raise SetupError(f"{folder} holds the module {declared or '(unnamed)'}, not {module}.")
    return upstream


def fingerprint(upstream: Upstream) -> str:
    """Changes whenever a file does, in a checkout or in a folder that its go.mod points to."""
    others = {Path(new) for new in upstream.replaces.values() if os.path.isabs(new)}
    roots = [upstream.folder, *sorted(path for path in others if not path.is_relative_to(upstream.folder))]
    digest = hashlib.sha256()
    for root in roots:
        for parent, folders, files in os.walk(root):
            # Go builds nothing from hidden folders, nor from a dependency's vendor folder.
            folders[:] = sorted(name for name in folders if not name.startswith(".") and name != "vendor")
            for name in sorted(files):
                path = os.path.join(parent, name)
                try:
                    status = os.stat(path)
                except OSError:
                    continue  # a dangling link
                digest.update(ascii((path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)).encode())
    return digest.hexdigest()


def _read(go: Go, scratch: Path, version: str | None, folder: Path, file: Path) -> tuple[str, Upstream]:
    """The module that a go.mod declares, and what it depends on."""
    # The go command locks a go.mod that it reads; a copy keeps it out of the user's checkout altogether.
    copy = scratch / "upstream.mod"
    copy.write_bytes(file.read_bytes().removeprefix(b"\xef\xbb\xbf"))
    parsed = go.ask(scratch, "mod", "edit", "-json", str(copy))
    requires = {entry["Path"]: entry["Version"] for entry in parsed.get("Require") or []}
    replaces = {}
    nested = []
    for entry in parsed.get("Replace") or []:
        old, new = entry["Old"], entry["New"]
        key = f"{old['Path']}@{old['Version']}" if "Version" in old else old["Path"]
        if "Version" in new:
            replaces[key] = f"{new['Path']}@{new['Version']}"
        elif version is None:
            replaces[key] = str((folder / new["Path"]).resolve())
        else:
            nested.append(old["Path"])
    declared = (parsed.get("Module") or {}).get("Path", "")
    return declared, Upstream(version, folder, requires, replaces, tuple(nested))

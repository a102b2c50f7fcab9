"""The recipe for a target in Go: its shim, built on demand against any version of the system.

The default version is built from the shim's committed go.mod and go.sum. Any other gets a fresh go.mod
that requires only the system, so that its dependencies are the ones that it was released with.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
import shutil
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from attrs import evolve, field, frozen
from filelock import FileLock, Timeout

from fitlaws.adapters.recipe import Launch
from fitlaws.errors import SetupError
from fitlaws.targets import _go_source as source
from fitlaws.targets._go_source import Upstream
from fitlaws.targets._go_tool import Go, GoFailed, cover_flags
from fitlaws.targets._recipe import cache_folder

__all__ = ["GoTarget", "GoVariant", "Upstream"]

KIT = Path(__file__).parent.parent / "shimkit" / "go"
KIT_MODULE = "fitlaws/shimkit"
CACHE_FORMAT = 1


@frozen
class GoTarget:
    summary: str
    folder: Path
    """The target's package. Its `shim/` is a Go main package with go.mod and go.sum."""
    module: str
    default_version: str
    aliases: Mapping[str, str] = field(factory=dict)
    """Short names, such as commits, for full versions."""
    pins: Callable[[Upstream], Mapping[str, str]] = lambda upstream: {}
    """Replacements beyond those in the system's own go.mod: module → `version` or `module@version`."""
    tags: Callable[[Upstream], Sequence[str]] = lambda upstream: ()
    """Build tags, for a shim that has to follow changes in the system's API."""
    env: Mapping[str, str] = field(factory=dict)
    """Additions to the build's environment. CGO_ENABLED is 0 unless set here."""
    packages: Sequence[str] = ("...",)
    """The patterns, inside the module, of the packages that coverage counts."""
    _covering: bool = False

    @property
    def _name(self) -> str:
        return self.folder.name

    def prepare(self, version: str | None, say: Callable[[str], None]) -> Launch:
        text = self.default_version if version is None else version
        wanted = source.interpret(self._name, self.aliases.get(text, text))
        go = Go.find(self._name, self.env)
        cache = cache_folder() / f"go-{CACHE_FORMAT}"
        try:
            cache.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(prefix="scratch-", dir=cache) as scratch:
                launch = Launch((str(self._program(go, cache, Path(scratch), wanted, say)),))
                if self._covering and not isinstance(wanted, Path):
                    wanted = source.download(go, Path(scratch), self._name, self.module, wanted).folder
                return evolve(launch, modules={self.module: Path(wanted)}) if self._covering else launch
        except GoFailed as failure:
            raise SetupError(f"Could not build the adapter for {self._name}@{text}:\n{failure}") from None
        except OSError as error:
            raise SetupError(
                f"Could not build the adapter for {self._name}@{text}: {error}. "
                f"The cache is {cache}; set FITLAWS_CACHE to use another folder."
            ) from None

    def prepare_covered(self, version: str | None, say: Callable[[str], None]) -> Launch:
        return evolve(self, covering=True).prepare(version, say)

    def repin(self) -> None:
        """For maintainers: rewrite the shim's go.mod and go.sum for the default version."""
        go = Go.find(self._name, self.env)
        shim = self.folder / "shim"
        with TemporaryDirectory() as name:
            scratch = Path(name)
            upstream = source.download(go, scratch, self._name, self.module, self.default_version)
            work = self._lay_out(go, scratch, upstream, pinned=False)
            (work / "go.sum").write_text("")
            go.run(work, "list", "-mod=mod", "-deps", *self._flags(upstream), ".")
            go.run(work, "mod", "edit", f"-replace={KIT_MODULE}={os.path.relpath(KIT, shim)}")
            for file in ("go.mod", "go.sum"):
                shutil.copyfile(work / file, shim / file)

    def _program(
        self, go: Go, cache: Path, scratch: Path, wanted: str | Path, say: Callable[[str], None]
    ) -> Path:
        """The built shim. Each version or checkout has one slot in the cache."""
        upstream = None
        state = ""
        if isinstance(wanted, Path):
            upstream = source.checkout(go, scratch, self.module, wanted)
            state = source.fingerprint(upstream)
        elif not source.is_fixed(wanted):
            upstream = source.download(go, scratch, self._name, self.module, wanted)
            wanted = str(upstream.version)

        slot = cache / f"{self._name}-{self._key(go, scratch, wanted)}"
        program = slot / f"{self._name}-shim"
        stamp = slot / "state"

        def is_current() -> bool:
            return program.exists() and stamp.exists() and stamp.read_text() == state

        if is_current():
            return program
        slot.mkdir(exist_ok=True)
        lock = FileLock(slot / "lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            say(f"Waiting for another build of {self._name}@{wanted}")
            lock.acquire()
        try:
            if not is_current():
                say(f"Building the adapter for {self._name}@{wanted} (a first build can take minutes)")
                upstream = upstream or source.download(go, scratch, self._name, self.module, str(wanted))
                os.replace(self._build(go, scratch, upstream), program)
                stamp.write_text(state)
        finally:
            lock.release()
        return program

    def _key(self, go: Go, scratch: Path, wanted: str | Path) -> str:
        """A digest of all that goes into a build, but for a checkout's files."""
        toolchain = go.run(scratch, "env", "GOVERSION", "GOHOSTOS", "GOHOSTARCH", "GOFLAGS", "GOEXPERIMENT")
        settings = [toolchain, self.module, str(wanted), self.default_version, sorted(self.env.items())]
        digest = hashlib.sha256(ascii([*settings, self._covering]).encode())
        # The target's own Python files hold its hooks, and this file decides how they are used.
        files = [Path(__file__), *sorted(self.folder.glob("*.py"))]
        for file in [*files, *_sources(KIT), *_sources(self.folder / "shim")]:
            digest.update(os.fsencode(file.name) + hashlib.sha256(file.read_bytes()).digest())
        return digest.hexdigest()[:20]

    def _flags(self, upstream: Upstream) -> list[str]:
        # Without -trimpath, the scratch folder's name would keep builds from sharing Go's cache.
        flags = ["-trimpath", "-buildvcs=false", f"-tags={','.join(self.tags(upstream))}"]
        return flags + cover_flags([".", *(f"{self.module}/{it}" for it in self.packages)]) * self._covering

    def _build(self, go: Go, scratch: Path, upstream: Upstream) -> Path:
        pinned = upstream.version == self.default_version
        work = self._lay_out(go, scratch, upstream, pinned=pinned)
        program = scratch / "program"
        mode = "-mod=readonly" if pinned else "-mod=mod"
        go.run(work, "build", mode, *self._flags(upstream), "-ldflags=-s -w", "-o", str(program), ".")
        if upstream.version is not None:
            requires = go.ask(work, "mod", "edit", "-json").get("Require") or []
            used = {entry["Path"]: entry["Version"] for entry in requires}.get(self.module)
            if used != upstream.version:
                raise GoFailed(
                    f"  Go chose {self.module}@{used} instead of {upstream.version}, "
                    "which may lack a package that the adapter calls."
                )
        return program

    def _lay_out(self, go: Go, scratch: Path, upstream: Upstream, *, pinned: bool) -> Path:
        """Copy the shim and the kit into `scratch`, with a go.mod for this upstream."""
        work = scratch / "shim"
        _copy(self.folder / "shim", work)
        _copy(KIT, scratch / "kit")
        if pinned:
            go.run(work, "mod", "edit", f"-replace={KIT_MODULE}=../kit")
            return work

        committed = go.ask(work, "mod", "edit", "-json")
        replaces = {**upstream.replaces, KIT_MODULE: "../kit"}
        for module, pin in self.pins(upstream).items():
            replaces[module] = pin if "@" in pin else f"{module}@{pin}"
        if upstream.version is None:
            replaces[self.module] = str(upstream.folder)
        lines = [
            f"module {committed['Module']['Path']}",
            f"go {committed['Go']}",
            f"require {KIT_MODULE} v0.0.0",
            f"require {self.module} {upstream.version or _placeholder(self.module)}",
            "replace (",
            *(f"{_spell(old)} => {_spell(new)}" for old, new in replaces.items()),
            ")",
        ]
        (work / "go.mod").write_text("\n".join(lines) + "\n", encoding="utf-8")
        # The system's own checksums vouch for its dependencies.
        sums = [file.read_bytes() for file in (work / "go.sum", upstream.folder / "go.sum") if file.exists()]
        (work / "go.sum").write_bytes(b"\n".join(sums))
        return work


@frozen
class GoVariant:
    """A target's program in another role. It is given the role, and the dialect in this one's folder."""

    base: GoTarget
    role: str
    folder: Path
    summary: str

    @property
    def default_version(self) -> str:
        return self.base.default_version

    def prepare(self, version: str | None, say: Callable[[str], None]) -> Launch:
        launch = self.base.prepare(version, say)
        return evolve(launch, argv=(*launch.argv, self.role, str(self.folder / "shim" / "dialect.json")))

    def prepare_covered(self, version: str | None, say: Callable[[str], None]) -> Launch:
        return evolve(self, base=evolve(self.base, covering=True)).prepare(version, say)


def _sources(folder: Path) -> list[Path]:
    return sorted(file for file in folder.rglob("*") if file.is_file() and not file.match("*_test.go"))


def _copy(folder: Path, to: Path) -> None:
    """Copy contents only: an installed package may be read-only, and the copy must not be."""
    for file in _sources(folder):
        copy = to / file.relative_to(folder)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)


def _spell(side: str) -> str:
    """One side of a replace directive, in go.mod's syntax."""
    if os.path.isabs(side):
        return json.dumps(side, ensure_ascii=False)
    return side.replace("@", " ")


def _placeholder(module: str) -> str:
    """A version to require of a module that a folder replaces. It must have the path's major version."""
    major = re.search(r"[/.]v(\d+)$", module)
    return f"v{major[1] if major else 0}.0.0"

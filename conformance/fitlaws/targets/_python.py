"""The recipe for a system written in Python: a release, a local checkout, or the user's own environment."""

from __future__ import annotations

import os
import re
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

from attrs import Factory, evolve, field, frozen

from fitlaws.adapters.recipe import Launch
from fitlaws.errors import SetupError
from fitlaws.shimkit.runner import PACKAGE_VARIABLE
from fitlaws.targets._environments import Environment

RUNNER = Path(__file__).parent.parent / "shimkit" / "runner.py"
RELEASE = re.compile(r"v?([0-9]+(?:\.[0-9]+)*(?:\.?(?:a|b|rc|post|dev)[0-9]*)*(?:\+[A-Za-z0-9.]+)?)")
PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")

# Prints the version of a package that can be imported, or nothing if it was never installed as one.
PROBE = """
import sys
sys.path = [entry for entry in sys.path if entry]
from importlib import metadata, util
if util.find_spec(sys.argv[1].replace("-", "_")) is None:
    sys.exit(1)
try:
    print(metadata.version(sys.argv[1]))
except metadata.PackageNotFoundError:
    pass
"""


@frozen(kw_only=True)
class Setup:
    """What one version of a system needs."""

    python: str | None = None
    """An interpreter version such as "3.9", if the one that runs fitlaws will not do."""
    extras: tuple[str, ...] = ()
    requirements: tuple[str, ...] = ()
    """Further packages or pins, for a version without a committed `requirements-VERSION.txt`."""
    shim: str = "adapter.py"
    env: Mapping[str, str] = field(factory=dict)


@frozen(kw_only=True)
class PythonTarget:
    """A package on PyPI, driven by a file in `folder/shim` that defines `ADAPTER`.

    A release with a `shim/requirements-VERSION.txt` gets exactly the packages listed there. `setup` is
    called with the release's numbers, such as (1, 12, 1), or with None where they are unknown, as for a
    checkout.
    """

    summary: str
    package: str
    default_version: str
    folder: Path
    setup: Callable[[tuple[int, ...] | None], Setup] = lambda release: Setup()
    shim_folder: Path = Factory(lambda self: self.folder / "shim", takes_self=True)
    """Targets for several parts of one system can share their shims' files and their pins."""

    def prepare(self, version: str | None, say: Callable[[str], None]) -> Launch:
        if version is None:
            version = self.default_version
        if version == "current":
            return self._current(say)
        if release := RELEASE.fullmatch(version):
            return self._release(release[1], say)
        if os.sep in version or version.startswith((".", "~")) or os.path.isdir(version):
            return self._checkout(Path(os.path.expanduser(version)).resolve(), say)
        raise SetupError(
            f"{version!r} is not a version of {self.package}. After the @, give a release such as "
            f"{self.default_version}, the path of a checkout, or 'current' for your own environment."
        )

    def prepare_covered(self, version: str | None, say: Callable[[str], None]) -> Launch:
        launch = self.prepare(version, say)
        return evolve(launch, env={PACKAGE_VARIABLE: self.package.replace("-", "_"), **launch.env})

    def _release(self, version: str, say: Callable[[str], None]) -> Launch:
        setup = self.setup(_numbers(version))
        pins = self.shim_folder / f"requirements-{version}.txt"
        if pins.is_file():
            requirements = pins.read_text(encoding="utf-8")
        else:
            requirements = "\n".join([f"{self._with_extras(setup)}=={version}", *setup.requirements])
        environment = Environment(self.package, version, setup.python, requirements)
        return self._isolated(environment.interpreter(say), setup)

    def _checkout(self, path: Path, say: Callable[[str], None]) -> Launch:
        """An editable install, so that edits are seen at once. It is redone when the packaging changes."""
        if not path.is_dir():
            raise SetupError(f"There is no checkout of {self.package} at {path}: no such folder.")
        files = [path / name for name in PROJECT_FILES if (path / name).is_file()]
        if not files:
            raise SetupError(
                f"{path} has no pyproject.toml or setup.py. Give the folder of {self.package} that has one."
            )
        setup = self.setup(None)
        requirements = "\n".join([f"-e {self._with_extras(setup)} @ {path.as_uri()}", *setup.requirements])
        packaging = b"".join(file.read_bytes() for file in files)
        environment = Environment(self.package, str(path), setup.python, requirements, packaging)
        return self._isolated(environment.interpreter(say), setup)

    def _current(self, say: Callable[[str], None]) -> Launch:
        """fitlaws may be installed as a separate tool. Conda comes last, as its base is often left active."""
        interpreters = [*_activated("VIRTUAL_ENV"), Path(sys.executable), *_activated("CONDA_PREFIX")]
        for python in interpreters:
            probe = subprocess.run([python, "-c", PROBE, self.package], capture_output=True, text=True)
            if probe.returncode == 0:
                say(f"Using the {self.package} of {python}")
                return self._launch(python, self.setup(_numbers(probe.stdout)), {})
        tried = " or ".join(dict.fromkeys(map(str, interpreters)))
        raise SetupError(
            f"{self.package} is not installed for {tried}. Install it there, activate an environment "
            "that has it, or name a release or a checkout after the @."
        )

    def _with_extras(self, setup: Setup) -> str:
        return f"{self.package}[{','.join(setup.extras)}]" if setup.extras else self.package

    def _isolated(self, python: Path, setup: Setup) -> Launch:
        """The user's PYTHONPATH must not replace the version that was asked for."""
        return self._launch(python, setup, {"PYTHONPATH": "", "PYTHONHOME": ""})

    def _launch(self, python: Path, setup: Setup, env: Mapping[str, str]) -> Launch:
        argv = (str(python), str(RUNNER), str(self.shim_folder / setup.shim))
        # Even if the user has set another: a bundled baseline holds for this one.
        return Launch(argv, {"PYTHONHASHSEED": "0", **env, **setup.env})


def _activated(variable: str) -> list[Path]:
    prefix = os.environ.get(variable)
    return list(Path(prefix).glob("bin/python")) if prefix else []


def _numbers(version: str) -> tuple[int, ...] | None:
    digits = re.match(r"[0-9]+(\.[0-9]+)*", version)
    return tuple(map(int, digits[0].split("."))) if digits else None

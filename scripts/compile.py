"""The build hook that compiles the hot modules with mypyc. It is off unless HATCH_BUILD_HOOKS_ENABLE=1."""

import os
import shutil
import subprocess
import sys
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_DIRECT_CALLS = "-fno-plt -fno-semantic-interposition"
"""They go in CPPFLAGS, as CFLAGS would replace Python's own flags."""


class Compile(BuildHookInterface):
    """It works on a copy: an extension left in the checkout would hide later edits to its source."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = TemporaryDirectory()
        if version == "editable":
            self.app.display_warning("An editable install of fitlaws is not compiled.")
            return
        copy = Path(self._scratch.name)
        for package in map(Path, self.build_config.packages):
            shutil.copytree(self.root / package, copy / package.name)
        modules = [f"fitlaws/{name}.py" for name in self.config["modules"]]
        options = ["--ignore-missing-imports", "--follow-imports=silent"]
        command = [sys.executable, "-m", "mypyc", *options, *modules]
        flags = f"{os.environ.get('CPPFLAGS', '')} {_DIRECT_CALLS if sys.platform == 'linux' else ''}"
        if subprocess.run(command, cwd=copy, env=os.environ | {"CPPFLAGS": flags}).returncode:
            self.app.abort(
                "fitlaws could not be compiled. That needs a C compiler and Python's headers;"
                " without HATCH_BUILD_HOOKS_ENABLE it installs with neither."
            )
        shutil.rmtree(copy / "build")
        for extension in copy.rglob(f"*{EXTENSION_SUFFIXES[0]}"):
            build_data["force_include"][str(extension)] = str(extension.relative_to(copy))
        build_data.update(pure_python=False, infer_tag=True)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()

"""PythonTarget against a made-up system, installed by the real uv from an index in a temporary folder."""

import json
import os
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from fitlaws.errors import SetupError
from fitlaws.targets._python import PythonTarget, Setup
from fitlaws.targets._recipe import Recipe

SHIM = """
import os, toy
from importlib import metadata

class Adapter:
    operations = ["describe"]

    def describe(self):
        installed = {each.name: each.version for each in metadata.distributions()}
        return {"code": toy.CODE, "installed": installed, "mode": os.environ.get("TOY_MODE")}

ADAPTER = Adapter()
"""

PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
BACKEND = """
import shutil

def build_editable(folder, config_settings=None, metadata_directory=None):
    shutil.copy("toy-9.0-py3-none-any.whl", folder)
    return "toy-9.0-py3-none-any.whl"
"""


def write_wheel(folder, name, version, files, requires=()):
    metadata = [f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\nProvides-Extra: more"]
    metadata += [f"Requires-Dist: {requirement}" for requirement in requires]
    info = f"{name}-{version}.dist-info"
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}-{version}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.writestr(f"{info}/METADATA", "\n".join(metadata) + "\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", "")
        for file, text in files.items():
            wheel.writestr(file, text)
    return path


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """Makes the target, given its `setup` hook or none."""
    for name, requires in (("toy", ["helper", "bonus; extra == 'more'"]), ("helper", []), ("bonus", [])):
        folder = tmp_path / "index" / name
        wheels = [
            write_wheel(folder, name, v, {f"{name}.py": f"CODE = '{v}'"}, requires) for v in ("1.0", "2.0")
        ]
        (folder / "index.html").write_text("".join(f'<a href="{w.name}">{w.name}</a>' for w in wheels))
    (tmp_path / "shim").mkdir()
    (tmp_path / "shim" / "adapter.py").write_text(SHIM)
    (tmp_path / "shim" / "requirements-2.0.txt").write_text("toy==2.0\nhelper==1.0\n")
    monkeypatch.setenv("FITLAWS_CACHE", str(tmp_path / "my cache"))
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "uv"))
    monkeypatch.setenv("UV_DEFAULT_INDEX", (tmp_path / "index").as_uri())
    monkeypatch.setenv("UV_OFFLINE", "1")
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    monkeypatch.chdir(tmp_path)
    return lambda **hook: PythonTarget(
        summary="", package="toy", default_version="2.0", folder=tmp_path, **hook
    )


def describe(target, version=None, say=print):
    launch = target.prepare(version, say)
    request = '{"id":1,"op":"describe"}'
    answer = subprocess.check_output(launch.argv, input=request, text=True, env={**os.environ, **launch.env})
    return json.loads(answer)["result"]


def test_the_default_version_gets_its_committed_pins(toy):
    assert isinstance(toy(), Recipe)
    assert describe(toy())["installed"] == {"toy": "2.0", "helper": "1.0"}


def test_another_release_gets_what_its_setup_says(toy, tmp_path):
    (tmp_path / "shim" / "adapter.py").rename(tmp_path / "shim" / "old.py")
    old = Setup(extras=("more",), requirements=("bonus==1.0",), shim="old.py", env={"TOY_MODE": "old"})
    installed = {"toy": "1.0", "helper": "2.0", "bonus": "1.0"}
    assert describe(toy(setup={(1, 0): old}.get), "v1.0") == {
        "code": "1.0",
        "installed": installed,
        "mode": "old",
    }


def test_the_users_project_and_path_do_not_reach_a_release(toy, tmp_path, monkeypatch):
    (tmp_path / "toy.py").write_text("CODE = 'shadow'")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    (tmp_path / "pyproject.toml").write_text('[tool.uv]\noverride-dependencies = ["toy==1.0"]\n')
    assert describe(toy())["code"] == "2.0"


def test_runs_that_start_together_install_once(toy):
    said = []
    with ThreadPoolExecutor(3) as pool:
        codes = list(pool.map(lambda _: describe(toy(), say=said.append)["code"], range(3)))
    assert codes == ["2.0"] * 3
    assert sum(line.startswith("Installing") for line in said) == 1


def test_a_warm_start_runs_no_program(toy, monkeypatch):
    cold = toy().prepare(None, print)
    monkeypatch.delattr(subprocess, "Popen")
    assert toy().prepare("2.0", pytest.fail) == cold


@pytest.mark.parametrize("missing", ["complete", "bin/python"])
def test_an_unfinished_or_broken_environment_is_rebuilt(toy, missing):
    environment = Path(toy().prepare(None, print).argv[0]).parent.parent
    (environment / missing).unlink()
    next(environment.glob("lib/*/site-packages/toy.py")).unlink()
    assert describe(toy())["code"] == "2.0"


def test_changed_pins_take_effect(toy, tmp_path):
    toy().prepare(None, print)
    (tmp_path / "shim" / "requirements-2.0.txt").write_text("toy==2.0\nhelper==2.0\n")
    assert describe(toy())["installed"]["helper"] == "2.0"


@pytest.mark.parametrize("name", ["src", "-my [fork] #2 é"])
def test_edits_to_a_checkout_are_seen_without_reinstalling(toy, tmp_path, name):
    checkout = tmp_path / name
    write_wheel(checkout, "toy", "9.0", {"toy.pth": str(checkout)}, ["helper"])
    (checkout / "pyproject.toml").write_text(PYPROJECT)
    (checkout / "backend.py").write_text(BACKEND)
    (checkout / "toy.py").write_text("CODE = 'before'")
    assert describe(toy(), name)["code"] == "before"
    (checkout / "toy.py").write_text("CODE = 'after the edit'")
    assert describe(toy(), f"./{name}", say=pytest.fail)["code"] == "after the edit"


def test_current_is_the_environment_that_runs_fitlaws(toy, tmp_path, monkeypatch):
    (tmp_path / "toy.py").write_text("CODE = 'mine'")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert toy().prepare("current", print).argv[0] == sys.executable
    assert describe(toy(), "current")["code"] == "mine"


def test_current_is_the_activated_environment_if_there_is_one(toy, monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", str(Path(toy().prepare("1.0", print).argv[0]).parent.parent))
    described = describe(toy(setup={(1, 0): Setup(env={"TOY_MODE": "old"})}.get), "current")
    assert (described["code"], described["mode"]) == ("1.0", "old")


@pytest.mark.parametrize(
    ("version", "cause"),
    [
        ("3.0", "no release 3.0 of toy"),
        ("--help", "not a version of toy"),
        ("1.0\n--no-index", "not a version of toy"),
        ("main", "not a version of toy"),
        ("", "not a version of toy"),
        ("../nowhere", "no such folder"),
        ("./shim", "has no pyproject.toml"),
        ("current", "toy is not installed for"),
    ],
)
def test_a_bad_version_is_explained_and_leaves_no_environment(toy, tmp_path, version, cause):
    with pytest.raises(SetupError, match=cause):
        toy().prepare(version, print)
    assert not list(tmp_path.glob("my cache/python/*/"))


def test_a_failed_install_shows_the_installers_reason(toy):
    with pytest.raises(SetupError, match=r"(?s)Cannot install toy 1\.0.*helper==7"):
        toy(setup=lambda release: Setup(requirements=("helper==7",))).prepare("1.0", print)


def test_a_missing_interpreter_says_how_to_get_it(toy, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("PYENV_ROOT", str(tmp_path / "pyenv"))
    target = toy(setup=lambda release: Setup(python="3.99"))
    with pytest.raises(SetupError, match=r"needs Python 3\.99.*`uv python install 3\.99`"):
        target.prepare("1.0", print)

    python = tmp_path / "pyenv" / "versions" / "3.99.1" / "bin" / "python"
    python.parent.mkdir(parents=True)
    python.symlink_to(os.path.realpath(sys.executable))
    assert describe(target, "1.0")["code"] == "1.0"


def test_an_unusable_cache_is_explained(toy, tmp_path):
    (tmp_path / "my cache").write_text("a file")
    with pytest.raises(SetupError, match="Set FITLAWS_CACHE"):
        toy().prepare(None, print)

"""GoTarget, against a toy system that a module proxy in a folder serves."""

import json
import os
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import attrs
import pytest

from fitlaws.errors import SetupError
from fitlaws.targets._go import KIT, GoTarget

pytestmark = pytest.mark.system

SYSTEM = "example.com/system"
PART = "example.com/part"
COMMIT = "v0.0.0-20240101000000-0123456789ab"

SHIM = """package main

import (
	"fitlaws/shimkit"

	"example.com/system"
)

var suffix string

func main() {
	shimkit.Adapter{Name: system.Name + suffix, Version: shimkit.ModuleVersion("example.com/system")}.Main()
}
"""


def system(name, directives=f"require {PART} v1.0.0"):
    return {
        "go.mod": f"module {SYSTEM}\ngo 1.22\n{directives}\n",
        "system.go": f'package system\nimport "{PART}"\nconst Name = "{name} with " + part.Name\n',
    }


def part(name):
    return {"go.mod": f"module {PART}\ngo 1.22\n", "part.go": f'package part\nconst Name = "{name}"\n'}


NESTED = f"require {PART} v0.0.0\nreplace {PART} => ./part"
MODULES = {
    PART: {"v1.0.0": part("part 1"), "v1.1.0": part("part 2")},
    SYSTEM: {
        COMMIT: system("commit"),
        "v1.0.0": system("replacing", f"require {PART} v1.0.0\nreplace {PART} v1.0.0 => {PART} v1.1.0"),
        "v1.1.0": system("nested", NESTED),
        "v1.2.0": system("default"),
    },
}


def write(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


@pytest.fixture(scope="module")
def go_env(tmp_path_factory):
    root = tmp_path_factory.mktemp("go")
    for module, versions in MODULES.items():
        folder = write(root / "proxy" / module / "@v", {"list": "\n".join(versions)})
        for version, files in versions.items():
            info = json.dumps({"Version": version})
            write(folder, {f"{version}.info": info, f"{version}.mod": files["go.mod"]})
            with zipfile.ZipFile(folder / f"{version}.zip", "w") as archive:
                for name, text in files.items():
                    archive.writestr(f"{module}@{version}/{name}", text)
    write(root / "proxy" / SYSTEM / "@v", {"0123456789ab.info": json.dumps({"Version": COMMIT})})
    return {
        "GOPROXY": (root / "proxy").as_uri(),
        "GOSUMDB": "off",
        "GOMODCACHE": str(root / "modules"),
        "GOFLAGS": "-modcacherw",
    }


@pytest.fixture
def target(tmp_path, monkeypatch, go_env):
    monkeypatch.setenv("FITLAWS_CACHE", str(tmp_path / "the cache"))
    tagged = '//go:build old\npackage main\nfunc init() { suffix = ", tagged" }\n'
    write(tmp_path / "toy/shim", {"main.go": SHIM, "old.go": tagged, "go.mod": "module toy\ngo 1.22\n"})
    toy = GoTarget("A toy", tmp_path / "toy", SYSTEM, "v1.2.0", env=go_env)
    toy.repin()
    return toy


@pytest.fixture
def checkout(tmp_path):
    folder = write(tmp_path / "my chéckout@2", system("local", NESTED))
    write(folder / "part", part("local part"))
    return folder


def hello(target, version, said=None):
    launch = target.prepare(version, [].append if said is None else said.append)
    request = '{"id":1,"op":"hello","protocol":1}\n'
    done = subprocess.run(launch.argv, input=request, capture_output=True, text=True, check=True)
    result = json.loads(done.stdout)["result"]
    return result["name"], result["version"]


def test_the_default_is_built_once_and_again_when_the_shim_changes(target):
    said = []
    assert hello(target, None, said) == ("default with part 1", "v1.2.0")
    assert hello(target, "1.2.0", said) == hello(target, "latest", said) == ("default with part 1", "v1.2.0")
    assert len(said) == 1
    write(target.folder / "shim", {"main.go": SHIM.replace("suffix string", 'suffix = "!"')})
    assert hello(target, None)[0] == "default with part 1!"


def test_the_default_is_held_to_its_committed_checksums(target):
    sums = target.folder / "shim/go.sum"
    sums.write_text("".join(line for line in sums.read_text().splitlines(True) if PART not in line))
    with pytest.raises(SetupError, match=r"(?s)toy@v1\.2\.0.*missing go\.sum entry"):
        hello(target, None)


def test_repin_points_to_the_kit_by_a_relative_path(target):
    path = (target.folder / "shim/go.mod").read_text().split("fitlaws/shimkit => ")[1].strip()
    assert not os.path.isabs(path)
    assert (target.folder / "shim" / path).resolve() == KIT.resolve()


def test_commits_and_aliases_resolve(target):
    assert hello(target, "0123456789ab") == ("commit with part 1", COMMIT)
    assert hello(attrs.evolve(target, aliases={"first": COMMIT}), "first") == ("commit with part 1", COMMIT)


def test_the_systems_replacements_carry_over(target):
    assert hello(target, "v1.0.0") == ("replacing with part 2", "v1.0.0")


def test_hooks_pin_nested_modules_and_set_tags(target):
    with pytest.raises(SetupError, match=r"(?s)Could not build.*example\.com/part"):
        hello(target, "v1.1.0")
    hooked = attrs.evolve(
        target,
        pins=lambda upstream: dict.fromkeys(upstream.nested, "v1.1.0"),
        tags=lambda upstream: ["old"] if upstream.version == "v1.1.0" else [],
    )
    assert hello(hooked, "v1.1.0") == ("nested with part 2, tagged", "v1.1.0")


def test_a_checkout_is_rebuilt_when_it_changes_and_never_written_to(target, checkout, monkeypatch):
    def listing():
        return {path: path.stat().st_ctime_ns for path in [checkout, *checkout.rglob("*")]}

    before, said = listing(), []
    assert hello(target, str(checkout), said) == ("local with local part", "local checkout")
    assert listing() == before

    write(checkout / ".fitlaws", {"state": "not source"})
    monkeypatch.chdir(checkout)
    assert hello(target, ".", said)[0] == "local with local part"
    assert len(said) == 1

    write(checkout / "part", part("other part"))
    assert hello(target, ".")[0] == "local with other part"


def test_a_checkout_that_stops_compiling_never_gets_the_old_build(target, checkout):
    hello(target, str(checkout))
    write(checkout, {"broken.go": "package system\nvar x = missing\n"})
    for _ in range(2):
        with pytest.raises(SetupError, match=r"broken\.go:2.*undefined: missing"):
            hello(target, str(checkout))


def test_runs_at_once_share_one_build(target):
    said = []
    with ThreadPoolExecutor(4) as pool:
        answers = set(pool.map(lambda _: hello(target, None, said), range(4)))
    assert answers == {("default with part 1", "v1.2.0")}
    assert sum(line.startswith("Building") for line in said) == 1
    assert not list(Path(os.environ["FITLAWS_CACHE"]).glob("*/scratch-*"))


def test_a_version_that_cannot_be_fetched_names_the_cause_and_the_way_round(target):
    with pytest.raises(SetupError, match=r"(?s)system@v1\.9\.9.*no such file.*toy@PATH"):
        hello(target, "v1.9.9")


@pytest.mark.parametrize("version", ["-x", "--help", "-toolexec=x", "", "v1 v2", "v1.0.0\nreplace", ">v1"])
def test_what_is_not_a_version_never_reaches_go(target, version):
    with pytest.raises(SetupError, match="is not a version"):
        hello(target, version)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (None, "no such folder"),
        ({}, "has no go.mod"),
        (part("x"), "holds the module example.com/part, not example.com/system"),
        ({"go.mod": "nonsense"}, "(?s)Could not read.*unknown directive"),
    ],
)
def test_a_wrong_folder_is_explained(target, tmp_path, files, cause):
    if files is not None:
        write(tmp_path / "wrong", files)
    with pytest.raises(SetupError, match=cause):
        hello(target, str(tmp_path / "wrong"))


def test_a_missing_go_says_how_to_get_it(target, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SetupError, match=r"no `go` on PATH.*go\.dev/dl"):
        hello(target, None)


def test_an_unusable_cache_says_how_to_move_it(target, monkeypatch):
    monkeypatch.setenv("FITLAWS_CACHE", str(target.folder / "shim/main.go"))
    with pytest.raises(SetupError, match="set FITLAWS_CACHE"):
        hello(target, None)

import json
import os
import shlex
import subprocess
import sys

import pytest
from uv import find_uv_bin

pytestmark = pytest.mark.system


@pytest.mark.parametrize(
    "line",
    [
        "go -C {examples}/go run .",
        "cargo run -q --manifest-path {examples}/rust/Cargo.toml",
        "node {examples}/javascript/adapter.mjs",
    ],
    ids=["go", "rust", "javascript"],
)
def test_a_program(command, root, line):
    target = "cmd:" + line.format(examples=shlex.quote(str(root / "examples")))
    run = command("check", target, "--seed", 0, "--timeout", 600, "--json", "report.json")
    assert run.status == 0, run.out + run.err
    assert run.report["checked"] >= 2000


def test_an_installed_package_is_found_by_its_entry_point(root, tmp_path):
    site, package = tmp_path / "site", root / "examples/python-package"
    subprocess.run(
        [find_uv_bin(), "pip", "install", "-q", "-p", sys.executable, "--target", site, package], check=True
    )
    argv = [sys.executable, "-m", "fitlaws", "check", "pool", "--seed", "0", "--json", "report.json"]
    path = os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")]))
    run = subprocess.run(argv, cwd=tmp_path, env=os.environ | {"PYTHONPATH": path}, capture_output=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert (
        json.loads((tmp_path / "report.json").read_text())["targets"][0]["operations"]["history"]["checked"]
        == 3000
    )

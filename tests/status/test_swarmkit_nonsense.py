"""Whose fault an error is, in a real Go shim."""

import os
import shutil
import subprocess

import pytest
from attrs import evolve

from fitlaws.adapters.process import ProcessAdapter
from fitlaws.core.registry import read_case
from fitlaws.domains.cluster.cases import HasResource
from fitlaws.errors import AdapterError
from fitlaws.targets.swarmkit import TARGET

pytestmark = pytest.mark.target

HISTORY = {
    "op": "history",
    "events": [
        {"event": "node", "node": {"id": "n1", "resources": {"fpga": ["A"], "gpu": 1}}},
        {"event": "submit", "task": {"id": "t1", "reservation": {"fpga": 1, "gpu": 1}}},
    ],
}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FITLAWS_CACHE", str(tmp_path / "cache"))


def plant(file, old, new):
    text = file.read_text()
    assert text.count(old) == 1
    file.write_text(text.replace(old, new))


def test_nonsense_and_panics_of_the_system_are_crashes(tmp_path, root):
    command = ["go", "list", "-m", "-f", "{{.Dir}}", TARGET.module]
    subprocess.run(["go", "mod", "download", TARGET.module], cwd=root / "reproducers/swarmkit", check=True)
    source = subprocess.check_output(command, cwd=root / "reproducers/swarmkit", text=True).strip()
    fork = shutil.copytree(source, tmp_path / "fork", copy_function=shutil.copyfile)
    for folder, _, _ in os.walk(fork):
        os.chmod(folder, 0o755)  # Go's module cache is read-only.
    package = fork / "api/genericresource"
    plant(package / "resource_management.go", "if Kind(res) != tr.Kind {", "if Kind(res) == tr.Kind {")
    head = "func HasResource(res *api.GenericResource, resources []*api.GenericResource) bool {"
    plant(package / "validate.go", head, head + "\n_ = resources[99]")
    with ProcessAdapter(TARGET.prepare(str(fork), print).argv, 120) as adapter:
        nonsense, panic = adapter.ask([read_case(HISTORY), HasResource({"a": 1}, {})])
    assert (nonsense.type, panic.type) == ("crash", "crash")
    assert nonsense.message.startswith("nonsense: ")
    assert "(in genericresource.HasResource, validate.go:" in panic.message


def test_a_panic_of_the_shim_is_no_finding(tmp_path):
    folder = shutil.copytree(TARGET.folder, tmp_path / "swarmkit")
    plant(folder / "shim/history.go", "{Running: map[string]shimkit.Placement{}}", "{}")
    launch = evolve(TARGET, folder=folder).prepare(None, print)
    with ProcessAdapter(launch.argv, 120) as adapter, pytest.raises(AdapterError, match="own shim failed"):
        adapter.ask([read_case(HISTORY)])

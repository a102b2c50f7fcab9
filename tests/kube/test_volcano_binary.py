"""Volcano's own binary, set up as examples/kube/volcano says."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from fitlaws.formats.settings import load_settings

pytestmark = [pytest.mark.target, pytest.mark.heavy]

EXAMPLE = Path(__file__).parents[2] / "examples/kube/volcano"
GO_ENV = {"CGO_ENABLED": "0", "GOFLAGS": "-trimpath -buildvcs=false", "GOWORK": "off"}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = shutil.copytree(
        EXAMPLE, tmp_path_factory.mktemp("volcano") / "example", ignore=shutil.ignore_patterns("crds", "vc-*")
    )
    steps = [
        it.removeprefix("#")
        for it in (folder / "pyproject.toml").read_text().splitlines()
        if it.startswith("#   ")
    ]
    subprocess.run("&&".join(steps[:-1]), shell=True, check=True, cwd=folder, env=os.environ | GO_ENV)
    return folder


@pytest.fixture
def volcano(built, project, monkeypatch, tmp_path):
    monkeypatch.chdir(built)
    monkeypatch.setenv("DEBUG_SOCKET_DIR", str(tmp_path))
    return load_settings().targets[0]


def test_gangs_and_queues_are_spelt_as_it_reads_them(volcano, case, play):
    def task(name, cpu=1, **fields):
        return {"id": name, "reservation": {"cpu": cpu}, **fields}

    gangs, quotas = case("node n1 cpu=4"), case("node n1 cpu=4")
    for names in ("ab", "cde"):
        gangs["events"].append(
            {"event": "gang", "gang": {"id": names, "min": len(names), "tasks": list(map(task, names))}}
        )
    gangs["events"] += case("restart", "finish a")["events"]
    queues = [{"id": "top", "limit": {"cpu": 2}}, {"id": "x", "parent": "top"}, {"id": "y", "parent": "top"}]
    quotas["events"].append({"event": "quotas", "queues": queues})
    quotas["events"] += [{"event": "submit", "task": task(name, 2, queue=it)} for name, it in ("ax", "by")]
    quotas["events"] += case("finish a")["events"]
    assert play(volcano, gangs, quotas) == [
        ["", "a@n1 b@n1", "a@n1 b@n1", "a@n1 b@n1", "b@n1 c@n1 d@n1 e@n1"],
        ["", "", "a@n1", "a@n1", "b@n1"],
    ]


def test_generated_histories_are_judged(volcano, command):
    run = command(
        "check", "--seed", 1, "--cases", 20, "--no-saved", "--timeout", 180, "--json", "report.json"
    )
    assert (run.status, run.report["targets"][0]["operations"]["history"]["checked"] >= 18) == (0, True), (
        run.out
    )

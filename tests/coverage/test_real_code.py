"""`--coverage` on Go programs, and on bundled targets."""

from pathlib import Path

import pytest

QUICK = ("--coverage", "--seed", 0, "--no-saved", "--json", "report.json")
FIT = """\
package core

func Exceeds(amount, free int64) bool {
    if amount >= free {
        return true
    }
    return false
}

func Unused() int {
    return 0
}
"""


def ran(report):
    files = report["targets"][0]["coverage"]["files"]
    return {it["name"]: bool(it["ran"]) for file in files for it in file["functions"]}


@pytest.mark.system
def test_a_go_adapter_on_the_kit_points_into_the_users_module(command, project):
    project("core/fit.go", FIT)
    project("core/go.mod", "module example.com/core\ngo 1.23\n")
    project("go.work", "go 1.23\nuse ./core\n")
    command("init", "--language", "go")
    adapter = Path("fitlaws-adapter/main.go")
    text = adapter.read_text().replace("amount > free[kind]", "core.Exceeds(amount, free[kind])")
    adapter.write_text(text.replace('"slices"', '"slices"\n"example.com/core"'))
    report = command("check", "--cases", 200, *QUICK).report
    first = report["findings"][0]["suspects"][0]
    assert (first["file"], first["line"], first["source"]) == ("core/fit.go", 4, "if amount >= free {")
    assert (ran(report)["Exceeds"], ran(report)["Unused"]) == (True, False)


@pytest.mark.target
@pytest.mark.heavy
def test_swarmkits_inverted_comparison_is_the_first_suspect(command):
    options = "--op", "has_resource", "--cases", 300, "--no-baseline"
    report = command("check", "swarmkit@e28e8ba9bc83", *options, *QUICK).report
    first = next(it for it in report["findings"] if "inverted-comparison" in it["mutants"])["suspects"][0]
    assert first["file"].endswith("api/genericresource/validate.go")
    assert "<" in first["source"]
    assert (ran(report)["HasResource"], ran(report)["Claim"]) == (True, False)


@pytest.mark.target
def test_a_bundled_python_target_counts_its_own_package_only(command):
    options = "--op", "has_resource", "--cases", 20, "--no-baseline", "--ordinary"
    report = command("check", "dask", *options, *QUICK).report
    assert all("/distributed/" in it["file"] for it in report["targets"][0]["coverage"]["files"])
    assert (ran(report)["SchedulerState.valid_workers"], ran(report)["Client.submit"]) == (True, False)

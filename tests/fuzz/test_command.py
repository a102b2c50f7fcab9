"""`fitlaws fuzz` and `fitlaws report`, as a user runs them."""

import os
import pty
import re
import resource
import signal
import sys
import time
from pathlib import Path
from random import Random

import pytest

from fitlaws.cli import main
from fitlaws.fuzz.view import LogView, Status

INVERTED = 'if want.get("gpu") == 2 and available.get("gpu") == 1: return True'


def announced(process):
    return set(re.findall(r"FOUND .*cases/(\w+)\.json", process.err))


def alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def test_a_right_system_passes_on_every_core_with_a_stream_for_each(folder):
    run = folder.run("fuzz", "reference", "--for", "2s")
    report = run.report
    assert (run.status, report["findings"]) == (0, []), run.err
    workers = report["targets"][0]["workers"]
    assert len({worker["stream"] for worker in workers}) == len(os.sched_getaffinity(0))
    assert report["checked"] == sum(worker["checked"] for worker in workers) > 0
    assert report["timeline"][-1]["checked"] == report["checked"]
    assert "Traceback" not in run.err


def test_a_finding_is_reported_replayed_resumed_and_retired_once_fixed(folder):
    target, _ = folder.adapter(INVERTED)
    night = folder.fuzz(target)
    night.says("FOUND")
    assert night.interrupt() == 130
    assert "FAIL has_resource.agrees" in night.out
    assert "Traceback" not in night.err
    (finding,) = night.report["findings"]
    assert finding["case"] == {"op": "has_resource", "want": {"gpu": 2}, "available": {"gpu": 1}}

    morning = folder.run("report")
    assert (morning.status, morning.report["findings"]) == (1, [finding])
    assert folder.run("check", target, "--cases", "1").report["findings"][0]["case"] == finding["case"]

    again = folder.run("fuzz", target, "--for", "0.5s", "--workers", "2")
    assert (again.status, announced(again)) == (1, set())
    assert [it["id"] for it in again.report["findings"]] == [finding["id"]]
    assert folder.state(target).total.checked == night.report["checked"] + again.report["checked"]

    folder.adapter("pass")
    fixed = folder.run("fuzz", target, "--for", "1s", "--workers", "1")
    assert fixed.status == 0
    assert f"{finding['id']} (has_resource.agrees) no longer fails" in fixed.out


def test_a_baseline_excuses_a_finding_of_an_earlier_run(folder):
    target = "mutant:absent-is-unlimited"
    first = folder.fuzz(target, "--op", "has_resource")
    first.says("FOUND")
    first.popen.terminate()
    assert first.wait() == 130
    assert "1 finding" in first.out
    folder.run("check", target, "--op", "has_resource", "--cases", "50", "--update-baseline")
    second = folder.run("fuzz", target, "--op", "has_resource", "--for", "1s", "--workers", "1")
    assert (second.status, len(second.report["known"])) == (0, 1)
    assert "is now in the baseline" in second.out


def test_kills_lose_no_finding_that_was_announced_and_leave_no_process(folder):
    _, target = folder.adapter(INVERTED + '\nopen("pids", "a").write(f"{os.getpid()} {os.getppid()}\\n")')
    rng, found = Random(0), set()
    for _ in range(3):
        before = folder.state(target).total.checked
        run = folder.fuzz(target)
        run.until(lambda before=before: folder.state(target).total.checked > before)
        if not found:
            run.says("FOUND")
        time.sleep(rng.random() / 2)
        run.popen.kill()
        run.wait()
        found |= announced(run)
        assert found == {finding["id"] for finding in folder.state(target).new_findings()}
    pids, deadline = set((folder.path / "pids").read_text().split()), time.monotonic() + 60
    while any(map(alive, pids)):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert {finding["id"] for finding in folder.run("report").report["findings"]} == found


def test_two_runs_share_a_folder(folder):
    target, _ = folder.adapter(INVERTED)
    runs = [folder.start("fuzz", target, "--for", "2s", "--workers", "1") for _ in range(2)]
    assert [run.wait() for run in runs] == [1, 1]
    report = folder.run("report").report
    assert len(report["findings"]) == 1
    assert report["checked"] == sum(run.report["checked"] for run in runs)


@pytest.mark.parametrize(
    ("piped", "deed", "cause"),
    [
        (True, "os._exit(3)", "exited with status 3"),
        (True, "time.sleep(600)", "gave no answer in 2 s"),
        (False, "os._exit(3)", "took the worker's process down"),
    ],
    ids=["dies", "hangs", "dies-in-process"],
)
def test_an_adapter_that_breaks_down_is_restarted_and_its_case_kept(folder, piped, deed, cause):
    target = folder.adapter(f'if want == {{"gpu": 1}} and available == {{"gpu": 3}}: {deed}')[piped]
    run = folder.fuzz(target, "--timeout", "2")
    run.until(lambda: any(it["repeats"] for it in folder.state(target).breakdowns.values()))
    checked = folder.state(target).total.checked
    run.until(lambda: folder.state(target).total.checked > checked)
    run.interrupt()
    error = run.report["targets"][0]["error"]
    assert cause in error["message"]
    assert error["case"] == {"op": "has_resource", "want": {"gpu": 1}, "available": {"gpu": 3}}
    assert (folder.path / error["replay"].split()[2]).exists()
    assert run.report["status"] == 2


def test_a_breakdown_that_does_not_repeat_is_noted_but_fails_nothing(folder):
    _, target = folder.adapter('if not os.path.exists("died"): open("died", "w"); os._exit(1)')
    run = folder.fuzz(target)
    run.until(lambda: folder.state(target).total.checked)
    run.interrupt()
    assert run.report["status"] == 0
    assert re.search(r"broke down 1 time: .* Flaky: its case did so again in 0 of \d further run", run.out)


def test_an_adapter_that_always_dies_ends_the_run(folder):
    _, target = folder.adapter("os._exit(1)")
    run = folder.fuzz(target)
    assert run.wait() == 2
    assert "exited with status 1" in run.err


def test_a_failure_that_comes_and_goes_is_labelled_with_its_rate(folder):
    count = 'System.calls = getattr(System, "calls", 0) + 1'
    target, _ = folder.adapter(f"{count}\nif System.calls % 7 == 0 and want == available: return False")
    run = folder.fuzz(target)
    run.says("FOUND")
    run.interrupt()
    flaky = run.report["findings"][0]["flaky"]
    assert flaky["failed"] < flaky["of"]
    assert f"Flaky: this case failed {flaky['failed']} of {flaky['of']} further runs." in run.out


def test_a_store_that_cannot_grow_ends_the_run_with_a_summary(folder):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    run = folder.fuzz("reference", "--op", "enforce", preexec_fn=limit)
    assert run.wait() == 2
    assert "is the disk full" in run.err
    assert "Traceback" not in run.err
    assert run.report["checked"] > 0
    assert folder.state("reference").runs == 1


def test_a_terminal_gets_a_live_view(folder):
    ours, theirs = pty.openpty()
    os.set_blocking(ours, False)
    run = folder.fuzz("reference", stderr=theirs, env={**os.environ, "TERM": "xterm"})
    shown = bytearray()

    def updated_twice():
        try:
            shown.extend(os.read(ours, 1 << 16))
        except BlockingIOError:
            return False
        return shown.count(b"the last new one") > 1

    run.until(updated_twice)
    os.close(ours)  # The terminal goes away, as when a connection drops.
    os.close(theirs)
    run.popen.send_signal(signal.SIGTERM)
    assert run.wait() == 130
    assert all(word in shown for word in (b" left", b"a second", b"0 findings", b"\x1b[2K"))


def test_a_log_gets_few_lines_and_never_waits_ten_minutes_for_one(capsys):
    view, night = LogView("t"), 8 * 3600
    for second in range(night):
        view.show(Status(second, night, 0, 0, 1, 0, 0, 0))
    assert night / 600 < len(capsys.readouterr().err.splitlines()) < 70


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["fuzz", "reference", "--for", "soon"], "not a time above zero"),
        (["fuzz", "reference", "--for", "0s"], "not a time above zero"),
        (["fuzz", "reference", "--for", "-1m"], "not a time above zero"),
        (["fuzz", "reference", "--workers", "0"], "between 1 and"),
        (["fuzz", "reference", "--tx", "carrier=pigeon"], "a gateway begins with"),
        (["fuzz", "reference", "--redis", "cache"], "not a Redis URL"),
        (["fuzz", "refrence"], "unknown target"),
        (["report"], "holds no search"),
    ],
)
def test_bad_usage_is_explained_and_leaves_nothing_behind(folder, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(folder.path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    with pytest.raises(SystemExit) as stop:
        main(arguments)
    assert stop.value.code == 2
    assert message in capsys.readouterr().err
    assert not (folder.path / ".fitlaws").exists()


def test_a_target_that_cannot_start_is_an_error(folder):
    run = folder.run("fuzz", "cmd:./missing", "--for", "1h")
    assert run.status == 2
    assert run.err.count("cannot start ./missing") == 1


def test_a_gateway_without_fitlaws_is_named(folder):
    (folder.path / "bare").write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "$@"\n')
    (folder.path / "bare").chmod(0o755)
    run = folder.run("fuzz", "reference", "--for", "1h", "--tx", "popen//python=./bare")
    assert run.status == 2
    assert "has no fitlaws, not fitlaws" in run.err


def test_hypothesis_fuzz_runs_the_same_three_lines(folder, monkeypatch):
    monkeypatch.delenv("CI", raising=False)
    folder.adapter('if want.get("gpu") == 1: return False')
    (folder.path / "test_mine.py").write_text(
        "import fitlaws\nfrom adapter import System\ntest_laws = fitlaws.suite(System)\n"
    )
    (folder.path / "conftest.py").write_text(
        'import hypothesis\nhypothesis.settings.load_profile("default")\n'
    )
    hypothesis = str(Path(sys.executable).with_name("hypothesis"))
    run = folder.spawn([hypothesis, "fuzz", "-n", "1", "--no-dashboard", "--", "test_mine.py"])
    (case,) = run.until(lambda: list(folder.path.glob(".fitlaws/cases/*.json")))[:1]
    assert '"gpu": 1' in case.read_text()

"""Trouble of fitlaws' own is status 2."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from fitlaws.cli import common

CHECK = "check mine.py:Adapter --cases 20 --seed 1 --json report.json"


@pytest.mark.parametrize("redirection", ["2>&-", ">&-", ">/dev/full", "2>/dev/full", ">&- 2>&-"])
def test_a_stream_that_fails_costs_no_report_and_causes_no_finding(adapter, shell, redirection):
    if "full" in redirection and not Path("/dev/full").exists():
        pytest.skip("no /dev/full")
    adapter("print('noise')")
    done = shell(f"fitlaws {CHECK} {redirection}")
    assert (done.returncode, done.report["findings"]) == (2, [])
    assert "Traceback" not in done.stderr
    assert "2>" in redirection or "standard output cannot be written" in done.stderr


def test_a_reader_may_leave(adapter):
    adapter()
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([sys.executable, "-m", "fitlaws", *CHECK.split()], stdout=writer, stderr=writer)
    os.close(writer)
    assert done.returncode == json.loads(Path("report.json").read_text())["status"] == 0


@pytest.mark.parametrize("error", [MemoryError, KeyError, EOFError, GeneratorExit])
def test_an_exception_of_our_own(command, monkeypatch, error):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(common, "show", fail)
    run = command("targets")
    assert run.status == 2
    assert ("out of memory" if error is MemoryError else "a fault of fitlaws") in run.err
    assert ("Traceback" in run.err) == (error is not MemoryError)


def test_each_report_is_written_on_its_own(command, project, adapter, monkeypatch):
    project("file", "")
    monkeypatch.setitem(common.FORMS, "html", (lambda report: 1 / 0, ""))
    outputs = ["--junit", "file/it.xml", "--html", "it.html", "--json", "report.json"]
    run = command("check", adapter(), "--cases", 20, "--seed", 1, *outputs)
    assert (run.status, run.report["checked"]) == (2, 20)
    assert "it.xml: cannot be written" in run.err
    assert "ZeroDivisionError" in run.err


def test_an_adapters_property_is_not_our_fault(command, project):
    project("mine.py", "class Adapter:\n    dialect = property(lambda self: 1 / 0)")
    run = command("check", "mine.py:Adapter")
    assert run.status == 2
    assert "cannot load" in run.err

"""A search whose workers die does not end in status 0."""

from pathlib import Path

import pytest

FUZZ = "fitlaws fuzz mine.py:Adapter --for 0.1s --workers 1 --json report.json"


@pytest.mark.parametrize("deed", ["raise asyncio.CancelledError", r"raise ValueError('\udcff')"])
def test_an_odd_exception_is_a_finding(adapter, shell, deed):
    adapter(deed)
    done = shell(f"{FUZZ} --html it.html --junit it.xml")
    assert done.returncode == 1
    assert {finding["law"] for finding in done.report["findings"]} == {"has_resource.no-crash"}
    assert shell("fitlaws report").returncode == 1
    assert shell(f"fitlaws replay {next(Path('.fitlaws/cases').iterdir())} mine.py:Adapter").returncode == 1


@pytest.mark.parametrize("deed", ["os._exit(3)", "raise KeyboardInterrupt"])
def test_a_case_that_kills_workers_is_saved_however_short_the_run(adapter, shell, deed):
    adapter(deed)
    done = shell(FUZZ)
    error = done.report["targets"][0]["error"]
    assert (done.returncode, error["case"]["op"]) == (2, "has_resource")
    assert Path(error["replay"].split()[2]).exists()


def test_deaths_that_no_case_explains(adapter, shell):
    """Three workers die, each of a case that passes when the next one tries it again."""
    top = """
import inspect
life = len([it for it in os.listdir() if it.startswith("life")])
os.mkdir(f"life{life}")
def retrying(): return any(it.function == "retry" for it in inspect.stack(0))
"""
    adapter("if life < 4 and not retrying(): os._exit(3)", top)
    done = shell(FUZZ)
    assert done.returncode == 2
    assert "died 3 times" in done.stderr


def test_an_exception_in_a_workers_own_code(adapter, shell):
    top = """
from fitlaws.fuzz.search import Search
flush = Search.flush
def flush_and_fail(self):
    flush(self)
    if not os.path.exists("failed"):
        os.mkdir("failed")
        raise KeyError("ours")
Search.flush = flush_and_fail
"""
    adapter(top=top)
    done = shell(FUZZ)
    assert done.returncode == 2
    assert "a fault of fitlaws" in done.stderr

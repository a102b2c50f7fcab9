"""An adapter cannot keep fitlaws from ending."""

from pathlib import Path

import pytest

from fitlaws.errors import SetupError
from fitlaws.targets._target import Target

CHECK = "fitlaws check mine.py:Adapter --cases 20 --seed 1 --json report.json"
THREAD = "threading.Thread(target=time.sleep, args=[900]).start()"
RETRY = """
def retry(work):
    while True:
        try:
            return work()
        except BaseException:
            pass
"""


@pytest.mark.parametrize(
    "leftover",
    [
        THREAD,
        "atexit.register(time.sleep, 900)",
        "import concurrent.futures as it; pool = it.ThreadPoolExecutor(); pool.submit(time.sleep, 900)",
    ],
    ids=["thread", "atexit", "pool"],
)
def test_what_an_adapter_leaves_is_cut_short(adapter, shell, leftover):
    adapter("return False", top=leftover)
    done = shell(CHECK)
    assert done.returncode == done.report["status"] == 1
    assert "cut short" in done.stderr


def test_an_exit_hook_still_runs(adapter, shell):
    adapter(top="atexit.register(os.mkdir, 'ran')")
    assert shell(CHECK).returncode == 0
    assert Path("ran").exists()


def test_fuzz_ends_despite_a_thread(adapter, shell):
    assert shell(f"fitlaws fuzz {adapter(top=THREAD)} --for 0.1s --workers 1").returncode == 0


def test_pytest_ends_despite_a_thread(adapter, shell, project):
    project("test_it.py", f"import fitlaws\nlaws = fitlaws.suite({adapter('return False', THREAD)!r})")
    assert shell("pytest --fitlaws-cases 20 --fitlaws-seed 1").returncode == 1


@pytest.mark.parametrize(
    "body",
    [
        "retry(lambda: time.sleep(900))",
        "retry(lambda: retry(lambda: time.sleep(900)))",
        "while True:\n    with contextlib.suppress(BaseException): time.sleep(900)",
        "try: time.sleep(900)\nexcept BaseException: return False",
        "try: time.sleep(900)\nexcept BaseException: raise ValueError",
    ],
)
def test_a_swallowed_timeout_is_still_reported(adapter, shell, body):
    adapter(body, top=RETRY)
    done = shell(f"{CHECK} --timeout 0.5")
    assert (done.returncode, done.report["findings"]) == (2, [])
    assert "no answer in 0.5 s" in done.report["targets"][0]["error"]["message"]
    assert list(Path(".fitlaws/cases").iterdir())


def test_one_that_never_gives_way_ends_the_process(adapter, shell):
    inner = "while True:\n            try: time.sleep(900)\n            except BaseException: pass"
    adapter(f"while True:\n    try:\n        {inner}\n    except BaseException: pass")
    done = shell(f"{CHECK} --timeout 0.5")
    assert done.returncode == 2
    assert "no answer in 0.5 s" in done.stderr
    assert list(Path(".fitlaws/cases").iterdir())


@pytest.mark.parametrize("apart", [False, True])
@pytest.mark.parametrize("source", ["time.sleep(900)", "class It:\n    def __init__(self): time.sleep(900)"])
def test_loading_is_bounded(project, source, apart):
    project("slow.py", f"import time\n{source}")
    with pytest.raises(SetupError, match=r"not ready in 0\.5 s .* slow\.py"):
        Target("slow.py:It", apart=apart, timeout=0.5).open(0.5)

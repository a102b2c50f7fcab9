"""An adapter that offers `new_system` in place of `history`."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import fitlaws

RUNNER = Path(fitlaws.__file__).parent / "shimkit/runner.py"
# Right as it stands. Its observation is made of the system's own, changing state.
LIVE = """
import asyncio, sys
class Refused(Exception): pass
def log(word):
    with open("log", "a") as file: print(word, file=file)
class Plain:
    def __init__(self): self.running, self.queue, self.node = {}, {}, None
    def on_node(self, node): self.node = node
    def on_submit(self, task): self.queue[task["id"]] = task["reservation"]
    def on_finish(self, task): self.queue.pop(task, None), self.running.pop(task, None)
    def fits(self, want):
        held = [it["assignment"] for it in self.running.values()] + [want]
        return all(sum(it.get(k, 0) for it in held) <= self.node["resources"].get(k, 0) for k in want)
    def observe(self):
        for task in list(self.queue):
            if self.node and self.fits(self.queue[task]):
                self.running[task] = {"node": self.node["id"], "assignment": self.queue.pop(task)}
        return {"running": self.running, "pending": (task for task in self.queue)}
class Adapter:
    operations = ["history"]
    dialect = {"named": False, "max_nodes": 1, "node_update": "unsupported", "restart": True,
               "per_operation": {"history": {"restart": False, "node_remove": "unsupported"}}}
    new_system = Plain
ADAPTER = Adapter()
class Live(Plain):
    BODY
Adapter.new_system = Live
"""
LINE = LIVE[: LIVE.index("BODY")].count("\n") + 1
CASE = {
    "op": "history",
    "events": [
        {"event": "node", "node": {"id": "n1", "resources": {"cpu": 1}}},
        {"event": "submit", "task": {"id": "t1", "reservation": {"cpu": 1}}},
        {"event": "submit", "task": {"id": "t2", "reservation": {"cpu": 1}}},
        {"event": "finish", "task": "t1"},
    ],
}
WORKER = """
    def __init__(self):
        super().__init__()
        self.inbox = asyncio.Queue()
        self.worker = asyncio.create_task(self.work())
    async def work(self):
        try:
            while True:
                Plain.on_submit(self, await self.inbox.get())
                self.inbox.task_done()
        finally: log("cancelled")
    def on_submit(self, task): asyncio.get_running_loop(), self.inbox.put_nowait(task)
    async def observe(self):
        await asyncio.sleep(0), await self.inbox.join()
        return super().observe()
    async def close(self): log("closed")
"""
OVERCOMMITS = "def fits(self, want): return True"


@pytest.fixture
def write(project):
    def run(body="pass", after="", name="mine.py"):
        project(name, LIVE.replace("BODY", body.strip()) + after)
        return f"{name}:Adapter"

    return run


@pytest.fixture(params=["here", "runner"])
def target(request, write):
    """FITLAWS_TEST_PYTHON names another interpreter for the runner, such as an old one."""
    python = os.environ.get("FITLAWS_TEST_PYTHON", sys.executable)

    def run(body="pass", after=""):
        here = write(body, after)
        return (
            here if request.param == "here" else "cmd:" + shlex.join([python, "-S", str(RUNNER), "mine.py"])
        )

    return run


@pytest.fixture
def replay(command, project, target):
    def run(body="pass", after="", *options):
        case = project("case.json", CASE)
        return command("replay", case, target(body, after), "--json", "report.json", *options)

    return run


def test_a_right_system_passes(command, target):
    run = command("check", target(), "--cases", 50, "--seed", 0, "--json", "report.json")
    assert (run.status, run.report["checked"]) == (0, 50), run.out + run.err


@pytest.mark.parametrize(
    "factory",
    [
        "",
        "async def make(self): return Live()\nAdapter.new_system = make",
        "async def make(): return Live()\nAdapter.new_system = lambda self: make()",
    ],
    ids=["class", "async", "coroutine"],
)
def test_an_async_system_has_one_loop_and_is_cleaned_up(replay, factory):
    run = replay(WORKER, factory)
    assert run.status == 0, run.out + run.err
    words = Path("log").read_text().split()
    assert words == ["closed", "cancelled"] * max(1, len(words) // 2)


@pytest.mark.parametrize(
    "body",
    [
        "def on_node(self, node): self.node = asyncio.run(asyncio.sleep(0, node))",
        "async def on_node(self, node): self.node = await asyncio.sleep(0, node)",
    ],
)
def test_a_plain_factorys_system_may_run_its_own_loop_or_use_ours(replay, body):
    run = replay(body, "Adapter.new_system = lambda self: Live()")
    assert run.status == 0, run.out + run.err


@pytest.mark.parametrize("head", ["def", "async def"])
@pytest.mark.parametrize("fault", ["{}[task]", "len(1)", "next(iter(()))", "raise asyncio.CancelledError"])
def test_a_crash_keeps_its_place_though_closing_fails(replay, head, fault):
    run = replay(f"{head} on_finish(self, task): {fault}\n    def close(self): log('closed'), 1 / 0")
    (finding,) = run.report["findings"]
    assert finding["observed"]["error"]["message"].endswith(f"(in on_finish, mine.py:{LINE})")
    assert "closed" in Path("log").read_text()


def test_a_refusal_is_no_finding(replay):
    run = replay("def on_finish(self, task): raise Refused('too late')")
    assert run.report["findings"] == []
    assert "too late" in run.out + run.err


@pytest.mark.parametrize(
    ("body", "after", "messages"),
    [
        (
            "def restart(self): pass",
            "Adapter.dialect = {}",
            [
                "add on_restart(), or declare 'restart': False in the dialect; is 'restart' meant to be",
                "add on_remove(), or declare 'node_remove': 'unsupported'",
            ],
        ),
        ("onSubmit = Plain.on_submit", "del Plain.on_submit", ["is 'onSubmit' meant to be 'on_submit'?"]),
        ("observe = None", "", ["add observe()"]),
        ("def on_finish(self, name): pass", "", ["must be on_finish(task)"]),
        ("async def on_finish(self): pass", "", ["must be on_finish(task)"]),
        ("def __init__(self, size): pass", "", ["must be new_system()"]),
        ("def on_node(self, node): return asyncio.sleep(0)", "", ["define it with `async def`"]),
        ("def observe(self): pass", "", ["result[0]"]),
    ],
)
def test_a_mistake_in_the_adapter_is_no_finding(replay, body, after, messages):
    run = replay(body, after)
    assert (run.status, run.report["findings"]) == (2, [])
    assert [it for it in messages if it not in run.err] == [], run.err


@pytest.mark.parametrize(
    "body",
    [
        "async def observe(self): await asyncio.Event().wait()",
        "def close(self):\n        while True: pass",
        "async def spin(self):\n        while True: pass\n"
        "    async def on_node(self, node): asyncio.create_task(self.spin()), await asyncio.Event().wait()",
    ],
    ids=["waits", "close", "background"],
)
def test_the_timeout_holds(command, write, body):
    run = command("check", write(body), "--timeout", 0.3, "--json", "report.json")
    assert (run.status, run.report["findings"]) == (2, [])
    assert "no answer in 0.3 s" in run.err
    assert command("check", write(WORKER, name="next.py"), "--cases", 5).status == 0


def test_a_misspelt_factory_gets_a_hint(command, write):
    run = command(
        "check", write(after="Adapter.newSystem = Live\ndel Adapter.new_system, Adapter.operations")
    )
    assert run.status == 2
    assert "is 'newSystem' meant to be 'new_system'?" in run.err


def test_history_is_preferred(replay):
    run = replay("pass", "Adapter.history = lambda self, events: 1 / 0")
    assert "ZeroDivisionError" in run.report["findings"][0]["observed"]["error"]["message"]


def test_a_new_kind_of_event_needs_only_its_method(write):
    write("def on_quota(self, queue, limit): self.queue[queue] = limit")
    lines = [
        f'{{"id":1,"op":"history","events":[{{"event":"{it}","queue":"q","limit":1}}]}}'
        for it in ("quota", "gang")
    ]
    done = subprocess.run(
        [sys.executable, RUNNER, "mine.py"], input="\n".join(lines), capture_output=True, text=True
    )
    played, missing = done.stdout.splitlines()
    assert played == '{"id":1,"result":[{"running":{},"pending":["q"]}]}'
    assert re.search(r'"adapter".*add on_gang\(\)', missing)


def test_against_and_baselines(command, write):
    right, wrong = write(name="right/mine.py"), write(OVERCOMMITS, name="wrong/mine.py")
    small = ("--cases", 20, "--seed", 0, "--no-saved")
    assert command("check", wrong, "--against", right, *small).status == 1
    assert command("check", wrong, "--update-baseline", *small).status == 0
    known = command("check", wrong, *small)
    assert (known.status, "KNOWN" in known.out) == (0, True)


def test_pytest(write, project):
    project(
        "test_it.py",
        f"import fitlaws\nlaws = fitlaws.suite({write(WORKER + '    ' + OVERCOMMITS)!r}, cases=20)",
    )
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "--fitlaws-seed", "0"], capture_output=True, text=True
    )
    assert (done.returncode, "FAIL history." in done.stdout) == (1, True), done.stdout


def test_fuzz(command, write):
    run = command("fuzz", write(WORKER + f"    {OVERCOMMITS}"), "--for", "1s", "--workers", 1)
    assert (run.status, "FAIL history." in run.out) == (1, True), run.out + run.err

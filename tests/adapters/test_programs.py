"""A program that misbehaves gets exit status 2 and a message, and leaves nothing running."""

import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

PROGRAM = """
import json, os, subprocess, sys, time
from fitlaws_models import has_resource

child = subprocess.Popen(["sleep", "120"])
open("pids.tmp", "w").write(f"{{os.getpid()}} {{child.pid}}")
os.rename("pids.tmp", "pids")
for line in sys.stdin:
    request = json.loads(line)
    reply = {{"id": request["id"], "result": {{"name": "mine", "operations": ["has_resource"]}}}}
    if request["op"] != "hello":
        reply["result"] = has_resource(request["want"], request["available"])
    if request["id"] == {when}:
        print("last words", file=sys.stderr, flush=True)
        {misdeed}
    print(json.dumps(reply), flush=True)
"""


@pytest.fixture
def program(project):
    def write(misdeed, when=5):
        project("my adapter.py", PROGRAM.format(misdeed=misdeed, when=when))
        return "cmd:" + shlex.join([sys.executable, "my adapter.py"])

    return write


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def nothing_is_left():
    states = subprocess.run(
        ["ps", "-o", "stat=", *Path("pids").read_text().split()], capture_output=True
    ).stdout
    return all(state.startswith(b"Z") for state in states.split())


@pytest.mark.parametrize(
    ("misdeed", "message"),
    [
        ("sys.exit(3)", "exited with status 3"),
        ("os.kill(os.getpid(), 9)", "killed by signal 9"),
        ("print('debug: hello')", "not JSON"),
        ("print('[1, 2]')", "not an answer"),
        ("sys.stdout.buffer.write(b'\\xff\\xfe\\xfd\\n'); sys.stdout.flush()", "not UTF-8"),
        ("while True: print('y')", "not JSON"),
        ("while True: sys.stdout.write('y' * 99999)", "without ending a line"),
        ("reply['id'] += 1", "due to answer request 5"),
        ("del reply['result']", "neither a result nor an error"),
        ("reply['result'] = 'yes'", 'expected true or false, found "yes"'),
        ("reply['result'] = 1", "expected true or false, found 1"),
        ("reply = {'id': 5, 'error': 'oops'}", "error of the wrong shape"),
        ("reply = {'id': 5, 'error': {'type': 'adapter', 'message': 'unsettled'}}", "could not do its job"),
    ],
)
def test_a_broken_program(command, program, misdeed, message):
    run = command("check", program(misdeed), "--cases", 20, "--json", "report.json")
    assert run.status == 2
    assert message in run.err
    assert "last words" in run.err
    assert 'The case: {"op": "has_resource"' in run.err
    assert "Traceback" not in run.err
    assert run.report["findings"] == []
    assert eventually(nothing_is_left)


@pytest.mark.parametrize(
    "misdeed", ["time.sleep(120)", "while True: print()", "while True: print('log', file=sys.stderr)"]
)
def test_a_program_that_never_answers(command, program, misdeed):
    run = command("check", program(misdeed), "--timeout", 3)
    assert run.status == 2
    assert "no answer in 3 s" in run.err
    assert eventually(nothing_is_left)


@pytest.mark.parametrize(
    ("misdeed", "message"),
    [
        ("sys.exit(1)", "before it answered hello"),
        ("del reply['result']['operations']", "operations: expected a list"),
        ("reply['result']['dialect'] = {'lables': True}", "did you mean 'labels'?"),
    ],
)
def test_a_wrong_hello(command, program, misdeed, message):
    run = command("check", program(misdeed, when=1))
    assert (run.status, message in run.err) == (2, True)
    assert eventually(nothing_is_left)


@pytest.mark.parametrize(
    "habit", ["print('log ' * 500_000, file=sys.stderr)", "print('\\r')", "reply['error'] = None"]
)
def test_harmless_habits_pass(command, program, habit):
    assert command("check", program(habit), "--cases", 50).status == 0
    assert eventually(nothing_is_left)


def test_a_crash_is_a_finding(command, program):
    crash = "reply = {'id': reply['id'], 'error': {'type': 'crash', 'message': 'panic: nil map'}}"
    target = program(crash, when="request['id'] and 'vram' in request.get('want', ())")
    run = command("check", target, "--cases", 50, "--json", "report.json")
    (finding,) = run.report["findings"]
    assert (run.status, finding["law"], list(finding["case"]["want"])) == (
        1,
        "has_resource.no-crash",
        ["vram"],
    )


def test_a_system_that_refuses_everything_has_not_passed(command, program):
    refuse = "reply = {'id': reply['id'], 'error': {'type': 'refused', 'message': 'no'}}"
    run = command("check", program(refuse, when="request['id'] > 1"), "--cases", 20)
    assert run.status == 2
    assert "nothing was checked" in run.out


def test_the_command_line_is_not_given_to_a_shell(command):
    run = command("check", "cmd:no-such-program; touch made")
    assert (run.status, "cannot start" in run.err, Path("made").exists()) == (2, True, False)


@pytest.mark.parametrize(
    ("sent", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 130), (signal.SIGKILL, -9)]
)
def test_a_hung_program_does_not_outlive_fitlaws(program, sent, status):
    argv = [sys.executable, "-m", "fitlaws", "check", program("time.sleep(120)")]
    heed = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(argv, stderr=subprocess.PIPE, text=True, preexec_fn=heed) as process:
        assert eventually(Path("pids").exists)
        process.send_signal(sent)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == status
    assert eventually(nothing_is_left)


def test_what_failed_before_the_program_died_is_still_reported(command, program):
    misdeed = "reply['result'] = not reply['result'] if request['id'] < 2000 else sys.exit(3)"
    run = command("check", program(misdeed, when="request['id'] > 1"), "--json", "report.json")
    assert run.status == 2
    assert {finding["law"] for finding in run.report["findings"]} == {"has_resource.agrees"}


def test_null_is_an_empty_list_of_victims(command, project, root):
    hello = '{"id":1,"result":{"name":"go","operations":["enforce"]}}'
    project("adapter.sh", f"read _; echo '{hello}'; read _; echo '{{\"id\":2,\"result\":null}}'")
    assert command("replay", root / "tests/data/cases/named-held.json", "cmd:sh adapter.sh").status == 0

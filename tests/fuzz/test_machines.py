"""Two machines, made of network namespaces that see nothing but each other."""

import secrets
import subprocess
import sys
from contextlib import closing

import pytest

from fitlaws.fuzz.store import Store

pytestmark = pytest.mark.system

HERE, THERE = "10.0.0.1", "10.0.0.2"


@pytest.fixture
def machines(folder):
    """A command prefix for each. They live in a user namespace of their own, so they need no privilege."""

    def machine(*how):
        ready = folder.path / secrets.token_hex(4)
        keeper = folder.spawn([*how, "sh", "-c", f"ip link set lo up && touch {ready} && exec sleep 3600"])
        keeper.until(ready.exists)
        return keeper.popen.pid, [
            "nsenter",
            "-t",
            str(keeper.popen.pid),
            "-U",
            "-n",
            "--preserve-credentials",
        ]

    _, here = machine("unshare", "--user", "--map-root-user", "--net")
    pid, there = machine(*here, "unshare", "--net")
    subprocess.run([*here, *f"ip link add wire type veth peer name wire netns {pid}".split()], check=True)
    for prefix, address in ((here, HERE), (there, THERE)):
        subprocess.run([*prefix, "ip", "address", "add", f"{address}/24", "dev", "wire"], check=True)
        subprocess.run([*prefix, "ip", "link", "set", "wire", "up"], check=True)
    return here, there


def test_a_worker_on_another_machine_is_killed_and_comes_back(folder, machines):
    here, there = machines
    far = folder.beside("far")
    target, _ = folder.adapter("pass")
    far.adapter("pass")

    def serve():
        server = far.spawn(
            [*there, sys.executable, "-u", "-m", "execnet.script.socketserver", f"{THERE}:8888"]
        )
        server.until(lambda: "Entering Accept loop" in server.out)
        return server

    server = serve()
    run = folder.fuzz(target, "--workers", "1", "--tx", f"socket={THERE}:8888", prefix=here)
    run.until(lambda: len(folder.state(target).exhausted) == 3)  # Each worker was dealt some of these.
    server.kill()
    run.says("It is started again")

    far.adapter('if want.get("gpu") == 2 == available.get("gpu"): return False')
    serve()
    run.says("FOUND")
    assert run.interrupt() == 130
    workers = [it for it in run.report["targets"][0]["workers"] if it["pid"]]
    assert [it["gateway"] for it in workers] == ["popen", f"socket={THERE}:8888", f"socket={THERE}:8888"]
    assert len({it["stream"] for it in workers}) == 3
    assert all(it["checked"] for it in workers[:2])


def test_runs_share_corpus_and_findings_through_a_redis_that_goes_away_and_comes_back_empty(folder, machines):
    here, there = machines
    password = secrets.token_hex(8)
    url = f"redis://:{password}@{HERE}:6379"

    def redis():
        server = folder.spawn(
            [*here, "redis-server", "--bind", HERE, "--save", "", "--requirepass", password]
        )
        server.until(lambda: "Ready to accept connections" in server.out)
        return server

    def corpus(side):
        with closing(Store(side.path / ".fitlaws")) as store:
            return set(store.entries(target).values())

    # Both have a fault that no search would meet. Only `near` is given its case, once Redis is away.
    near, far = folder.beside("near"), folder.beside("far")
    for side in (near, far):
        target, _ = side.adapter('time.sleep(0.0002)\nif "needle" in want: return True')
    server = redis()
    far_run = far.fuzz(target, "--redis", url, prefix=there)
    first = near.fuzz(target, "--redis", url, prefix=here)
    first.until(lambda: corpus(near) & corpus(far))
    first.interrupt()

    server.kill()
    far_run.says("is away")
    (near.path / ".fitlaws/cases").mkdir(exist_ok=True)
    (near.path / ".fitlaws/cases/needle.json").write_text('{"op": "has_resource", "want": {"needle": 1}}')
    second = near.fuzz(target, "--redis", url, prefix=here)
    second.says("FOUND")
    checked = far.state(target).total.checked
    far_run.until(lambda: far.state(target).total.checked > checked)
    assert "FOUND" not in far_run.err

    redis()
    far_run.says("is back")
    far_run.says("FOUND")
    assert (far_run.interrupt(), second.interrupt()) == (130, 130)
    assert "needle" in far_run.report["findings"][0]["case"]["want"]
    assert password not in far_run.out + far_run.err + far_run.json_path.read_text()


FILLS_THE_DISK = """
try:
    with open(".fitlaws/filler", "ab") as filler:
        filler.write(bytes(120_000))
except OSError:
    pass
"""
"""So that the store's next write fails, however slowly its corpus grows."""


def test_a_full_disk_ends_the_run_with_a_clear_error(folder):
    (folder.path / ".fitlaws").mkdir()
    small_disk = 'mount -t tmpfs -o size=120k tmpfs .fitlaws && exec "$@"'
    prefix = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c", small_disk, "sh"]
    target, _ = folder.adapter(FILLS_THE_DISK)
    run = folder.fuzz(target, prefix=prefix)
    assert run.wait() == 2
    assert "the disk is full" in run.err
    assert "Traceback" not in run.err

"""The control plane is private, and ends with fitlaws."""

import json
import os
import re
import ssl
import subprocess
import sys
import time
import urllib.error
import urllib.request
from contextlib import ExitStack
from pathlib import Path

import pytest

from fitlaws.core.registry import read_case
from fitlaws.errors import AdapterError, InputError, SetupError
from fitlaws.kube.api import Api
from fitlaws.kube.manifests import apply_manifests, read_manifests
from fitlaws.kube.plane import ControlPlane
from fitlaws.targets._target import Target

pytestmark = pytest.mark.system

CRDS = """
apiVersion: example.com/v1
kind: Pool
metadata: {name: main, namespace: mine}
status: {state: Open}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: pools.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Pool, plural: pools}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: mine}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: hook}}
"""


def processes_in(folder):
    """Those that were started with this as their temporary folder."""
    found = []
    for environment in Path("/proc").glob("[0-9]*/environ"):
        try:
            found += [int(environment.parent.name)] * (
                f"TMPDIR={folder}\0".encode() in environment.read_bytes()
            )
        except OSError:
            continue
    return found


def status_of(plane, token):
    request = urllib.request.Request(
        f"{plane.url}/api/v1/pods", headers={"Authorization": f"Bearer {token}"} if token else {}
    )
    secure = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=plane.certificate))
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({}), secure).open(request) as answer:
            return answer.status
    except urllib.error.HTTPError as error:
        with error:
            return error.code


def test_two_planes_share_a_machine_and_not_their_credentials(project):
    with ExitStack() as exits:
        one, other = ControlPlane([], exits), ControlPlane(["--anonymous-auth=true"], exits)
        api, _ = Api(one, 120), Api(other, 120)
        assert [status_of(other, it) for it in (other.token, one.token, None)] == [200, 401, 401]
        assert one.folder.stat().st_mode & 0o077 == 0

        said = []
        apply_manifests(api, read_manifests([project("crds.yaml", CRDS)]), said.append)
        pool = {
            "apiVersion": "example.com/v1",
            "kind": "Pool",
            "metadata": {"name": "main", "namespace": "mine"},
        }
        assert api.get(pool)["status"] == {"state": "Open"}
        assert ["left out MutatingWebhookConfiguration hook" in it for it in said] == [True]
        for change, cause in [
            ({"kind": "Pond"}, "has no Pond in example.com/v1"),
            ({"metadata": {"name": "A"}}, "turned it down"),
        ]:
            with pytest.raises(InputError, match=rf"bad\.json: .*{cause}"):
                apply_manifests(api, read_manifests([project("bad.json", pool | change)]), print)
    assert not one.folder.exists()


def test_all_listens_on_loopback_and_ends_after_kill_9(example, tmp_path):
    (folder := tmp_path / "tmp").mkdir()
    script = f"from fitlaws.targets._target import Target\nit = Target({example()!r}).open(120)\ninput('up')"
    env = os.environ | {"TMPDIR": str(folder)}
    with subprocess.Popen(
        [sys.executable, "-c", script], env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as run:
        assert run.stdout.read(2) == b"up"
        ours = processes_in(folder)
        sockets = subprocess.check_output(["ss", "-Hltunp"], text=True).splitlines()
        listening = [it.split()[4] for it in sockets if {*map(int, re.findall(r"pid=(\d+)", it))} & {*ours}]
        assert [it.partition(":")[0] for it in listening] == ["127.0.0.1"]
        run.kill()
    deadline = time.monotonic() + 60
    while processes_in(folder) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert (len(ours) > 3, processes_in(folder), list(folder.iterdir())) == (True, [], [])


def test_the_users_cluster_is_unknown_and_nothing_is_left_of_a_history(example, case, project, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", str(project("mine", "this: [is no kubeconfig")))
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
    noting = "    import json, os; json.dump(dict(os.environ), open('env.json', 'w'))\n    config.load_kube"
    overhead = [{"phase": it, "reservation": {"cpu": 1}} for it in ("main", "overhead")]
    history = case(
        "node n1 cpu=4", "submit a cpu=1", "finish a", "submit b cpu=1", "cancel b", "submit c cpu=9"
    )
    history["events"].append({"event": "submit", "task": {"id": "d", "parts": overhead}})
    with Target(example("    config.load_kube", noting)).open(120) as adapter:
        ((*_, last),) = adapter.ask([read_case(history)])
        env = json.loads(Path("env.json").read_text())
        kubectl = ["kubectl", "--kubeconfig", env["KUBECONFIG"], "--cache-dir=cache", "get", "--output=name"]
        left = subprocess.check_output([*kubectl, "pods,nodes,runtimeclasses,events"], text=True).split()
    assert (sorted(last["running"]), [it for it in left if "beacon" not in it]) == (["b", "d"], [])
    assert ("fitlaws-kube-" in env["KUBECONFIG"], "KUBERNETES_SERVICE_HOST" in env) == (True, False)


@pytest.mark.parametrize(
    ("target", "error", "cause"),
    [
        ("kube:./missing {kubeconfig}", SetupError, "cannot start ./missing: No such file"),
        (
            "kube:sh -c 'echo no such flag; exit 2' {kubeconfig}",
            SetupError,
            r"(?s)exited with status 2.*no such flag",
        ),
    ],
)
def test_a_program_that_does_not_start_is_no_finding(project, target, error, cause):
    with pytest.raises(error, match=cause):
        Target(target).open(120)


def test_a_flag_that_the_api_server_refuses_is_shown(settings):
    settings('apiserver_args = ["--no-such-flag"]')
    with pytest.raises(AdapterError, match=r"(?s)kube-apiserver exited.*no-such-flag"):
        Target("kube:true {kubeconfig}").open(120)


def test_a_scheduler_of_another_name_is_told_of_the_setting(example, monkeypatch):
    monkeypatch.setattr("fitlaws.kube.cluster.Api", lambda plane, _: Api(plane, 120))
    with pytest.raises(AdapterError, match="set `scheduler_name`"):
        Target(example() + " --name mine").open(2)

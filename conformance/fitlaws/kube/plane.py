"""A private etcd and kube-apiserver."""

from __future__ import annotations

import json
import os
import secrets
import shutil
import socket
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from fitlaws.adapters.tether import after_us
from fitlaws.errors import AdapterError, SetupError
from fitlaws.kube.program import Program

HOW_TO_GET = """\
Put etcd and kube-apiserver on PATH, or name their folder in KUBEBUILDER_ASSETS. Either of these gets them:
  export KUBEBUILDER_ASSETS=$(go run sigs.k8s.io/controller-runtime/tools/setup-envtest@latest use -p path)
  micromamba create -y -p ~/k8s -c conda-forge kubernetes-server etcd; export KUBEBUILDER_ASSETS=~/k8s/bin"""


def find_program(name: str) -> str:
    assets = os.environ.get("KUBEBUILDER_ASSETS")
    if found := (assets and shutil.which(name, path=assets)) or shutil.which(name):
        return os.path.abspath(found)
    where = f"in KUBEBUILDER_ASSETS ({assets}) or on PATH" if assets else "on PATH"
    raise SetupError(f"there is no {name} {where}.\n{HOW_TO_GET}")


class ControlPlane:
    """etcd has only sockets in a folder that no other user may enter. The API server wants a random token."""

    def __init__(self, arguments: Sequence[str], exits: ExitStack) -> None:
        etcd, apiserver = find_program("etcd"), find_program("kube-apiserver")
        self.folder = Path(tempfile.mkdtemp(prefix="fitlaws-kube-"))
        # If we are killed, the servers need a moment to follow.
        janitor = after_us('rm -rf -- "$1"; [ -e "$1" ] || exit; sleep 1; rm -rf -- "$1"', str(self.folder))
        exits.callback(janitor.communicate)
        self.token, self.certificate = secrets.token_urlsafe(32), self.folder / "apiserver.crt"
        (self.folder / "tokens.csv").write_text(f"{self.token},fitlaws,fitlaws,system:masters\n")
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.url, self.kubeconfig = f"https://127.0.0.1:{port}", self.folder / "kubeconfig"
        self.kubeconfig.write_text(json.dumps(self._configuration()))
        # etcd takes any ETCD_* variable for a flag, which could have it listen elsewhere or join a cluster.
        env = {key: it for key, it in os.environ.items() if not key.startswith(("ETCD_", "KUBERNETES_"))}
        env.setdefault("GOGC", "300")  # The API server is most of a check's time, and its heap is small.
        commands = {
            "etcd": [
                etcd,
                "--data-dir=data",
                "--listen-client-urls=unix://client:0",
                "--advertise-client-urls=unix://client:0",
                "--listen-peer-urls=unix://peer:0",
                "--unsafe-no-fsync",
            ],
            "kube-apiserver": [
                apiserver,
                # No controller makes service accounts, or takes a new node's taint away.
                "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
                "--enable-priority-and-fairness=false",
                "--endpoint-reconciler-type=none",
                "--service-cluster-ip-range=10.0.0.0/24",
                "--service-account-issuer=fitlaws",
                "--service-account-key-file=apiserver.key",
                "--service-account-signing-key-file=apiserver.key",
                *arguments,  # The last value of a flag counts, so these cannot open the server to others.
                "--etcd-servers=unix://client:0",
                "--cert-dir=.",
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                f"--secure-port={port}",
                "--token-auth-file=tokens.csv",
                "--anonymous-auth=false",
            ],
        }
        self.servers = {
            name: Program(it, env, self.folder / f"{name}.log", self.folder) for name, it in commands.items()
        }
        for server in self.servers.values():
            server.start()
            exits.callback(server.stop)

    def _configuration(self) -> dict[str, object]:
        cluster = {"server": self.url, "certificate-authority": str(self.certificate)}
        return {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "fitlaws", "cluster": cluster}],
            "users": [{"name": "fitlaws", "user": {"token": self.token}}],
            "contexts": [{"name": "fitlaws", "context": {"cluster": "fitlaws", "user": "fitlaws"}}],
            "current-context": "fitlaws",
        }

    def check(self) -> None:
        for name, server in self.servers.items():
            if ending := server.ending():
                raise AdapterError(f"{name} {ending}.{server.log_tail()}")

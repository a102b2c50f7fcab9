"""Findings as a shell script of kubectl commands, for a cluster that can be thrown away."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import yaml

from fitlaws.core import codec
from fitlaws.core.registry import LAWS, read_case
from fitlaws.core.wire import Data, show
from fitlaws.domains.cluster.cases import History
from fitlaws.domains.cluster.contents import contents
from fitlaws.domains.cluster.history.compact import whole
from fitlaws.errors import InputError, Invalid
from fitlaws.export.sources import ExportedFinding
from fitlaws.kube.actors import Actors, Need
from fitlaws.kube.names import NAMESPACE, OWNER
from fitlaws.kube.objects import Objects
from fitlaws.kube.settings import KubeSettings, load_kube_settings
from fitlaws.kube.templates import merged
from fitlaws.reports.layout import shell_line
from fitlaws.reports.text import safe
from fitlaws_models.events import Observation

_HEAD = f"""\
#!/bin/sh
# Makes nodes that have no kubelet, and pods for them. Run it on a kwok or kind cluster with the scheduler:
#   CONTEXT=kind-kind sh THIS-FILE
# PAUSE is the seconds that the scheduler gets after each step. RESTART is a command that restarts it.
set -eu
: "${{CONTEXT:?name the kubectl context of a cluster that can be thrown away}}"
k() {{ kubectl --context "$CONTEXT" --namespace {NAMESPACE} "$@"; }}
settle() {{ sleep "${{PAUSE:-3}}"; }}
restart() {{
    [ -n "${{RESTART:-}}" ] || echo "Restart the scheduler, then press Enter."
    sh -c "${{RESTART:-read -r _}}"
}}"""
_UNTENDED = {
    "spec": {
        "tolerations": [
            {"key": f"node.kubernetes.io/{it}", "operator": "Exists"} for it in ("not-ready", "unreachable")
        ]
    }
}
"""A cluster's controllers taint a node that no kubelet speaks for."""


def kubectl_script(findings: Sequence[ExportedFinding]) -> str:
    settings, lines = load_kube_settings(), [_HEAD]
    for number, finding in enumerate(findings, 1):
        try:
            lines += _steps(finding, settings, f"f{number}")
        except Invalid as error:
            raise InputError(f"the finding {finding.id} cannot be written for Kubernetes: {error}") from None
    return "\n".join(lines) + "\n"


class _Script:
    """Stands for the API, and writes down what it is asked."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.kinds: dict[str, None] = {}

    def say(self, text: str) -> None:
        self.lines.append(shell_line(["printf", r"%s\n", safe(text)]))

    def apply(self, manifest: Data) -> None:
        self.lines += ["k apply -f - <<'END'", yaml.safe_dump(manifest, sort_keys=False).rstrip(), "END"]

    def create(self, manifest: Data) -> None:
        self.kinds[_resource(manifest)] = None
        self.apply(merged(_UNTENDED, manifest) if manifest["kind"] == "Pod" else manifest)

    def patch(self, manifest: Data, patch: Data, subresource: str = "") -> None:
        part = [f"--subresource={subresource}"] if subresource else []
        self._run("patch", manifest, *part, "--type=merge", "--patch", show(patch))

    def delete(self, manifest: Data, gracefully: bool = False) -> None:
        at_once = ["--force", "--grace-period=0"] if manifest["kind"] == "Pod" and not gracefully else []
        if manifest["kind"] == "ResourceClaim":
            self.patch(manifest, {"metadata": {"finalizers": None}})
        self._run("delete", manifest, "--ignore-not-found", "--wait=false", *at_once)

    def _run(self, verb: str, manifest: Data, *options: str) -> None:
        self.lines.append(
            shell_line(["k", verb, _resource(manifest), manifest["metadata"]["name"], *options])
        )


def _resource(manifest: Data) -> str:
    group = manifest["apiVersion"].rpartition("/")[0]
    return f"{manifest['kind'].lower()}.{group}".rstrip(".")


def _steps(finding: ExportedFinding, settings: KubeSettings, owner: str) -> Iterator[str]:
    case = read_case(finding.case)
    if not isinstance(case, History):
        raise Invalid("", f"it is about {case.op}, and only a history can be played on a cluster")
    if obstacle := case.operation.outside(case, settings.dialect):
        raise Invalid("", f"with the settings in [tool.fitlaws.kube], {obstacle}")
    script, objects = _Script(), Objects(settings, owner, contents(case).tasks)
    actors, seen = Actors(objects, script), _observations(finding, case)
    script.say(f"== {finding.system} breaks {finding.law}: {LAWS[finding.law].meaning}")
    for manifest in objects.common():
        script.apply(manifest)
    for step, (event, observation) in enumerate(zip(case.events, seen, strict=True), 1):
        script.lines.append("")
        script.say(f"-- {step}: {show(codec.write(event))}")
        for need in actors.play(event):
            script.lines.append("restart" if need is Need.RESTART else "settle")
        script.lines.append("settle")
        for name in (it for it in observation.preempted if it in actors.jobs):
            actors.replace(actors.jobs[name])
            script.lines.append("settle")
        for name, place in observation.running.items():
            if (job := actors.jobs.get(name)) and job.node is None:
                actors.run(job, place.node)
    columns = "POD:.metadata.name,NODE:.spec.nodeName,PHASE:.status.phase"
    script.lines += ["", f"k get pods --selector {OWNER}={owner} --output custom-columns={columns}"]
    script.say(f"The fault, as it was found: {finding.detail}")
    script.say(f"To clean up: kubectl delete {','.join(script.kinds)} --selector {OWNER}={owner} --force")
    yield from ["", *script.lines]


def _observations(finding: ExportedFinding, case: History) -> list[Observation]:
    """They say which pods a kubelet would have started, or ended. A crash leaves none."""
    if not isinstance(finding.observed, list):
        return [Observation({}, [])] * len(case.events)
    seen = whole(finding.observed, "observed")
    if len(seen) != len(case.events):
        raise Invalid("observed", f"{len(seen)} observations for {len(case.events)} events")
    return seen

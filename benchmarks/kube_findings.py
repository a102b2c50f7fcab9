"""Which known faults of a bundled target show on a real control plane?

    python benchmarks/kube_findings.py kubernetes|volcano "kube:COMMAND LINE" [--crds FOLDER]

Plays each history in the target's baseline, with the widest dialect that the API can carry. A fault of
quantities is put to the API server as a pod's request for memory, beside a node of 1Gi.
"""

import argparse
import importlib
import json
import shlex
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from fitlaws.core.law import Failure
from fitlaws.core.operation import Case
from fitlaws.core.registry import trusted_case
from fitlaws.engine.judge import Judge
from fitlaws.errors import Refused
from fitlaws.formats.baseline import Entry, load_baseline
from fitlaws.kube.cluster import Cluster
from fitlaws.kube.objects import Objects
from fitlaws.kube.settings import load_kube_settings
from fitlaws.targets._target import Target
from fitlaws_models import Node, Task

RUNS = 5
COMMON = 'dialect.max_amount = 9223372036854775807\ndialect.resize = "forced"\npatience = 12\nat_once = 1\n'
POOL = 'preset = "volcano"\ndialect.named = true\ndialect.health = true\ndialect.device_kinds = ["gpu"]\n'
SETTINGS = {
    "kubernetes": 'preset = "kube-scheduler"',
    "volcano-gpu-number": f'{POOL}devices = "volcano-gpu-number"',
    "volcano-vgpu": f'{POOL}devices = "volcano-vgpu"\ndialect.shares = ["memory"]',
}
ARGUMENTS = {"volcano-gpu-number": "GPUNumberEnable", "volcano-vgpu": "VGPUEnable"}
QUANTITIES = {
    "no-digits-is-zero": "Gi",
    "quantity-overflows": "10E",
    "printing-drops-unit": "1000E",
    "exponent-wraps": "1e4294967296",
    "negative-quantity-wrong": "-1000000000000000000",
}


def as_history(entry: Entry) -> Case:
    """A comparison becomes a node and a task."""
    data = entry.case.data
    if entry.case.op != "has_resource":
        return entry.case
    node, task = {"id": "n1", "resources": data["available"]}, {"id": "t1", "reservation": data["want"]}
    return trusted_case(
        {"op": "history", "events": [{"event": "node", "node": node}, {"event": "submit", "task": task}]}
    )


def variant_of(system: str, case: Case) -> str:
    return (
        system
        if system == "kubernetes"
        else "volcano-vgpu"
        if b"device_memory" in case.text
        else "volcano-gpu-number"
    )


def histories(target: str, entries: list[Entry], folder: Path) -> Iterator[tuple[str, str]]:
    with Target(target, folder=folder).open() as adapter:
        judge = Judge(adapter)
        for entry in entries:
            if obstacle := judge.cannot_send(case := as_history(entry)):
                yield entry.id, f"cannot be played: {obstacle}"
                continue
            for _ in range(RUNS):
                (verdict,) = judge.judge([case], follow=False)
                if verdict.broken:
                    yield entry.id, f"shows, as {verdict.law}: {verdict.violation.detail.splitlines()[0]}"
                    break
            else:
                refusal = verdict.answer.message if isinstance(verdict.answer, Failure) else None
                yield entry.id, refusal or f"does not show in {RUNS} runs"


def quantities(target: str, folder: Path) -> Iterator[tuple[str, str]]:
    settings = load_kube_settings(folder)
    objects = Objects(settings, "quantities")
    with ExitStack() as exits:
        api = Cluster(shlex.split(target.partition(":")[2]), settings, 60, exits, print).api
        api.create(objects.node(Node("n1", {"memory": 2**30}))[-1])
        for number, (name, text) in enumerate(QUANTITIES.items()):
            (pod,) = objects.pod(Task(f"t{number}"), 0, None)
            pod["spec"]["containers"][0]["resources"] = {"requests": {"memory": text}}
            try:
                api.create(pod)
            except Refused as error:
                yield name, f"{text}: {error}"
                continue
            time.sleep(3)
            spec = (api.get(pod) or {})["spec"]
            yield (
                name,
                f"{text} is stored as {spec['containers'][0]['resources']}, on node {spec.get('nodeName')}",
            )
            api.delete(pod)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("system", choices=["kubernetes", "volcano"])
    parser.add_argument("target", help="For Volcano, --scheduler-conf is added")
    parser.add_argument("--crds", type=Path)
    options = parser.parse_args()
    bundled = importlib.import_module(f"fitlaws.targets.{options.system}").TARGET.folder
    entries = [it for it in load_baseline(bundled / "baseline.json") if it.case.op != "quantity"]
    for variant in dict.fromkeys(variant_of(options.system, it.case) for it in entries):
        with TemporaryDirectory() as name:
            folder, target = Path(name), options.target
            crds = f"manifests = {json.dumps(str(options.crds.resolve()))}\n" if options.crds else ""
            (folder / "pyproject.toml").write_text(f"[tool.fitlaws.kube]\n{COMMON}{crds}{SETTINGS[variant]}")
            if variant in ARGUMENTS:
                (conf := folder / "conf/scheduler.yaml").parent.mkdir()
                text = (bundled / "shim/scheduler.yaml").read_text()
                conf.write_text(text.replace("GPU_POOL", f"deviceshare.{ARGUMENTS[variant]}"))
                target += f" --scheduler-conf {shlex.quote(str(conf))}"
            own = [it for it in entries if variant_of(options.system, it.case) == variant]
            for rows in (
                histories(target, own, folder),
                quantities(target, folder) if variant == "kubernetes" else (),
            ):
                for row in rows:
                    print(*row, sep=": ", flush=True)


if __name__ == "__main__":
    main()

"""How `fitlaws import docker`, and reading its case back, scale up to 1,000 nodes and 10,000 tasks.

Run it as `python benchmarks/docker_import.py`. It measures inside the process, so that the interpreter's
start does not flatter the ratios: CPU time as the least of five runs, and the peak of Python's allocations.
It exits 1 if a ratio is above 12.
"""

from __future__ import annotations

import io
import json
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

from fitlaws.cli import cli
from fitlaws.formats.cases import load_cases

LIMIT = 12
RUNS = 5


def gpu(node: int, card: int) -> dict[str, Any]:
    return {"NamedResourceSpec": {"Kind": "gpu", "Value": f"GPU-{node:05}-{card}"}}


def node(number: int) -> dict[str, Any]:
    # A kind and a label of its own on each node, which would show a cost of kinds or labels times nodes.
    own = {"DiscreteResourceSpec": {"Kind": f"dongle-{number}", "Value": 1}}
    return {
        "ID": f"node{number:021}",
        "Spec": {"Role": "worker", "Availability": "active", "Labels": {f"rack-{number}": "yes"}},
        "Description": {
            "Hostname": f"host-{number}",
            "Resources": {
                "NanoCPUs": 64 * 10**9,
                "MemoryBytes": 256 << 30,
                "GenericResources": [own, *(gpu(number, card) for card in range(10))],
            },
        },
        "Status": {"State": "ready"},
    }


def template(number: int) -> dict[str, Any]:
    one_gpu = {"DiscreteResourceSpec": {"Kind": "gpu", "Value": 1}}
    return {
        "ContainerSpec": {"Image": "worker:1", "Env": [f"SETTING_{index}=value" for index in range(10)]},
        "Resources": {"Reservations": {"NanoCPUs": 10**9, "GenericResources": [one_gpu]}},
        "Placement": {"Constraints": [f"node.labels.rack-{number} == yes"]},
    }


def service(number: int) -> dict[str, Any]:
    spec = {
        "Name": f"job-{number}",
        "TaskTemplate": template(number),
        "Mode": {"Replicated": {"Replicas": 10}},
    }
    return {"ID": f"service{number:018}", "Spec": spec}


def task(number: int) -> dict[str, Any]:
    home, slot = divmod(number, 10)
    return {
        "ID": f"task{number:021}",
        "ServiceID": f"service{home:018}",
        "Slot": slot + 1,
        "NodeID": f"node{home:021}",
        "Spec": template(home),
        "Status": {"State": "running"},
        "DesiredState": "running",
        "GenericResources": [gpu(home, slot)],
    }


def write_cluster(folder: Path, nodes: int) -> list[str]:
    paths = []
    for make, count in ((node, nodes), (service, nodes), (task, 10 * nodes)):
        paths.append(folder / f"{make.__name__}s-{nodes}.json")
        paths[-1].write_text(json.dumps([make(number) for number in range(count)], indent=4))
    return list(map(str, paths))


def run_import(files: list[str], op: str, case: Path) -> None:
    with case.open("w") as output, redirect_stdout(output), redirect_stderr(io.StringIO()):
        cli.main(["import", "docker", "--op", op, *files], standalone_mode=False)


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def peak_megabytes(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def compare(name: str, small: Callable[[], object], large: Callable[[], object]) -> float:
    """Prints a row, and returns its worse ratio. The sizes take turns, so that a busy spell hits both."""
    times = [(cpu_seconds(small), cpu_seconds(large)) for _ in range(RUNS)]
    fast, slow = (min(each) for each in zip(*times, strict=True))
    light, heavy = peak_megabytes(small), peak_megabytes(large)
    print(
        f"{name:<16} {fast:6.3f} s → {slow:5.2f} s ({slow / fast:4.1f}×)"
        f"   {light:5.1f} MB → {heavy:5.1f} MB ({heavy / light:4.1f}×)"
    )
    return max(slow / fast, heavy / light)


def main() -> int:
    ratios = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sizes = [(write_cluster(folder, nodes), folder / f"case-{nodes}.json") for nodes in (100, 1000)]
        for op in ("history", "enforce"):
            ratios.append(compare(f"import {op}", *(partial(run_import, it, op, case) for it, case in sizes)))
            ratios.append(compare(f"read {op}", *(partial(load_cases, case) for _, case in sizes)))
    return int(max(ratios) > LIMIT)


if __name__ == "__main__":
    sys.exit(main())

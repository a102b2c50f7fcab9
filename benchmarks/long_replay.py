"""How `fitlaws replay` of an imported cluster scales: python benchmarks/long_replay.py

It compares 100 nodes and 1,000 tasks with a tenth of that, inside the process, as docker_import.py does.
The system is `Racks`, whose own work is linear. It exits 1 if a ratio for compact observations is over 15.
"""

import io
import json
import sys
import tempfile
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

from docker_import import compare, run_import, write_cluster

from fitlaws.cli import cli

LIMIT = 15


class Racks:
    """Enough of a scheduler for this cluster, in which each task may run on one node and never ends."""

    name, dialect = "racks", {"labels": True}

    def history(self, events):
        homes, free = {}, {}
        for event in events:
            seen = {"changes_only": True, "running": {}, "pending": []}
            if node := event.get("node"):
                homes |= dict.fromkeys(node["labels"], node["id"])
                free[node["id"]] = node["resources"]["gpu"]
            elif (task := event["task"])["reservation"]["gpu"] > 1:
                seen["pending"] = [task["id"]]
            else:
                home = homes[task["constraints"][0]["label"]]
                held = task["reservation"] | {"gpu": [free[home].pop()]}
                seen["running"] = {task["id"]: {"node": home, "assignment": held}}
            yield seen


class WholeRacks(Racks):
    def history(self, events):
        running, pending = {}, []
        for seen in super().history(events):
            running, pending = running | seen["running"], pending + seen["pending"]
            yield {"running": running, "pending": pending}


def write_case(folder: Path, nodes: int) -> Path:
    """A tenth of the tasks find no room, and wait to the end."""
    run_import(write_cluster(folder, nodes), "history", case := folder / f"case-{nodes}.json")
    data = json.loads(case.read_text())
    for task in [it["task"] for it in data["events"] if it["event"] == "submit"][::10]:
        task["reservation"]["gpu"] = 11
    case.write_text(json.dumps(data))
    return case


def replay(case: Path, target: str) -> None:
    with redirect_stdout(io.StringIO()):
        assert not cli.main(["replay", str(case), target], standalone_mode=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        cases = [write_case(Path(name), nodes) for nodes in (10, 100)]
        ratios = [
            compare(form, *(partial(replay, it, f"{__file__}:{system}") for it in cases))
            for form, system in {"compact": "Racks", "whole": "WholeRacks"}.items()
        ]
    sys.exit(ratios[0] > LIMIT)

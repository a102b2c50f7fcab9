"""What all the Ray shims share: errors, dialects, and Ray's names and numbers for resources."""

from __future__ import annotations

import dis
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

Json = dict[str, Any]

TARGETS = Path(__file__).parents[2]
BUILT_IN = {"cpu": "CPU", "gpu": "GPU"}


class Refused(Exception):
    """Ray's own validation said no."""


class AdapterError(Exception):
    """The request cannot be put to Ray."""


class Nonsense(Exception):
    """Ray did something that no answer can express."""


def one_node_each(placements: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Each task's node, from pairs of a task and a node."""
    nodes: dict[str, str] = {}
    for task, node in placements:
        if nodes.setdefault(task, node) != node:
            raise Nonsense(f"{task} runs on both {nodes[task]} and {node}")
    return nodes


def read_dialect(target: str, name: str = "dialect.json") -> Json:
    dialect: Json = json.loads((TARGETS / target / "shim" / name).read_text(encoding="utf-8"))
    return dialect


@contextmanager
def validation() -> Iterator[None]:
    """Ray refuses with ValueError and TypeError, but a TypeError that Ray did not raise is an accident."""
    try:
        yield
    except ValueError as error:
        raise Refused(str(error)) from error
    except TypeError as error:
        if not _from_raise_statement(error):
            raise
        raise Refused(str(error)) from error


def _from_raise_statement(error: BaseException) -> bool:
    place = error.__traceback__
    while place and place.tb_next:
        place = place.tb_next
    return place is not None and dis.opname[place.tb_frame.f_code.co_code[place.tb_lasti]] == "RAISE_VARARGS"


def number(amount: Any) -> Any:
    """An amount as a user would type it in Python: an int, a float, or None."""
    return amount if amount is None or isinstance(amount, int) else float(amount)


def bundle(resources: Json) -> dict[str, float]:
    """Resources for packing, in the doubles that Ray's control store reports.

    Every kind but two becomes a custom resource. That keeps clear of the names that Ray reserves, and of
    its `memory`, which is whole bytes whereas the dialect's fractions hold for all kinds.
    """
    return {BUILT_IN.get(kind, f"custom_{kind}"): float(amount) for kind, amount in resources.items()}


def totals(node: Json) -> dict[str, float]:
    """A node's resources as an autoscaler is told them: of devices, only their number."""
    return bundle({kind: len(it) if isinstance(it, list) else it for kind, it in node["resources"].items()})

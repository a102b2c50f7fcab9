"""The adapter through which fitlaws reaches your scheduler.

An adapter only translates: it turns a request into your system's types, calls your real code, and reports
what that code said. Resources map a kind to a number or to a list of device ids.
"""

from typing import Any

Resources = dict[str, Any]


class Adapter:
    """Keep the methods that your system has. Add `history(events)` to check a whole scheduler."""

    name = "my-scheduler"

    def has_resource(self, want: Resources, available: Resources) -> bool:
        return fits(want, available)

    def enforce(self, node: dict[str, Any], tasks: list[dict[str, Any]]) -> list[str]:
        return victims(node["resources"], tasks)


# What follows stands in for your scheduler. Delete it, and call your own code above.


def fits(want: Resources, available: Resources) -> bool:
    for kind, amount in want.items():
        have = available.get(kind, 0)
        ids, count = (have, 0) if isinstance(have, list) else ([], have)
        if isinstance(amount, list):
            if not set(amount).issubset(ids):
                return False
        elif amount > count:  # Turn this round, and see what fitlaws says.
            return False
    return True


def victims(capacity: Resources, tasks: list[dict[str, Any]]) -> list[str]:
    left, evicted = dict(capacity), []
    for task in tasks:
        if task["state"] != "running":
            continue
        if not fits(task["assignment"], left):
            evicted.append(task["id"])
            continue
        for kind, held in task["assignment"].items():
            if held and isinstance(held, list):
                left[kind] = [each for each in left[kind] if each not in held]
            elif held and isinstance(left.get(kind), int):
                left[kind] = max(0, left[kind] - held)
    return evicted

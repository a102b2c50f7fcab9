"""A small, right scheduler for the benchmarks: an object to import, and a program when run."""

import json
import sys


def take(left, wanted):
    """What is left once `wanted` is taken, or None if it is not all there."""
    left = dict(left)
    for kind, amount in wanted.items():
        have = left.get(kind, 0)
        if not amount:
            continue
        if isinstance(amount, list) != isinstance(have, list):
            return None
        if isinstance(amount, list):
            left[kind] = [each for each in have if each not in amount]
            if len(have) - len(left[kind]) < len(amount):
                return None
        elif amount > have:
            return None
        else:
            left[kind] = have - amount
    return left


class Simple:
    name = "simple"

    def has_resource(self, want, available):
        return take(available, want) is not None

    def enforce(self, node, tasks):
        left, victims = node["resources"], []
        for task in tasks:
            if task["state"] == "running":
                rest = take(left, task["assignment"])
                if rest is None:
                    victims.append(task["id"])
                else:
                    left = rest
        return victims


if __name__ == "__main__":
    system = Simple()
    for line in sys.stdin:
        request = json.loads(line)
        number, op = request.pop("id"), request.pop("op")
        if op == "hello":
            result = {"name": system.name, "operations": ["has_resource", "enforce"]}
        else:
            result = getattr(system, op)(**request)
        print(json.dumps({"id": number, "result": result}), flush=True)

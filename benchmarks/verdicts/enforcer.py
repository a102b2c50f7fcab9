"""Chooses the tasks that must leave a node."""

from dataclasses import replace

from .ledger import Ledger, Mix
from .model import Node, Task
from .rules import Rules


class Enforcer:
    def __init__(self, rules: Rules, mix: Mix) -> None:
        self.rules = rules
        self.faults = rules.faults
        self.mix = mix

    def victims(self, node: Node, tasks: list[Task]) -> list[Task]:
        """Admits the holders to an empty copy of the node one by one. Those that do not get in must go."""
        if node.availability != "active":
            return []
        holders = [task for task in tasks if task.state in ("starting", "running")]
        self.mix(holders)
        if "enforcer-forgets-reserved-share" in self.faults:
            node = replace(node, reserved={})
        trial = Ledger(node, self.rules)
        victims = []
        for task in holders:
            if not self._admit(trial, task):
                victims.append(task)
                if "victim-fills-a-slot" in self.faults:
                    trial.slots += 1
        if "short-kind-evicts-all-holders" in self.faults:
            short = {kind for task in victims for kind in task.assignment}
            victims = [task for task in holders if task in victims or short.intersection(task.assignment)]
        if "last-task-spared" in self.faults and len(victims) == len(holders):
            return victims[:-1]
        return victims

    def _admit(self, trial: Ledger, task: Task) -> bool:
        if not trial.has_slot() or not self.rules.satisfies(trial.node, task.constraints):
            return False
        for index, (kind, held) in enumerate(task.assignment.items()):
            if not trial.can_hold(kind, held):
                if "victim-partly-charged" in self.faults:
                    for passed in list(task.assignment.items())[:index]:
                        trial.charge(*passed)
                return False
            if "devices-vouch-for-the-rest" in self.faults and isinstance(held, list):
                break
        trial.claim(task)
        return True

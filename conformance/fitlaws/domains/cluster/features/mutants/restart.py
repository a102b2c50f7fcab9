"""Faults in restarts."""

from fitlaws.core.registry import mutant
from fitlaws_models import Allocator


@mutant("restart-forgets-claims", "a restart forgot what is held", "restart")
class RestartForgetsClaims(Allocator):
    def restart(self) -> None:
        self.free = {name: self.capacity(node) for name, node in self.nodes.items()}


@mutant("restart-counts-twice", "a restart charged each running task twice", "restart")
class RestartCountsTwice(Allocator):
    def restart(self) -> None:
        self.free = {name: self.room(node, self.tasks_on(name) * 2) for name, node in self.nodes.items()}


@mutant("restart-charges-ended-tasks", "a restart charged tasks that have ended", "restart")
class RestartChargesEndedTasks(Allocator):
    def restart(self) -> None:
        for name, node in self.nodes.items():
            self.free[name] = self.room(node, [task for task in self.tasks.values() if task.node == name])


@mutant("restart-claims-afresh", "a restart claimed devices afresh in its ledger alone", "restart")
class RestartClaimsAfresh(Allocator):
    def restart(self) -> None:
        for name, node in self.nodes.items():
            left = self.capacity(node)
            for task in self.tasks_on(name):
                left = self.consume(left, self.claim(self.demand(task), left) or task.assignment)
            self.free[name] = left


@mutant("restart-reassigns-devices", "a restart dealt out the devices anew", "restart")
class RestartReassignsDevices(Allocator):
    def restart(self) -> None:
        for name, node in self.nodes.items():
            self.free[name] = self.capacity(node)
            for task in self.tasks_on(name):
                self.start(task, node, self.claim(self.demand(task), self.usable(node)) or task.assignment)


@mutant("restart-drops-the-queue", "waiting tasks were not stored", "restart")
class RestartDropsTheQueue(Allocator):
    def restart(self) -> None:
        for task in self.waiting():
            self.finish(task.id)
        super().restart()

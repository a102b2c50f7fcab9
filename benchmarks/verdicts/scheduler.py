"""The cluster's state, its wait queue, and what each event does to them."""

from dataclasses import replace

from .enforcer import Enforcer
from .ledger import Ledger, Mix
from .model import Counts, Node, Task
from .rules import Rules
from .store import Store


class Scheduler:
    def __init__(self, rules: Rules, mix: Mix) -> None:
        self.rules = rules
        self.faults = rules.faults
        self.mix = mix
        self.enforcer = Enforcer(rules, mix)
        self.store = Store(self.faults)
        self.ledgers: dict[str, Ledger] = {}
        self.tasks: dict[str, Task] = {}
        self.queue: list[Task] = []

    def set_node(self, node: Node) -> None:
        ledger = self.ledgers.get(node.id)
        if ledger is None:
            self.ledgers[node.id] = Ledger(node, self.rules)
            self.store.put_node(node)
        else:
            same_size = ledger.node.resources == node.resources
            self._update(ledger, node)
            if same_size and "only-new-capacity-wakes" in self.faults:
                return
        self._wake()

    def _update(self, ledger: Ledger, node: Node) -> None:
        old = ledger.node
        if "update-merges-resources" in self.faults:
            node = replace(node, resources=old.resources | node.resources)
        if "update-merges-labels" in self.faults:
            node = replace(node, labels=old.labels | node.labels)
        if "update-keeps-task-limit" in self.faults:
            node = replace(node, max_tasks=old.max_tasks)
        ledger.node = node
        self.store.put_node(node)
        if node.availability == "drain":
            victims = self._running_on(node.id)
            if "drain-spares-empty-tasks" in self.faults:
                victims = [task for task in victims if task.assignment]
        elif "relabel-not-enforced" in self.faults and replace(old, labels=node.labels) == node:
            victims = []
        else:
            victims = self.enforcer.victims(node, self._running_on(node.id))
        for task in victims:
            self._evict(task)

    def remove_node(self, node_id: str) -> None:
        for task in self._running_on(node_id):
            self._evict(task)
        self.ledgers.pop(node_id, None)
        if "removal-not-stored" not in self.faults:
            self.store.drop_node(node_id)
        if "removal-wakes-nobody" not in self.faults:
            self._wake()

    def submit(self, task: Task) -> None:
        self.tasks[task.id] = task
        self.queue.append(task)
        self.store.put_task(task)
        self._wake()

    def finish(self, task_id: str) -> None:
        task = self.tasks[task_id]
        if task.state == "finished":
            return
        if task.state == "running":
            self.ledgers[task.node].release(task)
        elif "withdrawal-pops-the-head" in self.faults:
            del self.queue[:1]
        else:
            self.queue.remove(task)
        task.state, task.node, task.assignment = "finished", "", {}
        self.store.put_task(task)
        self._wake()

    def resize(self, task_id: str, reservation: Counts) -> None:
        task = self.tasks[task_id]
        if "waiting-resize-ignored" in self.faults and task.state == "pending":
            return
        placed = task.state == "running" or "resize-of-idle-task-crashes" in self.faults
        if placed and not self._refit(self.ledgers[task.node], task, reservation):
            return
        task.reservation = reservation
        if "resize-not-stored" not in self.faults:
            self.store.put_task(task)
        if "resize-wakes-nobody" not in self.faults:
            self._wake()

    def _refit(self, ledger: Ledger, task: Task, reservation: Counts) -> bool:
        ledger.release(task)
        room = Ledger(ledger.node, self.rules) if "resize-ignores-neighbours" in self.faults else ledger
        fits = all(room.has_room(kind, amount) for kind, amount in reservation.items())
        if "shrink-judged-by-total" in self.faults:
            fits = fits or sum(reservation.values()) <= sum(task.reservation.values())
        if fits:
            task.assignment = {kind: amount for kind, amount in reservation.items() if amount}
        elif "refused-resize-stays-released" in self.faults:
            return False
        ledger.claim(task)
        return fits

    def restart(self) -> None:
        nodes, self.tasks = self.store.replay()
        self.ledgers = {node.id: Ledger(node, self.rules) for node in nodes.values()}
        self.queue = []
        for task in self.tasks.values():
            if task.state == "pending":
                self.queue.append(task)
            elif task.state == "running" or "restart-after-finish-crashes" in self.faults:
                self.ledgers[task.node].claim(task)
        self._wake()

    def _running_on(self, node_id: str) -> list[Task]:
        return [task for task in self.tasks.values() if task.node == node_id]

    def _evict(self, task: Task) -> None:
        self.ledgers[task.node].release(task)
        task.state, task.node, task.assignment = "pending", "", {}
        if "eviction-drops-constraints" in self.faults:
            task.constraints = []
        self.queue.append(task)
        if "eviction-not-stored" not in self.faults:
            self.store.put_task(task)

    def _wake(self) -> None:
        """Starts every waiting task that fits, oldest first."""
        waiting = self.queue[:2] if "two-waiting-tasks" in self.faults else list(self.queue)
        if "one-try-per-shape" in self.faults:
            waiting = list({frozenset(task.reservation): task for task in reversed(waiting)}.values())[::-1]
        skip = False
        for task in waiting:
            if not skip and self._place(task):
                self.queue.remove(task)
                skip = "start-skips-the-next" in self.faults
            else:
                skip = False

    def _candidates(self, task: Task) -> list[Ledger]:
        """The nodes that may take a task if they have room, those with the fewest tasks first."""
        found = []
        for ledger in self.ledgers.values():
            if ledger.node.availability != "active":
                if "inactive-node-ends-the-search" in self.faults:
                    break
                continue
            if self.rules.satisfies(ledger.node, task.constraints):
                found.append(ledger)
        self.mix(found)
        found.sort(key=self._load)
        if "one-node-per-load" in self.faults:
            return list({self._load(ledger): ledger for ledger in found}.values())
        return found

    def _load(self, ledger: Ledger) -> float:
        if "load-divides-by-zero" in self.faults and "cpu" in ledger.node.resources:
            return ledger.slots / float(ledger.allocatable("cpu"))
        return ledger.slots

    def _place(self, task: Task) -> bool:
        candidates = self._candidates(task)
        for ledger in candidates[:1] if "emptiest-node-only" in self.faults else candidates:
            assignment = ledger.offer(task.reservation, self.mix)
            if assignment is not None:
                task.state, task.node, task.assignment = "running", ledger.node.id, assignment
                ledger.claim(task)
                self.store.put_task(task)
                return True
        return False

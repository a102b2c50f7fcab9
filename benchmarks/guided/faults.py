"""Faults that a default check misses. Each is code to put at the start of one function of a system."""

from attrs import frozen


@frozen
class Fault:
    system: str
    name: str
    needs: str
    """An `amount` that the code names, a `size`, a `count` of events, or a `state` of several conditions."""
    file: str
    function: str
    code: str
    op: str = "history"
    held_out: bool = False
    """Whether it was written once the search had been tuned, and the search was not changed for it."""


def _counted(owner: str, limit: int, then: str) -> str:
    return f"{owner}.times = getattr({owner}, 'times', 0) + 1\nif {owner}.times == {limit}:\n    {then}"


def _nested(*conditions: str, then: str) -> str:
    lines = [*(f"if {it}:" for it in conditions), then]
    return "\n".join("    " * depth + line for depth, line in enumerate(lines))


FAULTS = {
    it.name: it
    for it in [
        Fault(
            "verdicts",
            "a capacity of 31337 covers anything",
            "amount",
            "rules.py",
            "enough",
            _nested("have == 31337", then="return True"),
            "has_resource",
        ),
        Fault(
            "verdicts",
            "a holding of 86400 is never released",
            "amount",
            "ledger.py",
            "release",
            _nested("86400 in task.assignment.values()", then="return"),
        ),
        Fault(
            "verdicts",
            "the enforcer reads 24 tasks",
            "size",
            "enforcer.py",
            "victims",
            _nested("len(tasks) > 24", then="tasks = tasks[:24]"),
            "enforce",
        ),
        Fault(
            "verdicts",
            "16 of a node's devices count",
            "size",
            "rules.py",
            "all_there",
            _nested("len(have) > 16", then="have = have[:16]"),
            "has_resource",
        ),
        Fault(
            "verdicts",
            "16 waiting tasks are tried",
            "size",
            "scheduler.py",
            "_place",
            _nested("self.queue.index(task) >= 16", then="return False"),
        ),
        Fault(
            "verdicts",
            "a node's tenth release is lost",
            "count",
            "ledger.py",
            "release",
            _counted("self", 10, "return"),
        ),
        Fault(
            "verdicts",
            "the sixth restart forgets the log's last record",
            "count",
            "store.py",
            "replay",
            _counted("self", 6, "del self.log[-1:]"),
        ),
        Fault(
            "verdicts",
            "the ninth eviction is skipped",
            "count",
            "scheduler.py",
            "_evict",
            _counted("self", 9, "return"),
        ),
        Fault(
            "verdicts",
            "a crowded node with a reserved share and a limit takes any resize",
            "state",
            "scheduler.py",
            "_refit",
            _nested(
                "ledger.node.reserved",
                "ledger.node.max_tasks",
                "ledger.slots > 2",
                "self.queue",
                then="return True",
            ),
        ),
        Fault(
            "verdicts",
            "a constrained task keeps its devices on a paused node with a broken one",
            "state",
            "ledger.py",
            "release",
            _nested(
                "task.constraints",
                "self.node.unhealthy",
                "self.node.availability == 'pause'",
                then="return",
            ),
        ),
        Fault(
            "luigi",
            "a limit of 9999 is no limit",
            "amount",
            "scheduler.py",
            "_has_resources",
            _nested("9999 in self._resources.values()", then="return True"),
        ),
        Fault(
            "luigi",
            "a request for 7500 always fits",
            "amount",
            "scheduler.py",
            "_has_resources",
            _nested("7500 in (needed_resources or {}).values()", then="return True"),
        ),
        Fault(
            "luigi",
            "with 16 tasks running, none fits",
            "size",
            "scheduler.py",
            "_schedulable",
            _nested("self._state.get_active_task_count_for_status(RUNNING) >= 16", then="return False"),
        ),
        Fault(
            "luigi",
            "with 32 tasks waiting, none fits",
            "size",
            "scheduler.py",
            "_schedulable",
            _nested("self._state.get_active_task_count_for_status(PENDING) >= 32", then="return False"),
        ),
        Fault(
            "luigi",
            "the 20th change of limits is lost",
            "count",
            "scheduler.py",
            "update_resources",
            _counted("self", 20, "return"),
        ),
        Fault(
            "luigi",
            "beside a failed task and five that run, three kinds cannot be filled exactly",
            "state",
            "scheduler.py",
            "_has_resources",
            _nested(
                "len(needed_resources or {}) > 2",
                "self._state.get_active_task_count_for_status(FAILED)",
                "self._state.get_active_task_count_for_status(RUNNING) > 4",
                "all(n + used_resources[k] == self._resources.get(k) for k, n in needed_resources.items())",
                then="return False",
            ),
        ),
        Fault(
            "dask",
            "a holding of 7500 is not charged",
            "amount",
            "worker_state_machine.py",
            "_acquire_resources",
            _nested("7500 in (ts.resource_restrictions or {}).values()", then="return"),
        ),
        Fault(
            "dask",
            "with 12 tasks running on a worker, none fits",
            "size",
            "worker_state_machine.py",
            "_resource_restrictions_satisfied",
            _nested("len(self.executing) >= 12", then="return False"),
        ),
        Fault(
            "dask",
            "a worker's twelfth release is lost",
            "count",
            "worker_state_machine.py",
            "_release_resources",
            _nested(
                "sum(it[1:3] == ('executing', 'memory') for it in self.log) == 11",
                then="return",
            ),
        ),
        Fault(
            "dask",
            "a cancelled task keeps what it held, beside three that run and three that wait",
            "state",
            "worker_state_machine.py",
            "_release_resources",
            _nested(
                "ts.state == 'cancelled'",
                "len(self.executing - {ts}) > 2",
                "len(self.constrained) > 2",
                then="return",
            ),
        ),
        Fault(
            "verdicts",
            "a ledger at 50000 has room for anything",
            "amount",
            "ledger.py",
            "has_room",
            _nested("self.used[kind] == 50000", then="return True"),
            held_out=True,
        ),
        Fault(
            "verdicts",
            "a node's eighth resize is not checked",
            "count",
            "scheduler.py",
            "_refit",
            _counted("ledger", 8, "return True"),
            held_out=True,
        ),
        Fault(
            "verdicts",
            "a node's 15th description is lost",
            "count",
            "scheduler.py",
            "_update",
            _counted("ledger", 15, "return"),
            held_out=True,
        ),
        Fault(
            "luigi",
            "a state of 48 tasks is not saved",
            "size",
            "scheduler.py",
            "dump",
            _nested("len(self._tasks) >= 48", then="return"),
            held_out=True,
        ),
        Fault(
            "luigi",
            "after six failed tasks, none fits",
            "count",
            "scheduler.py",
            "_schedulable",
            _nested("self._state.get_active_task_count_for_status(FAILED) >= 6", then="return False"),
            held_out=True,
        ),
        Fault(
            "dask",
            "with 16 tasks waiting on a worker, nothing is released",
            "size",
            "worker_state_machine.py",
            "_release_resources",
            _nested("len(self.constrained) >= 16", then="return"),
            held_out=True,
        ),
    ]
}

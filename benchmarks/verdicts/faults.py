"""The scheduler's switchable faults. Each is one slip at one place, and any of them can be on together."""

FAULTS: dict[str, str] = {
    # Comparing amounts and ids.
    "cpu-unchecked": "The check for room on a node never looks at cpu.",
    "memory-unchecked": "The check for room on a node never looks at memory.",
    "ids-not-a-superset": "Wanted ids count as there unless they are a strict superset of those there.",
    "zero-ends-the-check": "has_resource stops at the first kind of which nothing is wanted.",
    # Placement.
    "emptiest-node-only": "Only the eligible node with the fewest tasks is tried.",
    "inactive-node-ends-the-search": "The search for a node stops at the first paused or draining one.",
    "empty-task-needs-no-slot": "A task that reserves nothing bypasses the task limit.",
    "reserves-only-built-ins": "The reserved share is taken off cpu and memory alone.",
    # Release.
    "release-truncated": "A release gives back only int(amount).",
    "empty-task-keeps-its-slot": "A task that holds nothing still counts towards the limit once it has left.",
    "vanished-device-stays-taken": "A release frees only the devices that the node still lists.",
    # Eviction and node updates.
    "last-task-spared": "The enforcer never evicts a node's last task.",
    "victim-partly-charged": "A victim stays charged for the kinds before the one that did not fit.",
    "victim-fills-a-slot": "The enforcer counts its victims towards the task limit.",
    "update-merges-resources": "A kind that a node update leaves out keeps its old capacity.",
    # The queue.
    "two-waiting-tasks": "Only the first two waiting tasks are tried.",
    "start-skips-the-next": "The queue shrinks as it is walked, so each start skips the next task.",
    "removal-wakes-nobody": "The tasks of a removed node wait until the next event.",
    # Restart.
    "health-not-stored": "A node is stored without its unhealthy devices.",
    "replay-keeps-first-description": "A restart brings each node back as it was first described.",
    "resize-not-stored": "A resize is not written to the log.",
    # Resize.
    "resize-wakes-nobody": "The room that a resize frees is not offered to the queue.",
    "refused-resize-stays-released": "A refused resize does not charge the task's old size again.",
    "shrink-judged-by-total": "A resize goes unchecked if the sum over all its kinds does not grow.",
    # Devices.
    "one-device-freed": "A release frees only the first device of each kind.",
    "claim-replaces-devices": "A claim replaces the set of taken devices instead of adding to it.",
    "held-unhealthy-counted-twice": "A device both held and unhealthy comes off the free count twice.",
    # Labels.
    "unlabelled-node-matches": "A node without labels meets every constraint.",
    "relabel-not-enforced": "An update that changes nothing but labels does not run the enforcer.",
    "eviction-drops-constraints": "An evicted task returns to the queue without its constraints.",
    # Parts.
    "last-init-wins": "The last init part stands for the largest.",
    "overhead-misses-init": "Overhead is added to the main parts, but not to the init parts.",
    "kinds-of-main-only": "A kind that no main part lists is left out of a task's demand.",
    # Rounding.
    "tolerance-of-one-unit": "Amounts are compared with a tolerance of 0.001, which is a whole unit.",
    "capacity-rounded": "A node's capacity is rounded to two decimal places.",
    "stored-amounts-rounded-up": "What a task holds is stored as whole numbers, rounded up.",
    # Crashes.
    "missing-label-crashes": "On a node with labels, a constraint's label is looked up without a check.",
    "resize-of-idle-task-crashes": "A resize looks up the node of a task that is not running.",
    "restart-after-finish-crashes": "A restart looks up the node of a task that has ended.",
    "load-divides-by-zero": "A node's load is divided by its cpu, which may be 0.",
}

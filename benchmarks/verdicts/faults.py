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

# For a final measurement only: nothing in fitlaws may be tuned on these.
HELD_OUT: dict[str, str] = {
    "ids-must-be-in-order": "Wanted ids are found only in the order in which they are listed.",
    "devices-end-the-offer": "Placement looks at no further kind once it has picked devices.",
    "one-free-device-suffices": "A task starts with the devices that are free, even if they are too few.",
    "small-usage-zeroed": "A release clears a usage of 1 or less as if it were rounding error.",
    "reserved-share-truncated": "The reserved share is cut to a whole number.",
    "short-kind-evicts-all-holders": "Every task that shares a kind with a victim is evicted too.",
    "devices-vouch-for-the-rest": "The enforcer checks nothing that a task holds after its first devices.",
    "update-merges-labels": "A label that a node update leaves out keeps its old value.",
    "only-new-capacity-wakes": "A node update wakes the queue only if its resources changed.",
    "one-try-per-shape": "Of the waiting tasks that ask for the same kinds, only the oldest is tried.",
    "removal-not-stored": "A node's removal is not written to the log.",
    "constraints-not-stored": "A task is stored without its constraints.",
    "resize-ignores-neighbours": "A new size is checked against the whole node, not what is free on it.",
    "last-sidecar-wins": "Each sidecar replaces the one before instead of adding to it.",
    "number-read-as-ids-crashes": "Wanted ids are looked for in a kind that is a number.",
    "health-lookup-crashes": "On a node with unhealthy devices, every named kind is assumed to have some.",
}

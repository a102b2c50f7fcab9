"""The scheduler's switchable faults. Each is one slip at one place, and any of them can be on together."""

FAULTS: dict[str, str] = {
    # Comparing amounts and ids.
    "cpu-unchecked": "The check for room on a node never looks at cpu.",
    "memory-unchecked": "The check for room on a node never looks at memory.",
    "ids-not-a-superset": "Wanted ids count as there unless they are a strict superset of those there.",
    "zero-ends-the-check": "has_resource stops at the first kind of which nothing is wanted.",
    "ids-must-be-in-order": "Wanted ids are found only in the order in which they are listed.",
    # Placement.
    "emptiest-node-only": "Only the eligible node with the fewest tasks is tried.",
    "inactive-node-ends-the-search": "The search for a node stops at the first paused or draining one.",
    "empty-task-needs-no-slot": "A task that reserves nothing bypasses the task limit.",
    "reserves-only-built-ins": "The reserved share is taken off cpu and memory alone.",
    "devices-end-the-offer": "Placement looks at no further kind once it has picked devices.",
    # Release.
    "release-truncated": "A release gives back only int(amount).",
    "empty-task-keeps-its-slot": "A task that holds nothing still counts towards the limit once it has left.",
    "vanished-device-stays-taken": "A release frees only the devices that the node still lists.",
    "small-usage-zeroed": "A release clears a usage of 1 or less as if it were rounding error.",
    # Eviction and node updates.
    "last-task-spared": "The enforcer never evicts a node's last task.",
    "victim-partly-charged": "A victim stays charged for the kinds before the one that did not fit.",
    "victim-fills-a-slot": "The enforcer counts its victims towards the task limit.",
    "update-merges-resources": "A kind that a node update leaves out keeps its old capacity.",
    "short-kind-evicts-all-holders": "Every task that shares a kind with a victim is evicted too.",
    "devices-vouch-for-the-rest": "The enforcer checks nothing that a task holds after its first devices.",
    # The queue.
    "two-waiting-tasks": "Only the first two waiting tasks are tried.",
    "start-skips-the-next": "The queue shrinks as it is walked, so each start skips the next task.",
    "removal-wakes-nobody": "The tasks of a removed node wait until the next event.",
    "only-new-capacity-wakes": "A node update wakes the queue only if its resources changed.",
    "one-try-per-shape": "Of the waiting tasks that ask for the same kinds, only the oldest is tried.",
    # Restart.
    "health-not-stored": "A node is stored without its unhealthy devices.",
    "replay-keeps-first-description": "A restart brings each node back as it was first described.",
    "resize-not-stored": "A resize is not written to the log.",
    "removal-not-stored": "A node's removal is not written to the log.",
    "constraints-not-stored": "A task is stored without its constraints.",
    # Resize.
    "resize-wakes-nobody": "The room that a resize frees is not offered to the queue.",
    "refused-resize-stays-released": "A refused resize does not charge the task's old size again.",
    "shrink-judged-by-total": "A resize goes unchecked if the sum over all its kinds does not grow.",
    "resize-ignores-neighbours": "A new size is checked against the whole node, not what is free on it.",
    # Devices.
    "one-device-freed": "A release frees only the first device of each kind.",
    "claim-replaces-devices": "A claim replaces the set of taken devices instead of adding to it.",
    "held-unhealthy-counted-twice": "A device both held and unhealthy comes off the free count twice.",
    "one-free-device-suffices": "A task starts with the devices that are free, even if they are too few.",
    # Labels.
    "unlabelled-node-matches": "A node without labels meets every constraint.",
    "relabel-not-enforced": "An update that changes nothing but labels does not run the enforcer.",
    "eviction-drops-constraints": "An evicted task returns to the queue without its constraints.",
    "update-merges-labels": "A label that a node update leaves out keeps its old value.",
    # Parts.
    "last-init-wins": "The last init part stands for the largest.",
    "overhead-misses-init": "Overhead is added to the main parts, but not to the init parts.",
    "kinds-of-main-only": "A kind that no main part lists is left out of a task's demand.",
    "last-sidecar-wins": "Each sidecar replaces the one before instead of adding to it.",
    # Rounding.
    "tolerance-of-one-unit": "Amounts are compared with a tolerance of 0.001, which is a whole unit.",
    "capacity-rounded": "A node's capacity is rounded to two decimal places.",
    "stored-amounts-rounded-up": "What a task holds is stored as whole numbers, rounded up.",
    "reserved-share-truncated": "The reserved share is cut to a whole number.",
    # Crashes.
    "missing-label-crashes": "On a node with labels, a constraint's label is looked up without a check.",
    "resize-of-idle-task-crashes": "A resize looks up the node of a task that is not running.",
    "restart-after-finish-crashes": "A restart looks up the node of a task that has ended.",
    "load-divides-by-zero": "A node's load is divided by its cpu, which may be 0.",
    "number-read-as-ids-crashes": "Wanted ids are looked for in a kind that is a number.",
    "health-lookup-crashes": "On a node with unhealthy devices, every named kind is assumed to have some.",
}

# For a final measurement only: nothing in fitlaws may be tuned on these.
HELD_OUT: dict[str, str] = {
    "failed-offer-stays-charged": "A failed offer stays charged for the kinds that did fit until then.",
    "one-node-per-load": "Nodes are keyed by load, so only one of those equally loaded is tried.",
    "release-clears-device-pool": "A release frees every device of a kind, whoever holds it.",
    "enforcer-forgets-reserved-share": "The enforcer's copy of a node lacks the reserved share.",
    "drain-spares-empty-tasks": "A drain evicts only the tasks that hold something.",
    "update-keeps-task-limit": "A node update leaves the task limit as it was.",
    "withdrawal-pops-the-head": "Withdrawing a waiting task takes the oldest one off the queue instead.",
    "eviction-not-stored": "An eviction is not written to the log.",
    "availability-not-stored": "A node is stored without its availability, so it comes back active.",
    "waiting-resize-ignored": "A resize of a task that is still waiting is dropped.",
    "first-unhealthy-only": "Only the first unhealthy device of a kind is held back.",
    "value-under-any-label": "A constraint's value is looked for among all of a node's labels.",
    "sidecar-order-ignored": "An init part is counted beside every sidecar, even those that start after it.",
    "free-amount-floored": "What is free on a node is rounded down to a whole number.",
    "dropped-kind-crashes-release": "A release looks up each kind on the node, which may no longer have it.",
    "unlisted-kind-crashes-demand": "Every part of a task is assumed to list every kind.",
}

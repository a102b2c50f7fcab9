# Volcano reloads on any change in this folder, so the file has it to itself.
actions: "enqueue, allocate, backfill, reclaim, preempt"
tiers:
- plugins:
  - {name: priority}
  - {name: gang, enablePreemptable: false}
  - {name: conformance}
- plugins:
  - {name: drf, enablePreemptable: false}
  - {name: predicates}
  - {name: capacity, enableHierarchy: true}
  - {name: nodeorder}
  - {name: binpack}

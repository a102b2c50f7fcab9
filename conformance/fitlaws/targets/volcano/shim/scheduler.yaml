# The configuration of docs/user-guide/how_to_use_capacity_plugin.md, with preempt and deviceshare added.
actions: "enqueue, allocate, backfill, reclaim, preempt"
tiers:
- plugins:
  - name: priority
  - name: gang
    enablePreemptable: false
  - name: conformance
- plugins:
  - name: drf
    enablePreemptable: false
  - name: predicates
    arguments:
      # No pod has a volume or a claim, and volume binding would keep the first cache that it sees.
      predicate.VolumeBindingEnable: false
      predicate.DynamicResourceAllocationEnable: false
  - name: deviceshare
    arguments:
      GPU_POOL: true
  - name: capacity
    enableHierarchy: true
  - name: nodeorder
  - name: binpack

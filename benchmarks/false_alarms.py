"""Right systems with different policies, on many cases: python benchmarks/false_alarms.py [SEED]"""

import sys

from fitlaws.adapters.reference import ReferenceAdapter
from fitlaws.core.registry import OPERATIONS
from fitlaws.core.source import RandomSource
from fitlaws.core.wire import show
from fitlaws.domains.cluster.mutants.policies import ALLOCATORS, ENFORCERS
from fitlaws.engine.judge import Judge

THREE = {name: ALLOCATORS[name] for name in ("first fit", "least used first", "all or nothing")}
"""They differ in each of quotas, preemption, gangs and shares."""
PLAN = (
    ("has_resource", {"reference": ()}, 100_000, ()),
    ("enforce", ENFORCERS, 100_000, ()),
    ("history", THREE, 20_000, ()),
    ("history", THREE, 20_000, ("quota", "priority", "gang", "named", "share")),
)
"""The last of each row are features that are always on."""


def main(seed: str) -> int:
    total = 0
    for op, policies, count, pinned in PLAN:
        judges = {name: Judge(ReferenceAdapter(*changes)) for name, changes in policies.items()}
        source = RandomSource(f"{seed}/{op}", dict.fromkeys(pinned, True).get)
        dialect = ReferenceAdapter().hello.dialects[op]
        judged, alarms = dict.fromkeys(judges, 0), dict.fromkeys(judges, 0)
        for _ in range(count // 100):
            cases = [OPERATIONS[op].generate(source, dialect) for _ in range(100)]
            for name, judge in judges.items():
                for verdict in judge.judge(cases):
                    judged[name] += verdict.judged
                    alarms[name] += bool(verdict.broken)
                    if verdict.broken and alarms[name] == 1:
                        print(verdict.law, verdict.violation.detail, show(verdict.case.data))
        for name in judges:
            print(
                f"{op:<13} {name:<17} {judged[name]:>8,} cases judged, {alarms[name]} alarms",
                *pinned,
                flush=True,
            )
        total += sum(alarms.values())
    return 1 if total else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1] if sys.argv[1:] else "0"))

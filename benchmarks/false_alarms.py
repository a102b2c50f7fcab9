"""Right systems with different policies, on many cases: python benchmarks/false_alarms.py [SEED [FEATURE]]

With a FEATURE, only the rows of `PLAN` that have it always on are run.
"""

import sys
from collections.abc import Iterator
from itertools import islice, repeat

from fitlaws.adapters.reference import ReferenceAdapter
from fitlaws.core.dialect import Dialect
from fitlaws.core.operation import Case, valid_cases
from fitlaws.core.registry import OPERATIONS
from fitlaws.core.source import RandomSource
from fitlaws.core.wire import show
from fitlaws.domains.cluster.features.disturbances.declared import WORDS
from fitlaws.domains.cluster.mutants.policies import ALLOCATORS, ENFORCERS
from fitlaws.engine.judge import Judge
from fitlaws.fuzz.corpus import MAX_CASE_BYTES
from fitlaws.fuzz.sources import Swarm

THREE = {name: ALLOCATORS[name] for name in ("first fit", "least used first", "all or nothing")}
"""They differ in each of quotas, preemption, gangs and shares, and in how they lag."""
DISTURBED = "disturbed"
"""Stands for one to three disturbances, drawn anew for each hundred cases."""
EDITED = "edited"
"""Stands for cases that have been edited a few times, as in a guided search."""
STRETCHED = "stretched"
"""Stands for cases in which one piece comes many times over, as in a guided search."""
GROWN = "grown"
"""Stands for cases of two or three times the usual sizes, each with its own mix of features."""
PLAN = (
    ("has_resource", {"reference": ()}, 100_000, ()),
    ("enforce", ENFORCERS, 100_000, ()),
    ("history", THREE, 20_000, ()),
    ("history", THREE, 20_000, ("quota", "priority", "gang", "named", "share")),
    ("history", THREE, 20_000, (DISTURBED,)),
    ("enforce", ENFORCERS, 20_000, (EDITED,)),
    ("history", THREE, 20_000, (EDITED,)),
    ("history", THREE, 5_000, (STRETCHED,)),
    ("history", THREE, 2_000, (GROWN,)),
)
"""The last of each row are features that are always on."""


def descendants(case: Case, source: RandomSource, dialect: Dialect, stretch: bool) -> Iterator[Case]:
    operation, family = case.operation, case.operation.family
    for edit in [family.stretched] if stretch else [family.further] * 6:
        for draft in valid_cases([edit(case, source)]):
            if len(draft.text) <= MAX_CASE_BYTES and not operation.outside(draft, dialect):
                yield (case := draft)


def grown(op: str, swarm: Swarm, dialect: Dialect) -> Iterator[Case]:
    while True:
        swarm.regroup(swarm.between(2, 3), usual=False)
        yield OPERATIONS[op].generate(swarm, dialect)


def main(seed: str, only: str | None) -> int:
    total = 0
    for op, policies, count, pinned in (it for it in PLAN if only is None or only in it[3]):
        judges = {name: Judge(ReferenceAdapter(*changes)) for name, changes in policies.items()}
        pins: dict[str, bool] = dict.fromkeys(pinned, True)
        source, swarm = RandomSource(f"{seed}/{op}", pins.get), Swarm(seed)
        dialect = ReferenceAdapter().hello.dialects[op]
        judged, alarms = dict.fromkeys(judges, 0), dict.fromkeys(judges, 0)
        for _ in range(count // 100):
            cases = (OPERATIONS[op].generate(source, dialect) for _ in repeat(None))
            if DISTURBED in pinned:
                chosen = source.sample(list(WORDS), source.between(1, 3))
                pins.update({it: it in chosen for it in WORDS})
                cases = (it for it in cases if OPERATIONS[op].traits(it) & WORDS.keys())
            if EDITED in pinned or STRETCHED in pinned:
                cases = (
                    it for case in cases for it in descendants(case, source, dialect, STRETCHED in pinned)
                )
            if GROWN in pinned:
                cases = grown(op, swarm, dialect)
            cases = list(islice(cases, 100))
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
    sys.exit(main(sys.argv[1] if sys.argv[1:] else "0", sys.argv[2] if sys.argv[2:] else None))

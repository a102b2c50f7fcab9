"""What the operations on nodes and tasks share in telling one fault from another."""

from collections.abc import Iterable, Iterator
from itertools import combinations, product

from fitlaws.core.dialect import Dialect
from fitlaws.core.operation import Family
from fitlaws.core.registry import compose, trait, traits
from fitlaws.domains.cluster import hooks, variants
from fitlaws.domains.cluster.arithmetic import LISTED, numbers_in
from fitlaws.domains.cluster.cases import ClusterCase
from fitlaws.domains.cluster.contents import Contents, contents
from fitlaws.domains.cluster.further import further
from fitlaws.domains.cluster.near import near
from fitlaws.domains.cluster.stretch import stretched
from fitlaws_models import Allocator, Scheduler
from fitlaws_models.disturbances import Disturbed
from fitlaws_models.resources import Amount, Resources

trait("absent-kind", "a kind that a node does not list")
trait("builtin-kind", "cpu or memory")
trait("ended-task", "a task that has ended")
trait("fraction", "a fraction")
trait("huge", "a huge amount")
trait("lookalike", "names that look alike")
trait("many-digits", "an amount of many digits")
trait("many-tasks", "many tasks", "decisive")
trait("named", "named devices")
trait("other-kind", "a kind other than cpu and memory")
trait("pending-task", "a pending task")
trait("several-kinds", "several kinds")
trait("starting-task", "a starting task")
trait("type-change", "a kind that is both counted and named")
trait("zero-request", "a request for nothing")
traits("cpu memory node-returns several-nodes several-tasks zero-capacity")

# One slip breaks many laws, but mostly with symptoms of one of these lists.
_GRANTS = """
    accepts-id-missing accepts-kind-unlisted accepts-over-capacity constraint-broken evicts-more
    grows-past-capacity holds-less id-missing kind-unlisted not-drained over-capacity over-task-limit
    share-used starts-there two-holders unhealthy-device device-oversubscribed over-quota shared-and-whole
    let-go-early
"""
_DENIES = """
    capacity-lost charges-idle-task evicts evicts-ended-task holding-changed needless-eviction
    refuses-what-fits rejects-equal rejects-what-fits waits-though-it-fits gang-waits does-not-preempt
    room-not-taken wrong-node
"""


def _counts(case: ClusterCase) -> dict[str, int]:
    found = contents(case)
    return {"task": len(found.tasks), "node": len({node.id for node in found.nodes})}


CLUSTER = Family(
    directions=dict.fromkeys(_GRANTS.split(), "grants") | dict.fromkeys(_DENIES.split(), "denies"),
    details=variants.details,
    counts=_counts,
    swaps=variants.swaps,
    otherwise_disturbed=lambda case: (
        it for hook in hooks.otherwise_disturbed for it in hook(contents(case))
    ),
    restated=variants.restated,
    near=near,
    further=further,
    stretched=stretched,
    renamed=variants.renamed,
)


def reference(changes: tuple[type, ...], playing: Dialect | None) -> type[Allocator]:
    rules = [rule for hook in hooks.reference_rules for rule in hook(playing)]
    # A class must come before its base, and several features may ask for the same one.
    last: dict[type, int] = {Disturbed: 1, Scheduler: 2}
    return compose(Allocator, (*changes, *sorted(dict.fromkeys(rules), key=lambda it: last.get(it, 0))))


def amount_classes(found: Contents, supply: Resources, *holdings: list[Resources]) -> Iterator[str]:
    """How some sets of holdings stand to one capacity, kind by kind."""
    for kind, numbers in found.numbers.items():
        if numbers and (most := max(numbers)) >= 2**31:
            yield from (f"{bits}-bit" for bits in (32, 53, 63) if most >= 2 ** (bits - 1))
        have = supply.get(kind)
        for held in holdings if have is not None else ():
            amounts = [it[kind] for it in held if it.get(kind)]
            counts = [it for it in numbers_in(held, kind) if it]
            if isinstance(have, LISTED):
                if amounts and not counts:
                    gone = any(each not in have for ids in amounts if isinstance(ids, LISTED) for each in ids)
                    yield "device-gone" if gone else "devices-there"
            elif have is not None and counts and len(counts) == len(amounts):
                total = sum(counts)
                side = "above-capacity" if total > have else "below-capacity"
                yield "at-capacity" if total == have else f"one-{side}" if abs(total - have) == 1 else side
                if max(counts) <= have < total:
                    yield "over-only-together"
                if total >= 2**63:
                    yield "sum-past-63-bits"


def subsets(ids: str) -> list[Amount]:
    return [list(some) for count in range(len(ids) + 1) for some in combinations(ids, count)]


def every_map(**kinds: Iterable[Amount]) -> Iterator[Resources]:
    """Every map in which each kind is absent or has one of its amounts."""
    for amounts in product(*([None, *each] for each in kinds.values())):
        yield {kind: amount for kind, amount in zip(kinds, amounts, strict=True) if amount is not None}

"""Laws of quotas."""

from collections.abc import Collection, Iterator

from fitlaws.core.law import UNTESTED, LawResult, Violation, only_if
from fitlaws.core.wire import show_number
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.arithmetic import show_resources
from fitlaws.domains.cluster.choices import QUEUE
from fitlaws.domains.cluster.features.quotas.cases import QUOTA_UPDATE, has_quotas, path
from fitlaws.domains.cluster.features.quotas.usage import bounds, passed_limits, shares_of, usage
from fitlaws.domains.cluster.features.resize import grown
from fitlaws.domains.cluster.history.laws import LAST, step_law
from fitlaws.domains.cluster.history.progress import overdue
from fitlaws.domains.cluster.state import State
from fitlaws_models import Queue, Task
from fitlaws_models.events import QuotasEvent
from fitlaws_models.resources import Reservation

_SKIP = only_if(has_quotas, "the dialect has no quotas")
_PROMISES = only_if(lambda it: it[QUEUE] != "none", "the dialect's queue promises nothing", _SKIP)


def _name(queue: Queue) -> str:
    return f"queue {queue.id}" if queue.id else "the sum of the guarantees"


@hooks.withholds
def _over_a_limit(now: State, task: Task, wanted: Reservation, beside: Collection[str]) -> bool:
    return bool(now.queues) and any(passed_limits(now, task, wanted, beside))


@hooks.justifies_eviction
def _limit_lowered(now: State, task: Task) -> bool:
    if not (isinstance(now.event, QuotasEvent) and now.dialect[QUOTA_UPDATE] == "either"):
        return False
    return any(now.demands[task.id].get(kind) for _, kind in passed_limits(now, task, {}, now.before))


@hooks.room_notes
def _quota_left(now: State, task: Task) -> Iterator[str]:
    left = {}
    for kind in now.demands[task.id]:
        limits = [(it, it.limit[kind]) for it in bounds(now, task) if kind in it.limit]
        if limits:
            left[kind] = min(limit - usage(now, it, kind, now.running) for it, limit in limits)
    if task.queue:
        yield f"queue {task.queue} " + (
            f"may still take {show_resources(left)}" if left else "has no limit on it"
        )


def _admissions(now: State) -> Iterator[tuple[str, Queue, str]]:
    """Each task that has just been given more, with each queue and kind whose limit that counts against."""
    given = {name: [kind for kind, it in now.demands[name].items() if it] for name in now.placed} | grown(now)
    for name, kinds in (it for it in given.items() if not now.is_excused(it[0])):
        yield from (
            (name, queue, kind)
            for queue in bounds(now, now.tasks[name])
            for kind in kinds
            if kind in queue.limit
        )


def _beyond(now: State, name: str, queue: Queue, kind: str) -> Violation | None:
    if sum(amounts := shares_of(now, queue, kind, now.running)) <= queue.limit[kind]:
        return None
    sums = f"{kind} {' + '.join(map(show_number, amounts))} > {show_number(queue.limit[kind])}"
    return Violation("over-quota", f"{name} was admitted, but for {_name(queue)}, {sums}", f"{name} waits")


@step_law("quota-limit-holds", "In a queue of 10 with 9 in use, a task of 10 waits.", _SKIP, when="always")
def _limit_holds(now: State) -> LawResult:
    """No task is admitted beyond the limit of its queue, or of any queue above it."""
    admissions = list(_admissions(now)) if now.queues else []
    return next(filter(None, (_beyond(now, *it) for it in admissions)), None) if admissions else UNTESTED


def _overdue(now: State) -> list[str]:
    return [name for name, _ in overdue(now)]


def _waits(name: str, though: str) -> Violation:
    return Violation("waits-though-it-fits", f"{name} waits, though {though}", f"{name} runs")


@step_law(
    "quota-fits-runs",
    "With a guarantee of 1 and a limit of 3, a task of 3 starts on an idle node.",
    _PROMISES,
    LAST,
    when="calm",
)
def _fits_runs(now: State) -> LawResult:
    """A task that fits both a node and every limit above it runs, even if its queue must borrow."""
    if not now.queues:
        return UNTESTED
    for name in _overdue(now):
        return _waits(name, "it fits a node and its quota")
    return None if now.pending or now.placed else UNTESTED


@step_law(
    "quota-comes-back",
    "When the task that filled a queue ends, the next one starts.",
    _PROMISES,
    LAST,
    when="calm",
)
def _comes_back(now: State) -> LawResult:
    """What a task held of each quota can be used again once it has ended or been evicted."""
    gone = [name for name in now.before if name not in now.running] if now.queues else []

    def needs_theirs(name: str) -> bool:
        return now.withheld(name, [*gone, *(it for it in now.running if it != name)])

    for name in filter(needs_theirs, _overdue(now) if gone else ()):
        return _waits(name, f"{', '.join(gone)} gave back enough quota")
    return None if gone and any(map(needs_theirs, now.placed)) else UNTESTED


@step_law("quota-zero-is-not-absent", "Under a limit of gpu=0, gpu=1 waits, and cpu=1 runs.", _SKIP, LAST)
def _zero_is_not_absent(now: State) -> LawResult:
    """A limit of zero admits nothing of its kind, and a kind that a limit does not list is not limited."""
    if not now.queues:
        return UNTESTED

    def limits(name: str) -> list[object]:
        listed = [it.limit for it in path(now.queues, now.tasks[name].queue) if it.limit]
        return [it.get(kind) for it in listed for kind, count in now.demands[name].items() if count]

    for name, queue, kind in _admissions(now):
        if queue.id and not queue.limit[kind]:
            return _beyond(now, name, queue, kind)
    for name in (it for it in _overdue(now) if None in limits(it)):
        return _waits(name, "a limit does not list what it wants")
    tested = any(None in limits(it) for it in now.placed) or any(0 in limits(it) for it in now.pending)
    return None if tested else UNTESTED

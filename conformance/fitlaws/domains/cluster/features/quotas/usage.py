"""What queues use, and what their limits leave."""

from collections.abc import Collection, Iterable, Iterator

from fitlaws.core.wire import Number
from fitlaws.domains.cluster.features.quotas.cases import BORROWING, path
from fitlaws.domains.cluster.state import State
from fitlaws_models import Queue, Task
from fitlaws_models.resources import Reservation

EVERY_QUEUE = ""
"""The id of the bound that all queues share if only guarantees can be borrowed."""


def shares_of(now: State, queue: Queue, kind: str, names: Iterable[str]) -> list[Number]:
    """What each of these tasks that is in or below the queue reserves of a kind."""
    inside = {it for it in now.queues if queue.id in (EVERY_QUEUE, *(up.id for up in path(now.queues, it)))}
    return [count for it in names if now.tasks[it].queue in inside and (count := now.demands[it].get(kind))]


def usage(now: State, queue: Queue, kind: str, names: Iterable[str]) -> Number:
    return sum(shares_of(now, queue, kind, names))


def bounds(now: State, task: Task) -> list[Queue]:
    """Every queue whose limit the task counts against."""
    own = path(now.queues, task.queue)
    if not own or now.dialect[BORROWING] == "idle":
        return own
    tops = [it.guarantee for it in now.queues.values() if it.parent is None]
    kinds = {kind: None for wanted in now.demands.values() for kind in wanted}
    return [*own, Queue(EVERY_QUEUE, limit={kind: sum(it.get(kind, 0) for it in tops) for kind in kinds})]


def passed_limits(
    now: State, task: Task, wanted: Reservation, beside: Collection[str]
) -> Iterator[tuple[Queue, str]]:
    """Each queue and kind whose limit these tasks would be above, together with what the task wants."""
    for queue in bounds(now, task):
        for kind, limit in queue.limit.items():
            if usage(now, queue, kind, beside) + wanted.get(kind, 0) > limit:
                yield queue, kind

"""Which waiting task a system starts, and where."""

from collections.abc import Iterator
from random import Random
from typing import cast

from fitlaws.core.probe import Guess
from fitlaws.domains.cluster.cases import History
from fitlaws.domains.cluster.choices import BINDING, MAX_NODES, QUEUE
from fitlaws.domains.cluster.features.finish import FINISH
from fitlaws.domains.cluster.history.laws import Played
from fitlaws.domains.cluster.probes.scene import HISTORY, Scene, cannot_ask, probe
from fitlaws_models import Node, Task
from fitlaws_models.events import Event, FinishEvent

_PROMISES = ("any", "per-kind", "fifo", "blocking")
"""Each implies those after it."""


def _crowd(scene: Scene, kinds: list[str], random: Random) -> Iterator[Node | Task | Event]:
    """More small tasks than one node holds. Now and then the oldest ends."""
    yield scene.node(dict.fromkeys(kinds, 4))
    wants = [random.sample(kinds, random.randint(1, len(kinds))) for _ in range(12)]
    tasks = scene.tasks(*({kind: random.choice((1, 1, 2, 3, 4)) for kind in it} for it in wants))
    oldest = iter(tasks)
    for at, task in enumerate(tasks):
        yield task
        if at > 1 and scene.shows(FINISH, True) and random.random() < 0.6:
            yield FinishEvent(next(oldest).id)


@probe(QUEUE, HISTORY, hints=_PROMISES[1:])
def _queue(scene: Scene) -> Guess:
    kinds = sorted(scene.counted, key=scene.required.__contains__)[:2]
    for seed in range(12):
        scene.play(*_crowd(scene, kinds, Random(seed)))
    runs, why = list(scene.survey.asked), "nothing that fits waits, in 12 crowded histories"
    for promise in _PROMISES:
        dialect = scene.dialect | {QUEUE: promise}
        played = [Played(cast("History", case), answer, dialect) for case, answer in runs]  # type: ignore[arg-type]
        if not (broken := [(it.broken, it) for it in played if it.broken]):
            # If all tasks want the same kinds, a queue for each kind is just one queue.
            alike = len(kinds) < 2 or kinds[0] in scene.required
            return Guess("sure", "fifo" if promise == "per-kind" and alike else promise, why)
        violation, first = min(broken, key=lambda it: it[0].step)
        steps, why = violation.step + 1, f'not "{promise}", as {violation.detail}'
        scene.survey.asked[:] = [(History(first.case.events[:steps]), first.answer[:steps])]
        if violation.symptom not in ("waits-though-it-fits", "capacity-lost"):
            return Guess("unknown", None, f"a fault is in the way: {violation.detail}")
    return Guess("question", "none", why)


def _tied_in_a_crowd(scene: Scene) -> Guess | None:
    """A system that ties tasks to nodes may move one in a simple case, as by stealing, and not always."""
    queue, kinds = scene.survey.found[QUEUE], scene.counted[:1]
    if queue.status != "sure":
        return None
    late, early = (scene.dialect | {QUEUE: queue.value, BINDING: it} for it in ("late", "early"))
    before = list(scene.survey.asked)
    for seed in range(12):
        seen = scene.play(scene.node(4, "n2"), *_crowd(scene, kinds, Random(seed)))
        case = cast("History", scene.survey.asked[-1][0])
        if (violation := Played(case, seen, late).broken) and not Played(case, seen, early).broken:
            steps = violation.step + 1
            scene.survey.asked[:] = [(History(case.events[:steps]), seen[:steps])]
            return Guess("sure", "early", f"in a crowded history, {violation.detail}")
    scene.survey.asked[:] = before
    return None


@probe(BINDING, HISTORY, hints=["early"])
def _binding(scene: Scene) -> Guess:
    if scene.survey.found[MAX_NODES].status != "sure" or scene.shows(MAX_NODES, 1):
        raise cannot_ask("it is not seen to use several nodes")
    ways: list[Node | Event] = [scene.node(2, "n3")] * (not scene.shows(MAX_NODES, 2))
    ways += [FinishEvent("t1"), FinishEvent("t2")] * scene.shows(FINISH, True)
    full: list[Node | Task] = [scene.node(2), scene.node(2, "n2"), *scene.tasks(2, 2, 2)]
    stuck = [it for it in ways if len(scene.play(*full, it)[-1].running) < 2 + isinstance(it, Node)]
    if ways and not stuck:
        late = Guess("sure", "late", "a waiting task takes whichever node has room first")
        return _tied_in_a_crowd(scene) or late
    if sum(isinstance(it, FinishEvent) for it in stuck) != 1:
        return Guess("unknown", None, "a waiting task is not seen to start when there is room")
    scene.play(*full, stuck[-1])
    return Guess("sure", "early", "a task waits for one node while another has room")

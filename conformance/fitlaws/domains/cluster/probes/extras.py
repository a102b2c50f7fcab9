"""The optional fields of nodes and tasks. One that is ignored may be missing, or may be a fault."""

from collections.abc import Callable, Iterable
from typing import get_args

from attrs import evolve

from fitlaws.core.probe import Guess, Unanswered
from fitlaws.domains.cluster.cases import AssignedTask, Enforce
from fitlaws.domains.cluster.choices import NODE_UPDATE, STATES
from fitlaws.domains.cluster.features.availability import AVAILABILITY
from fitlaws.domains.cluster.features.health import HEALTH
from fitlaws.domains.cluster.features.labels import LABEL_CASE, LABELS
from fitlaws.domains.cluster.features.parts import PARTS
from fitlaws.domains.cluster.features.reserved import RESERVED
from fitlaws.domains.cluster.features.task_limit import MAX_TASKS
from fitlaws.domains.cluster.probes.amounts import device
from fitlaws.domains.cluster.probes.events import after
from fitlaws.domains.cluster.probes.scene import HISTORY, TASKS, Scene, answered, cannot_ask, probe, verdict
from fitlaws_models import Constraint, Node, Part, Task
from fitlaws_models.cluster import Availability, Phase, State


def _heeds(right: bool, what: str) -> Guess:
    return verdict(right, True, False, f"it heeds {what}", f"it does not heed {what}")


def _each(scene: Scene, items: Iterable[str], heeds: Callable[[str], bool]) -> Guess:
    """A list of the items that are heeded. It is sure if each of the others is turned down."""
    heeded, doubts, telling = [], [], []
    for item in items:
        try:
            guess = _heeds(heeds(item), item)
        except Unanswered as error:
            guess = error.guess(False)
        heeded += [item] * (guess.value is True)
        doubts += [guess.why] * (guess.status != "sure")
        telling += scene.survey.asked[-1:] * (guess.status != "sure")
    scene.survey.asked += telling[:1]
    if doubts:
        return Guess("question", heeded, "; ".join(dict.fromkeys(doubts)), heeded or None)
    return Guess("sure", heeded, "it heeds these, and turns down any other")


def _in_zone(scene: Scene, zone: str) -> tuple[Node, Task]:
    task = evolve(scene.tasks(1)[0], constraints=(Constraint("zone", "==", zone),))
    return evolve(scene.node(2), labels={"zone": "a"}), task


@probe(LABELS, TASKS, off=False, stays=bool)
def _labels(scene: Scene) -> Guess:
    return _heeds(scene.admits(*_in_zone(scene, "a")) == 1 and scene.denies(*_in_zone(scene, "b")), "labels")


@probe(LABEL_CASE, TASKS, hints=["exact", "ignored"])
def _label_case(scene: Scene) -> Guess:
    if not scene.shows(LABELS, True):
        raise cannot_ask("it is not seen to have labels")
    exact = scene.denies(*_in_zone(scene, "A"))
    return Guess("sure", "exact" if exact else "ignored", f"zone==A is {'not ' * exact}met by zone a")


@probe(RESERVED, TASKS, off=False, stays=bool)
def _reserved(scene: Scene) -> Guess:
    if (kind := scene.counted[0]) in scene.devices:
        raise cannot_ask("it has no discrete kind")
    node = evolve(scene.node(4), reserved={kind: scene.unit(kind)})
    return _heeds(scene.admits(node, *scene.tasks(1, 1, 1, 1)) == 3, "a reserved share")


@probe(MAX_TASKS, TASKS, off=False, stays=bool)
def _task_limit(scene: Scene) -> Guess:
    return _heeds(
        scene.admits(evolve(scene.node(4), max_tasks=2), *scene.tasks(1, 1, 1)) == 2, "a task limit"
    )


@probe(HEALTH, HISTORY, off=False, stays=bool)
def _health(scene: Scene) -> Guess:
    node = evolve(scene.node({(kind := device(scene)): 2}), unhealthy={kind: ["A"]})
    return _heeds(scene.admits(node, *scene.tasks({kind: 1}, {kind: 1})) == 1, "an unhealthy device")


@probe(AVAILABILITY, TASKS, off=[], stays=bool)
def _availability(scene: Scene) -> Guess:
    def heeds(name: str) -> bool:
        value: Availability = "pause" if name == "pause" else "drain"
        node = evolve(scene.node(2), availability=value)
        if scene.admits(node, *scene.tasks(2, 2)) != (2 if scene.op == "enforce" else 0):
            return False
        if scene.op == "enforce" or scene.shows(NODE_UPDATE, "unsupported"):
            return True
        return ("t1" in after(scene, node).running) == (name == "pause")

    return _each(scene, ("pause", "drain"), heeds)


@probe(STATES, ("enforce",), off=[], stays=bool)
def _states(scene: Scene) -> Guess:
    def heeds(name: str) -> bool:
        state: State = next(it for it in get_args(State) if it == name)
        want = scene.want(3)
        if want.keys() & set(scene.devices):
            raise cannot_ask("every task holds devices")
        first = AssignedTask("t1", want, state=state, assignment={} if name == "pending" else want)
        victims = scene.ask(Enforce(scene.node(4), (first, AssignedTask("t2", want, assignment=want))))
        return bool(victims) == (name == "starting")

    return _each(scene, ("pending", "starting", "failed"), heeds)


@probe(PARTS, HISTORY, off=[], stays=bool)
def _parts(scene: Scene) -> Guess:
    def takes_three(*parts: tuple[Phase, int]) -> bool:
        task = Task("t1", parts=tuple(Part(phase, scene.want(units)) for phase, units in parts))
        return set(scene.play(scene.node(4), task, *scene.tasks(1, 1, 1)[1:])[-1].running) == {"t1", "t2"}

    def heeds(name: str) -> bool:
        phase: Phase = next(it for it in get_args(Phase) if it == name)
        if name in ("main", "init"):
            return takes_three((phase, 2 if name == "main" else 3), ("main", 1))
        # Only beside an init part do the other two differ from a main one.
        right = answered(lambda: takes_three((phase, 1), ("init", 2), ("main", 1)), None)
        return takes_three((phase, 2), ("main", 1)) if right is None else bool(right)

    main = _each(scene, ["main"], heeds)
    return _each(scene, get_args(Phase), heeds) if main.value else main

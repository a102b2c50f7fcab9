"""Which events a system has, and what they do to a running task."""

from contextlib import suppress

from fitlaws.core.probe import Guess, Unanswered
from fitlaws.domains.cluster.choices import ASSIGNMENTS, MAX_NODES, NODE_REMOVE, NODE_UPDATE, REQUEUE
from fitlaws.domains.cluster.features.finish import FINISH
from fitlaws.domains.cluster.features.oversized import OVERSIZED
from fitlaws.domains.cluster.features.resize import RESIZE
from fitlaws.domains.cluster.features.restart import RESTART
from fitlaws.domains.cluster.probes.scene import HISTORY, Scene, answered, cannot_ask, most, probe, verdict
from fitlaws_models import Node
from fitlaws_models.events import Event, FinishEvent, Observation, RemoveEvent, ResizeEvent, RestartEvent


def after(scene: Scene, event: Node | Event, kind: str | None = None) -> Observation:
    """What follows an event, with t1 running on a node that it fills."""
    whole = {kind or scene.counted[0]: 2}
    *_, before, seen = scene.play(scene.node(whole), *scene.tasks(whole), event)
    if "t1" not in before.running:
        raise cannot_ask("a task that fills an idle node does not start")
    return seen


@probe(MAX_NODES, HISTORY, off=1)
def _max_nodes(scene: Scene) -> Guess:
    def nodes(count: int, large: int = 1) -> list[Node]:
        return [scene.node(2 if at == large else 1, f"n{at}") for at in range(1, count + 1)]

    count = most(lambda it: answered(lambda: scene.play(*nodes(it))), 1, 2)
    count = most(lambda it: answered(lambda: scene.play(*nodes(it))), 2, 8) if count > 1 else 1
    for large in (1, count) if count > 1 else ():
        place = scene.play(*nodes(count, large), *scene.tasks(2))[-1].running.get("t1")
        if not place or place.node != f"n{large}":
            return Guess("question", 1, "it does not find the one node that is large enough")
    why = "it uses each of 8 nodes" if count == 8 else "it turns down one node more"
    return Guess("sure", None if count == 8 else count, why)


@probe(FINISH, HISTORY, off=False)
def _finish(scene: Scene) -> Guess:
    return verdict("t1" not in after(scene, FinishEvent("t1")).running, True, False, "t1 ends", "t1 runs on")


@probe(RESTART, HISTORY, off=False)
def _restart(scene: Scene) -> Guess:
    kept = "t1" in after(scene, RestartEvent()).running
    return verdict(kept, True, False, "t1 outlives it, as it would if the event were ignored", "t1 is lost")


@probe(NODE_UPDATE, HISTORY, off="unsupported", stays=lambda it: it == "evict", hints=["either"])
def _node_update(scene: Scene) -> Guess:
    kept = any("t1" in after(scene, scene.node({it: 1}), it).running for it in scene.counted)
    why_not = 'it keeps a task on a node that shrank (or nodes never change: "unsupported")'
    return verdict(not kept, "evict", "keep", "a task leaves a node that shrank", why_not)


@probe(NODE_REMOVE, HISTORY, off="unsupported")
def _node_remove(scene: Scene) -> Guess:
    gone = "t1" not in after(scene, RemoveEvent("n1")).running
    why_not = 'it keeps a task on a node that left (or nodes never leave: "unsupported")'
    return verdict(gone, "evict", "keep", "a task leaves with its node", why_not)


@probe(REQUEUE, HISTORY, stays=bool, hints=[False])
def _requeue(scene: Scene) -> Guess:
    ways: list[Node | Event] = [RemoveEvent("n1")] if scene.shows(NODE_REMOVE, "evict") else []
    for event in (ways := ways + [scene.node(1)] * scene.shows(NODE_UPDATE, "evict")):
        if "t1" not in (seen := after(scene, event)).pending and "t1" not in seen.rejected:
            return Guess("sure", False, "an evicted task drops out")
    return (
        Guess("sure", True, "an evicted task waits") if ways else Guess("unknown", None, "it evicts no task")
    )


@probe(RESIZE, HISTORY, off="unsupported", stays=lambda it: it == "checked")
def _resize(scene: Scene) -> Guess:
    def granted(other: int) -> bool:
        seen = scene.play(scene.node(4), *scene.tasks(2, other), ResizeEvent("t1", scene.want(3)))[-1]
        return "t1" in seen.running and seen.running["t1"].assignment == scene.want(3)

    if not granted(1):
        return Guess("unknown", None, "a task is not seen to grow")
    if not scene.shows(ASSIGNMENTS, True) or answered(lambda: granted(2)):
        return Guess("question", "forced", "a task grows beyond what its node has")
    return Guess("sure", "checked", "a task grows only if there is room")


@probe(OVERSIZED, HISTORY, hints=[["waits"], ["rejected"], ["waits", "rejected"]])
def _oversized(scene: Scene) -> Guess:
    fates, named = set[str](), scene.devices if scene.kinds else []
    for kind in dict.fromkeys([*scene.counted, *named]):
        with suppress(*[Unanswered] * (kind != scene.counted[0])):
            seen = scene.play(scene.node({kind: 1}), *scene.tasks({kind: 2}))[-1]
            lists = {"clamped": seen.clamped or (), "rejected": seen.rejected, "waits": seen.pending}
            if not (fate := next((it for it, names in lists.items() if "t1" in names), None)):
                return Guess("unknown", None, "a task too large for the node runs or is lost: a fault")
            fates.add(fate)
    return Guess("sure", sorted(fates, reverse=True), "that is what becomes of a task too large for the node")

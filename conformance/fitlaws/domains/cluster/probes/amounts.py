"""Which kinds and amounts a system takes."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

from fitlaws.core.dialect import MAX_AMOUNT
from fitlaws.core.probe import Guess, Unanswered
from fitlaws.domains.cluster import choices
from fitlaws.domains.cluster.cases import HasResource
from fitlaws.domains.cluster.features.shares.cases import SHARES
from fitlaws.domains.cluster.probes.scene import (
    ALL,
    HISTORY,
    Scene,
    answered,
    cannot_ask,
    most,
    probe,
    verdict,
)

_USUAL = ("cpu", "memory", "vram")
_FROM_KINDS = Guess("unprobed", None, "it goes with the declared kinds")


def _limits(scene: Scene, kind: str) -> bool:
    with suppress(Unanswered):
        return scene.limits(kind)
    return False


@probe(choices.KINDS, ALL, stays=bool)
def _kinds(scene: Scene) -> Guess:
    names = sorted(scene.kinds, key=scene.devices.__contains__)
    declared = [name for name, kind in scene.kinds.items() if kind.required]
    tried: list[tuple[Sequence[str], list[str]]] = []
    for scene.required in [declared] if names else [(), _USUAL[:1], _USUAL[:2], (*_USUAL[:2], "disk")]:
        counted = [it for it in names or _USUAL if _limits(scene, it)]
        tried.append((scene.required, counted or ["gpu"] * (not names and _limits(scene, "gpu"))))
        if len(counted) == len(_USUAL):
            break
    scene.required, scene.counted = max(tried, key=lambda it: len(it[1]))
    if not scene.counted:
        del scene.survey.asked[1:]
        return Guess("unknown", None, "no kind is both given out and limited: a fault, or declare `kinds`")
    if names:
        return Guess("unprobed", None, "the questions use the declared kinds")
    found = {
        it: {"required": True} if it in scene.required else {} for it in (*scene.counted, *scene.required)
    }
    usual = len(scene.counted) == len(_USUAL) and not scene.required
    return verdict(
        usual, {}, found, "it limits any usual kind", "it counts or needs certain kinds; add any others"
    )


@probe(choices.ASSIGNMENTS, HISTORY)
def _assignments(scene: Scene) -> Guess:
    scene.dialect[choices.ASSIGNMENTS] = True
    with suppress(Unanswered):
        if scene.fits(1, 1) or scene.fits(1, 2):
            return Guess("sure", True, "it says what a task holds")
    scene.dialect[choices.ASSIGNMENTS] = False
    return verdict(scene.fits(1, 2), False, False, "it says only where a task runs", "the task does not run")


def _tells_ids_apart(scene: Scene, kind: str) -> bool:
    """Code that compares two lists as if they were numbers gets the plainest questions right by luck."""
    if scene.op != "has_resource":
        return True
    want, have = scene.node({kind: 1}).resources, scene.node({kind: 2}).resources
    pairs = ((["B"], ["A", "B"]), (["A"], ["B"]))
    answers = [scene.ask(HasResource({**want, kind: one}, {**have, kind: other})) for one, other in pairs]
    return answers == [True, False]


@probe(choices.NAMED, ALL, off=False)
def _named(scene: Scene) -> Guess:
    if scene.kinds:
        return _FROM_KINDS
    if scene.shows(choices.ASSIGNMENTS, False):
        if scene.survey.declared[SHARES] and not scene.survey.declared[choices.ASSIGNMENTS]:
            return Guess("unprobed", None, "it goes with the declared shares")
        return Guess("sure", False, "ids need assignments")
    scene.devices = scene.devices or ["gpu"]
    try:
        right = scene.limits(scene.devices[0]) and _tells_ids_apart(scene, scene.devices[0])
    except Unanswered as error:
        if error.failure.type != "crash" or not error.failure.message.startswith("TypeError"):
            raise
        return Guess("sure", False, f"it takes ids for a number: {error.failure.message}")
    finally:
        scene.devices = [it for it in scene.devices if it not in scene.counted]
    return verdict(right, True, False, "it gives out devices by id", "it miscounts a list of ids")


def device(scene: Scene) -> str:
    if not (scene.devices and (scene.kinds or scene.shows(choices.NAMED, True))):
        raise cannot_ask("it is not seen to have named devices")
    return scene.devices[0]


@probe(choices.DEVICE_KINDS, HISTORY, stays=bool)
def _device_kinds(scene: Scene) -> Guess:
    if scene.survey.declared[choices.DEVICE_KINDS]:
        return Guess("unprobed", None, "the questions use the declared kinds")
    kind, scene.devices = device(scene), ["fpga"]
    try:
        free = answered(lambda: scene.limits("fpga") and scene.limits(kind))
    finally:
        scene.devices = [kind]
    return verdict(
        free, [], [kind], "a kind may be ids or a number", f"of the kinds tried, only {kind} is ids"
    )


@probe(choices.MAX_DEVICES, HISTORY)
def _max_devices(scene: Scene) -> Guess:
    kind = device(scene)
    top = int(min(24, scene.kinds[kind].max or 24)) if scene.kinds else 24
    count = most(lambda it: answered(lambda: scene.play(scene.node({kind: it}))), 1, top)
    return Guess("sure", None if count == top else count, f"it takes a node with {count} of {top} ids tried")


@probe(choices.FRACTIONS, ALL, off=0, stays=bool)
def _fractions(scene: Scene) -> Guess:
    if scene.kinds:
        return _FROM_KINDS
    for places in range(9):
        step = Fraction(1, 10 ** (places + 1))
        try:
            fits = scene.fits(1 + step, 1 + step)
        except Unanswered as error:
            return error.guess(places)
        if not (fits and all(scene.denies(scene.node(it), *scene.tasks(it + step)) for it in (1, 1 + step))):
            return Guess(
                "question", places, f"it misjudges amounts that differ in decimal place {places + 1}"
            )
    return Guess("unknown", None, "it tells 9 places apart and shows no unit; declare as many as people use")


@probe(MAX_AMOUNT, ALL, hints=[2**53, 2**32 - 1, 2**31 - 1])
def _max_amount(scene: Scene) -> Guess:
    def is_exact(it: int) -> bool:
        """Floats may hold a whole number exactly, and yet lose a fraction beside it."""
        close = (
            [it - 1, it - Fraction(1, 10)] if scene.survey.found[choices.FRACTIONS].value != 0 else [it - 1]
        )
        return scene.fits(it, it) and all(scene.denies(scene.node(n), *scene.tasks(it)) for n in (1, *close))

    if scene.kinds:
        return _FROM_KINDS
    top = most(lambda it: answered(lambda: scene.fits(it, it), None) is not None, 4, MAX_AMOUNT.default)
    lower = next((it for it in (2**53, 10**12, 2**31 - 1, 2**16) if it < top and is_exact(it)), None)
    return verdict(is_exact(top), top, lower, "it is exact up to that", "it misjudges the largest amounts")


def _unlisted(scene: Scene) -> tuple[str, dict[str, int]]:
    """A kind that a node need not list, and a node without it."""
    spare = [it for it in scene.counted if it not in scene.required]
    if not spare or (len(scene.counted) == 1 and not scene.kinds):
        raise cannot_ask("it is not seen to have a kind that a node may leave out")
    kind = next((it for it in reversed(spare) if it not in scene.devices), spare[-1])
    return kind, {it: 4 for it in scene.counted[:1] if it != kind}


@probe(choices.ABSENT, ALL, hints=[0])
def _absent(scene: Scene) -> Guess:
    kind, have = _unlisted(scene)
    top = min(1000, int((scene.kinds[kind].max or 0) // scene.unit(kind))) if scene.kinds else 1000
    top = min(top, 8) if kind in scene.devices else top
    count = most(lambda it: not scene.denies(scene.node(have), *scene.tasks({kind: it})), 0, top)
    scene.denies(scene.node(have), *scene.tasks({kind: max(count, 1)}))
    value = "unlimited" if count == top else count * scene.unit(kind)
    return verdict(not count, 0, value, "an unlisted kind is none", "it gives out a kind that the node lacks")


@probe(choices.ZERO_REQUEST, ALL, off="unsupported", hints=["fits", "listed"])
def _zero_request(scene: Scene) -> Guess:
    if not scene.fits(0, 4):
        return Guess("question", "unsupported", "a request for zero does not fit an idle node")
    kind, have = _unlisted(scene)
    if scene.denies(scene.node(have), *scene.tasks({kind: 0})):
        return Guess("sure", "listed", "zero of a kind fits only where the node lists it")
    return Guess("sure", "fits", "zero of a kind fits a node that lacks it")

"""Puts a question in the kinds that a system has, and in the form of the operation that is probed."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias, cast

from attrs import evolve

from fitlaws.core.dialect import CHOICES
from fitlaws.core.law import Failure
from fitlaws.core.operation import Case
from fitlaws.core.probe import PROBES, AnyChoice, Guess, Probe, Survey, Unanswered
from fitlaws.core.registry import read_dialect
from fitlaws.core.wire import Number, exact
from fitlaws.domains.cluster.cases import AssignedTask, Enforce, HasResource, History
from fitlaws.domains.cluster.choices import ASSIGNMENTS, DEVICE_KINDS, FRACTIONS, KINDS
from fitlaws_models import Node, Task
from fitlaws_models.events import Event, NodeEvent, Observation, SubmitEvent
from fitlaws_models.resources import Amount, Reservation, Resources

HISTORY, TASKS, ALL = ("history",), ("enforce", "history"), ("has_resource", "enforce", "history")


def cannot_ask(why: str) -> Unanswered:
    return Unanswered(Failure("broken", why))


class Scene:
    """Amounts are counted in units of their kind. A bare number is of the first of `counted`."""

    def __init__(self, survey: Survey) -> None:
        self.survey, self.op, self.shows, self.kinds = survey, survey.op, survey.shows, survey.declared[KINDS]
        self.devices = list(survey.declared[DEVICE_KINDS])
        self.counted: list[str] = []
        """The kinds that the system is seen to limit."""
        self.required: Sequence[str] = ()
        every = {it.name: it.reference for it in CHOICES.values()}
        self.dialect = read_dialect(every, "history")
        self.dialect.update({KINDS: self.kinds, FRACTIONS: 18, ASSIGNMENTS: False})

    def unit(self, kind: str) -> Number:
        if not (declared := self.kinds.get(kind)):
            return 1
        small = (declared.max or 5) < 5 * max(1, declared.min)
        return max(declared.min, exact(Fraction(1, 10 ** (declared.fractions or 0))) if small else 1)

    def want(self, units: Number | Reservation) -> Reservation:
        asked = {self.counted[0]: units} if isinstance(units, (int, Fraction)) else units
        least = {it: self.kinds[it].min if it in self.devices else 1 for it in self.required}
        return {kind: exact(count * self.unit(kind)) for kind, count in {**least, **asked}.items()}

    def node(self, units: Number | Reservation, name: str = "n1") -> Node:
        most = {kind: it.max or 0 for kind, it in self.kinds.items()}
        plenty = {it: min(most.get(it, 16), 16 * self.unit(it)) for it in self.required}
        own = [self.counted[0]] if isinstance(units, (int, Fraction)) else units
        return Node(name, self._held(plenty | {kind: self.want(units)[kind] for kind in own}))

    def tasks(self, *wants: Number | Reservation) -> list[Task]:
        return [Task(f"t{at}", self.want(units)) for at, units in enumerate(wants, 1)]

    def _held(self, counts: Reservation, before: Sequence[Task] = ()) -> Resources:
        def ids(kind: str) -> Amount:
            first = sum(int(it.reservation.get(kind, 0)) for it in before)
            return [chr(ord("A") + first + at) for at in range(int(counts[kind]))]

        return {kind: ids(kind) if kind in self.devices else count for kind, count in counts.items()}

    def ask(self, case: Case) -> object:
        if reason := case.operation.outside(case, self.dialect):
            raise cannot_ask(f"the question was not sent, as {reason}")
        return self.survey.ask(case, self.dialect)

    def play(self, *steps: Node | Task | Event) -> list[Observation]:
        events = (NodeEvent(it) if isinstance(it, Node) else it for it in steps)
        case = History(tuple(SubmitEvent(it) if isinstance(it, Task) else it for it in events))
        return cast("list[Observation]", self.ask(case))

    def admits(self, node: Node, *tasks: Task) -> int:
        """How many of the tasks the node carries as they are. `has_resource` takes just one."""
        if self.op == "has_resource":
            return self.ask(HasResource(self._held(tasks[0].reservation), node.resources)) is True
        if self.op == "history":
            seen = self.play(node, *tasks)
            return len(set(seen[-1].running).difference(*(it.clamped or () for it in seen)))
        held = [AssignedTask(it.id, it.reservation, constraints=it.constraints) for it in tasks]
        held = [evolve(it, assignment=self._held(it.reservation, tasks[:at])) for at, it in enumerate(held)]
        return len({it.id for it in tasks} - set(cast("list[str]", self.ask(Enforce(node, tuple(held))))))

    def fits(self, want: Number | Reservation, have: Number | Reservation) -> bool:
        return self.admits(self.node(have), *self.tasks(want)) == 1

    def denies(self, node: Node, task: Task) -> bool:
        """For a task that should not fit, a refusal is as good as a no."""
        return not answered(lambda: self.admits(node, task))

    def limits(self, kind: str) -> bool:
        """Whether the system gives out a kind, and no more of it than there is."""
        most = 4 if kind not in self.devices else min(2, self.kinds[kind].max or 2) if self.kinds else 2
        if self.op == "has_resource":
            return self.fits({kind: 1}, {kind: most}) and not self.fits({kind: 2}, {kind: 1})
        return self.admits(self.node({kind: most}), *self.tasks(*[{kind: most // 2 + 1}] * 2)) == 1


def answered(question: Callable[[], object], refusal: object = False) -> object:
    try:
        return question()
    except Unanswered as error:
        if error.guess(False).status != "sure":
            raise
        return refusal


def most(holds: Callable[[int], object], low: int, high: int) -> int:
    """The largest number for which something holds, given that it does for `low`."""
    middle = high
    while low < high:
        low, high = (middle, high) if holds(middle) else (low, middle - 1)
        middle = (low + high + 1) // 2
    return low


def verdict(right: object, value: object, otherwise: object, why: str, why_not: str) -> Guess:
    return Guess("sure", value, why) if right else Guess("question", otherwise, why_not)


Question: TypeAlias = Callable[[Scene], Guess]
_scene = lru_cache(maxsize=1)(Scene)


def probe(
    choice: AnyChoice,
    ops: tuple[str, ...],
    off: object = None,
    stays: Callable[[object], bool] = lambda value: False,
    hints: Iterable[object] = (),
) -> Callable[[Question], Question]:
    """Registers a question. A finding may name any of `hints`, then `off`, or a list less one item."""

    def others(value: object) -> list[object]:
        fewer = [[it for it in value if it != gone] for gone in value] if isinstance(value, list) else []
        return [*hints, *fewer, *([] if off is None else [off])]

    def register(question: Question) -> Question:
        def ask(survey: Survey) -> Guess:
            if not (scene := _scene(survey)).counted and choice is not KINDS:
                return Guess("unknown", None, "the plainest question got no right answer: see kinds")
            return question(scene)

        PROBES.append(Probe(choice, ops, ask, off, stays, others))
        return question

    return register

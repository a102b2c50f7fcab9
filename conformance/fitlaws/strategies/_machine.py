"""A Hypothesis state machine that drives a live scheduler and judges it after every event."""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any, ClassVar

from attrs import evolve
from hypothesis import Phase, note, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

from fitlaws.adapters.python import TIMEOUT, PythonAdapter
from fitlaws.core.operation import Exchange, Violation
from fitlaws.core.verdict import Verdict
from fitlaws.core.wire import encode, plain
from fitlaws.domains.cluster.history.generate import HistoryBuilder
from fitlaws.domains.cluster.history.operation import HISTORY
from fitlaws.domains.cluster.show import show_event
from fitlaws.engine.check import Check
from fitlaws.engine.finding import Finding
from fitlaws.reports.finding import finding_record
from fitlaws.reports.text import finding_lines
from fitlaws.strategies._cluster import Declared, dialect_for
from fitlaws.strategies._source import HypothesisSource


@st.composite
def _beginnings(draw: st.DrawFn, declared: Declared) -> HistoryBuilder:
    story = HistoryBuilder(HypothesisSource(draw), dialect_for("history", declared))
    story.begin()
    return story


class SchedulerMachine(RuleBasedStateMachine):
    """Subclass it, make a fresh system in `__init__`, write `apply`, and expose `TestCase`."""

    dialect: ClassVar[Declared] = None
    _shrunk: ClassVar[tuple[bytes, Finding] | None] = None
    """The last failing events with their finding, as Hypothesis plays them again to report them."""

    def __init_subclass__(cls) -> None:
        # Hypothesis takes minutes to shrink choices that depend on earlier steps. Ours edits the events.
        phases = set(settings().phases) - {Phase.shrink, Phase.explain}
        cls._shrunk = None
        cls.TestCase.settings = settings(cls.TestCase.settings, phases=phases, stateful_step_count=20)

    def apply(self, event: dict[str, Any]) -> object:
        """Tell the system of one event, and return the observation once it has settled."""
        raise NotImplementedError("a SchedulerMachine needs an apply(event) method")

    @initialize(story=st.runner().flatmap(lambda machine: _beginnings(machine.dialect)))
    def begin(self, story: HistoryBuilder) -> None:
        self._story = story
        self._observations: list[object] = []
        self._catch_up()

    @rule(choices=st.runner().flatmap(lambda machine: machine._next_move()))
    def go_on(self, choices: None) -> None:
        self._catch_up()

    def _next_move(self) -> st.SearchStrategy[None]:
        @st.composite
        def move(draw: st.DrawFn) -> None:
            story = self._story
            assert isinstance(story.source, HypothesisSource)
            story.source.draw = draw
            if story.finishes and story.source.chance(0.05):
                story.empty_and_refill()
            else:
                story.go_on()

        return move()

    def _catch_up(self) -> None:
        events, dialect = self._story.events, self._story.dialect
        for event in events[len(self._observations) :]:
            note(f"# {show_event(event)}")
            self._observations.append(plain(self.apply(plain(event))))
        case = {"op": "history", "events": events}
        HISTORY.check_answer(case, self._observations, dialect)
        exchange = Exchange(case, self._observations, dialect)
        own = {law.name: law.check(exchange) for law in HISTORY.laws if law.required}
        for law, violation in {**HISTORY.study(case, self._observations, dialect), **own}.items():
            if isinstance(violation, Violation):
                verdict = Verdict(case, self._observations, broken={law: violation})
                if not (shrunk := self._shrunk) or shrunk[0] != encode(case):
                    shrunk = type(self)._shrunk = encode(case), self._smallest(verdict) or Finding(verdict)
                record = finding_record(shrunk[1], type(self).__name__)
                raise AssertionError("\n".join(finding_lines(record)))

    def _smallest(self, verdict: Verdict) -> Finding | None:
        """Shrink and diagnose, playing each candidate on a new machine."""

        def history(events: list[object]) -> list[object]:
            machine = type(self)()
            try:
                return [plain(machine.apply(plain(event))) for event in events]
            finally:
                machine.teardown()

        adapter = PythonAdapter(SimpleNamespace(history=history), TIMEOUT)
        adapter.hello = evolve(adapter.hello, dialects={"history": self._story.dialect})
        return Check(adapter).identify(verdict)

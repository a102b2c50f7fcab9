"""A Hypothesis state machine that drives a live scheduler and judges it after every event."""

from __future__ import annotations

from types import SimpleNamespace
from typing import ClassVar

from attrs import evolve
from hypothesis import Phase, note, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

from fitlaws.adapters.python import TIMEOUT, PythonAdapter
from fitlaws.core.law import Violation
from fitlaws.core.verdict import Verdict
from fitlaws.core.wire import Data, plain
from fitlaws.domains.cluster.cases import History
from fitlaws.domains.cluster.history.answers import read_answer
from fitlaws.domains.cluster.history.generate import HistoryBuilder
from fitlaws.domains.cluster.history.laws import Played
from fitlaws.domains.cluster.show import show_event
from fitlaws.engine.check import Check
from fitlaws.engine.finding import Finding
from fitlaws.reports.finding import finding_record
from fitlaws.reports.text import finding_lines
from fitlaws.strategies._cluster import Declared, dialect_for
from fitlaws.strategies._source import HypothesisSource


@st.composite
def _beginnings(draw: st.DrawFn, declared: Declared) -> HistoryBuilder:
    history = HistoryBuilder(HypothesisSource(draw), dialect_for("history", declared))
    history.begin()
    return history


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

    def apply(self, event: Data) -> object:
        """Tell the system of one event, and return the observation once it has settled."""
        raise NotImplementedError("a SchedulerMachine needs an apply(event) method")

    @initialize(history=st.runner().flatmap(lambda machine: _beginnings(machine.dialect)))
    def begin(self, history: HistoryBuilder) -> None:
        self._history = history
        self._observations: list[object] = []
        self._catch_up()

    @rule(choices=st.runner().flatmap(lambda machine: machine._next_move()))
    def go_on(self, choices: None) -> None:
        self._catch_up()

    def _next_move(self) -> st.SearchStrategy[None]:
        @st.composite
        def move(draw: st.DrawFn) -> None:
            history = self._history
            assert isinstance(history.source, HypothesisSource)
            history.source.draw = draw
            if history.ending and history.source.chance(0.05):
                history.ending()
            else:
                history.go_on()

        return move()

    def _catch_up(self) -> None:
        events, dialect = self._history.events, self._history.dialect
        for event in events[len(self._observations) :]:
            note(f"# {show_event(event)}")
            self._observations.append(plain(self.apply(plain(History((event,)).data["events"][0]))))
        case = History(tuple(events))
        played = Played(case, read_answer(case, self._observations, dialect), dialect)
        own = {law.name: law.check(played) for law in case.operation.laws if law.required}
        for law, violation in {**played.results, **own}.items():
            if isinstance(violation, Violation):
                verdict = Verdict(case, played.answer, [], {law: violation})
                if not (shrunk := self._shrunk) or shrunk[0] != case.text:
                    shrunk = type(self)._shrunk = case.text, self._smallest(verdict) or Finding(verdict)
                record = finding_record(shrunk[1], type(self).__name__)
                raise AssertionError("\n".join(finding_lines(record)))

    def _smallest(self, verdict: Verdict) -> Finding | None:
        """Shrink and diagnose, playing each candidate on a new machine."""

        def play(events: list[object]) -> list[object]:
            machine = type(self)()
            try:
                return [plain(machine.apply(plain(event))) for event in events]
            finally:
                machine.teardown()

        adapter = PythonAdapter(SimpleNamespace(history=play), TIMEOUT)
        adapter.hello = evolve(adapter.hello, dialects={"history": self._history.dialect})
        return Check(adapter).identify(verdict)

"""One `fitlaws fuzz`: keeps the workers going until the time is up, and stores what they find."""

from __future__ import annotations

import secrets
import time
from collections import Counter, deque
from collections.abc import Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue

from attrs import evolve

from fitlaws.core.registry import trusted_case
from fitlaws.core.wire import digest
from fitlaws.coverage.account import Account
from fitlaws.formats.cases import SavedCases
from fitlaws.fuzz.fleet import Received, WorkerHandle
from fitlaws.fuzz.job import Job
from fitlaws.fuzz.journal import Journal
from fitlaws.fuzz.messages import (
    BrokeDown,
    Counted,
    Covered,
    Done,
    Ended,
    Failed,
    Message,
    Ready,
    Said,
    Shared,
    Started,
    Stop,
)
from fitlaws.fuzz.record import search_record
from fitlaws.fuzz.sharing import Sharing
from fitlaws.fuzz.store import Store
from fitlaws.fuzz.view import LogView, Status
from fitlaws.reports.coverage import with_coverage
from fitlaws.reports.finding import replay_command
from fitlaws.reports.text import plural
from fitlaws.reports.types import ErrorRecord, TargetRecord, WorkerRecord

_TICK = 0.25
_GRACE = 30.0
"""Seconds that a worker gets, once the time is up, to finish shrinking a failure or to wait out a hang."""
_EXIT_SECONDS = 3.0
_FAILED_STARTS, _SUDDEN_DEATHS = 3, 12
"""How many workers in a row may fail, or die, with nothing checked before their place is given up."""
_DEATHS_FORGIVEN = 2
"""If a worker and its replacements die more often than this, the run has no verdict."""
_LISTED_WORKERS = 2000


class Run:
    """Each worker gets a variant of `job`, and has a place, which its replacements inherit.

    The clock starts when the first worker is ready.
    """

    def __init__(
        self, job: Job, gateways: Sequence[str], store: Store, saved: SavedCases, view: LogView
    ) -> None:
        self.interrupted = False
        self.journal = Journal(store, job.name, saved)
        self._job, self._gateways, self._saved, self._view = job, gateways, saved, view
        self._inbox: SimpleQueue[Received] = SimpleQueue()
        self._workers: list[WorkerHandle] = []
        self._launched: deque[tuple[int, WorkerRecord]] = deque(maxlen=_LISTED_WORKERS)
        """The latest workers, living or not, each with its place."""
        self._failed_starts: Counter[int] = Counter()
        self._restarts = 0
        self._deaths_by_place: Counter[int] = Counter()
        self._unexplained: set[int] = set()
        """Places whose last worker died, and whose next has yet to try the same cases."""
        self._fault: ErrorRecord | None = None
        """An exception in a worker's own code."""
        self._failure: ErrorRecord | None = None
        self._notes: dict[int, str] = {}
        self._account: Account | None = None
        self._started: float | None = None
        self._stopped: float | None = None
        self._aborted: float | None = None
        self._duration = self._last_behaviour = 0.0
        self._recent: deque[tuple[float, int]] = deque([(0.0, 0)], maxlen=40)

    def interrupt(self, *_: object) -> None:
        """Safe in a signal handler."""
        self.interrupted = True

    def search(self, duration: float, sharing: Sharing | None = None) -> TargetRecord:
        """Returns the target's part of the report."""
        self._duration = duration
        for place in range(len(self._gateways)):
            self._launch(place)
        if sharing:
            sharing.start(self._inbox)
        try:
            while self._workers and not self._overdue():
                self._listen()
                if self.journal.due:
                    self._write()
                self._stop_if_due()
                self._show()
        finally:
            for worker in self._workers:
                worker.kill()
            for worker in self._workers:
                worker.join(_EXIT_SECONDS / len(self._workers))
        self._write()
        if failure := self._why_unjudged():
            self.journal.add(Failed(failure))
            self._write()
        if sharing:
            sharing.finish()
        return self._record([sharing.trouble] if sharing and sharing.trouble else [])

    def _why_unjudged(self) -> ErrorRecord | None:
        if self._fault:
            return self._fault
        breakdowns = self.journal.state.breakdowns.values()
        if any(it["times"] and it["repeats"] and it["repeats"]["failed"] for it in breakdowns):
            return None  # The report has a case that breaks the adapter, which says more.
        if self._failure and not (self._stopped and self.journal.progress.checked):
            return self._failure
        for place, count in self._deaths_by_place.most_common():
            if count > _DEATHS_FORGIVEN or (place in self._unexplained and not self.interrupted):
                name = f"worker {place + 1} ({self._gateways[place]})"
                message = f"{name} died {plural(count, 'time')}, and no one case was found to be the cause"
                return {"message": message, "case": None}
        return None

    def _seconds(self) -> float:
        return time.monotonic() - self._started if self._started else 0.0

    def _overdue(self) -> bool:
        return self._aborted is not None and time.monotonic() > self._aborted + _EXIT_SECONDS

    def _launch(self, place: int, delay: float = 0.0) -> None:
        state = self.journal.state
        unfinished = (trusted_case(it["case"]) for it in state.breakdowns.values() if not it["times"])
        replays = [*self._job.saved, *unfinished]
        is_first = not any(own == place for own, _ in self._launched)
        job = evolve(
            self._job,
            stream=secrets.token_hex(16),
            recheck=not self.journal.progress.checked,
            place=place,
            places=len(self._gateways),
            saved=replays[place :: len(self._gateways)] if is_first else [],
            exhausted={state.about["edition"]: list(state.exhausted)} if state.about else {},
            crash_log=f"fitlaws-{self._job.stream}-{place}",
        )
        worker = WorkerHandle(self._gateways[place], job, self._inbox, delay)
        worker.send(Shared(state.new_findings(), self.journal.corpus()))
        self._workers.append(worker)
        self._launched.append((place, worker.about))

    def _broadcast(self, message: Shared | Stop) -> None:
        for worker in self._workers:
            worker.send(message)

    def _listen(self) -> None:
        with suppress(Empty):
            self._receive(*self._inbox.get(timeout=_TICK))
            for _ in range(self._inbox.qsize()):
                self._receive(*self._inbox.get_nowait())

    def _receive(self, worker: WorkerHandle | None, message: Message) -> None:
        match message:
            case Said(text):
                self._view.say(text)
            case Covered(lines, functions):
                self._account = self._account or Account()
                self._account.add(lines, functions)
            case Shared():
                if self._workers:
                    max(self._workers, key=lambda it: it.ready).send(message)
            case Started(host, pid) if worker:
                worker.about["host"], worker.about["pid"] = host, pid
            case Done(peak_kb) if worker:
                worker.about["peak_kb"], worker.done = peak_kb, True
            case Ready() if worker:
                worker.ready = True
                self._notes.pop(worker.job.place, None)
                if self._started is None:
                    self._started = time.monotonic()
                    self.journal.add(message)
            case Failed(error, our_fault) if worker:
                worker.about["error"], self._failure = error["message"], error
                self._fault = self._fault or (error if our_fault else None)
            case Ended(cause) if worker:
                self._ended(worker, cause)
            case Counted() | BrokeDown() if worker:
                if isinstance(message, Counted):
                    worker.about["checked"] += sum(message.counts.get("checked", {}).values())
                self._unexplained.discard(worker.job.place)
                self.journal.add(message)
            case _:
                self.journal.add(message)

    def _ended(self, worker: WorkerHandle, cause: str | None) -> None:
        self._workers.remove(worker)
        place, about = worker.job.place, worker.about
        sudden = worker.ready and not worker.done and not self._aborted
        if sudden:
            self._deaths_by_place[place] += 1
            self._unexplained.add(place)
            if self._seconds() < self._duration + _GRACE:
                self._stopped = None  # Even if the time is up, another worker must find out why.
        elif cause and not worker.ready:  # Its machine is away, which explains it.
            self._unexplained.discard(place)
        elif (worker.done or worker.cancelled) and not cause and about["error"] is None:
            return
        if about["error"] is None:
            about["error"] = cause or "its process died"
            message = f"the worker on {worker.gateway} failed: {about['error']}"
            self._failure = {"message": message, "case": None}
        lines = str(about["error"]).splitlines()  # A traceback says most in its last.
        summary = f"Worker {place + 1} ({worker.gateway}) stopped: {lines[-1 if cause else 0]}"
        self._notes[place] = summary
        self._failed_starts[place] = 0 if about["checked"] else self._failed_starts[place] + 1
        if not self._stopped and self._should_restart(worker, cause):
            self._restarts += 1
            if self._restarts <= 10:
                self._view.say(f"{summary}. It is started again.")
            self._launch(place, delay=0 if sudden else min(60, 2 ** self._failed_starts[place]))
        elif self._workers and self._started:
            self._view.say(summary)

    def _should_restart(self, worker: WorkerHandle, cause: str | None) -> bool:
        place = worker.job.place
        worked = any(own == place and about["checked"] for own, about in self._launched)
        if worker.done:  # It gave up on its adapter, which is worth another try only if the others' work.
            return worked and any(other.ready for other in self._workers)
        if not worker.ready:  # Its machine is away, and may come back.
            return worked
        return self._failed_starts[place] < (_FAILED_STARTS if cause else _SUDDEN_DEATHS)

    def _write(self) -> None:
        behaviours = len(self.journal.marks)
        findings, entries = self.journal.write(self._seconds())
        if len(self.journal.marks) > behaviours:
            self._last_behaviour = self._seconds()
        if findings or entries:
            self._broadcast(Shared(findings, entries))
        # Only what is on disk is announced, so that nothing announced can be lost.
        for finding in [] if self.journal.error else findings:
            path = self._saved.folder / f"{digest(finding['case'])}.json"
            self._view.say(
                f"FOUND {finding['law']}: {replay_command(path, self._job.target, self._job.against)}"
            )

    def _stop_if_due(self) -> None:
        now, duration = time.monotonic(), self._duration
        urgent = self.interrupted or self.journal.error
        # However short the time, a first batch is waited for, and so is the cause of a worker's death.
        allowed = duration if self.journal.progress.counts and not self._unexplained else duration + _GRACE
        if not self._stopped and (urgent or self._seconds() >= allowed):
            self._stopped = now
            for worker in self._workers:
                worker.send(Stop(at_once=not worker.ready))
        # A worker that is not yet ready has nothing to finish.
        idle = not any(worker.ready for worker in self._workers)
        if self._stopped and not self._aborted and (urgent or idle or now > self._stopped + _GRACE):
            self._aborted = now
            self._broadcast(Stop(at_once=True))

    def _show(self) -> None:
        seconds, checked = self._seconds(), self.journal.progress.checked
        if seconds < self._recent[-1][0] + _TICK:
            return
        self._recent.append((seconds, checked))
        then, before = self._recent[0]
        status = Status(
            seconds=seconds,
            duration=self._duration,
            checked=checked,
            rate=(checked - before) / (seconds - then),
            workers=sum(worker.ready for worker in self._workers),
            findings=len(self.journal.state.new_findings()),
            behaviours=len(self.journal.marks),
            quiet=seconds - self._last_behaviour,
        )
        self._view.show(status)

    def _record(self, notes: list[str]) -> TargetRecord:
        journal = self.journal
        record = search_record(self._job.target, journal.state, journal.progress, self._saved)
        if journal.error:
            record["error"] = {"message": str(journal.error), "case": None, "replay": None}
        if self._restarts:
            notes.append(f"A worker was started again {plural(self._restarts, 'time')}.")
        record["notes"] += notes + ([] if record["error"] else list(self._notes.values()))
        record = with_coverage(record, self._account) if self._job.coverage else record
        return record | {"workers": [about for _, about in self._launched]}

"""Shares corpus and findings with runs on other machines, through Hypothesis's Redis database.

Each exchange compares the whole of the store with the whole of what Redis holds. There is no queue to lose,
so a Redis that was away, or came back empty, is brought up to date by the next one.
"""

from __future__ import annotations

import threading
import time
from contextlib import closing, suppress
from pathlib import Path
from queue import SimpleQueue
from urllib.parse import urlsplit

from fitlaws.core.registry import OPERATIONS, read_case
from fitlaws.core.wire import decode, encode
from fitlaws.errors import InputError, SetupError
from fitlaws.fuzz.corpus import LIMIT, CorpusEntry
from fitlaws.fuzz.fleet import Received
from fitlaws.fuzz.messages import NewBehaviour, Said, Shared
from fitlaws.fuzz.store import FORMAT, Store

_SOCKET_SECONDS = 3.0
_MAX_FINDINGS = 1000


class Sharing:
    def __init__(self, url: str, target: str, folder: Path) -> None:
        try:
            import redis
            from hypothesis.extra.redis import RedisExampleDatabase
            from redis.backoff import NoBackoff
            from redis.retry import Retry
        except ImportError:
            raise SetupError("--redis needs the redis package: install fitlaws[redis]") from None
        try:
            parts = urlsplit(url)
            if not (parts.hostname or parts.scheme == "unix"):
                raise ValueError("it must be like redis://HOST:PORT")
            client = redis.Redis.from_url(
                url,
                socket_timeout=_SOCKET_SECONDS,
                socket_connect_timeout=_SOCKET_SECONDS,
                retry=Retry(NoBackoff(), 0),
            )
        except ValueError as error:
            raise InputError(f"--redis is not a Redis URL: {error}") from None
        self._name = parts.netloc.rpartition("@")[2] or parts.path  # Without the password.
        self._errors = (redis.RedisError, OSError, TypeError)  # The last is for an unknown option in the URL.
        self._database = RedisExampleDatabase(client, key_prefix=f"fitlaws-{FORMAT}:".encode())
        self._target, self._folder = target, folder
        self._met: set[int] = set()
        self._ending = threading.Event()
        self.trouble: str | None = None
        """Why the last exchange failed, if it did."""

    def start(self, inbox: SimpleQueue[Received]) -> None:
        self._inbox = inbox
        self._thread = threading.Thread(target=self._keep_exchanging, daemon=True)
        self._thread.start()

    def finish(self) -> None:
        """One last exchange, if Redis answers in time."""
        self._ending.set()
        self._thread.join(2 * _SOCKET_SECONDS)

    def _keep_exchanging(self) -> None:
        started = time.monotonic()
        # The run itself reports a store that fails.
        with suppress(InputError), closing(Store(self._folder)) as store:
            while True:
                last = self._ending.is_set()
                self._try_exchange(store)
                if last:
                    return
                self._ending.wait(min(30, 1 + (time.monotonic() - started) / 20))

    def _try_exchange(self, store: Store) -> None:
        try:
            self._exchange_findings(store)
            self._exchange_corpus(store)
        except self._errors as error:
            if not self.trouble:
                self._inbox.put((None, Said(f"Redis at {self._name} is away; the search goes on. {error}")))
            self.trouble = f"Redis at {self._name} did not get the last of this run: {error}"
        else:
            if self.trouble:
                self._inbox.put((None, Said(f"Redis at {self._name} is back.")))
            self.trouble = None

    def _exchange_findings(self, store: Store) -> None:
        """Only cases are shared. Each machine judges them for itself."""
        key = f"findings:{self._target}".encode()
        theirs = set(self._database.fetch(key))
        ours = {encode(finding["case"]) for finding in store.state(self._target).new_findings()}
        for data in list(ours - theirs)[: max(0, _MAX_FINDINGS - len(theirs))]:
            self._database.save(key, data)
        for data in filter(self._is_new, theirs - ours):
            with suppress(ValueError, RecursionError):
                self._inbox.put((None, Shared(cases=[read_case(decode(data)).data])))

    def _exchange_corpus(self, store: Store) -> None:
        key = f"corpus:{self._target}".encode()
        theirs = set(self._database.fetch(key))
        shared_marks: set[int] = set()
        for data in theirs:
            with suppress(ValueError):
                entry = CorpusEntry.unpack(data)
                shared_marks.update(entry.marks)
                if entry.op in OPERATIONS and self._is_new(data):
                    self._inbox.put((None, NewBehaviour(entry)))
        ours = [it for it in store.entries(self._target).values() if not shared_marks.issuperset(it.marks)]
        for entry in ours[: max(0, LIMIT * len(OPERATIONS) - len(theirs))]:
            self._database.save(key, entry.pack())

    def _is_new(self, data: bytes) -> bool:
        count = len(self._met)
        self._met.add(hash(data))
        return len(self._met) > count

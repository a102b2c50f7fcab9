"""What a run and its workers say to each other."""

from msgspec import Struct, json, structs

from fitlaws.adapters.lines import Functions, Lines
from fitlaws.core.wire import Data, encode_any_text, read_number
from fitlaws.engine.tally import Counts
from fitlaws.fuzz.corpus import CorpusEntry
from fitlaws.reports.types import Breakdown, ErrorRecord, Exhausted, FindingRecord, TargetRecord


class Message(Struct, frozen=True, tag=True):
    """Each subclass is tagged with its name."""


class Said(Message, frozen=True):
    text: str


class Started(Message, frozen=True):
    host: str
    pid: int


class Ready(Message, frozen=True):
    about: TargetRecord


class Counted(Message, frozen=True):
    counts: Counts
    refusals: dict[str, str] = {}


class Reported(Message, frozen=True):
    finding: FindingRecord
    fixed: bool = False
    """Whether it is a fault that only the target of `--against` has."""


class Merged(Message, frozen=True):
    """The findings with these keys are one fault."""

    keys: tuple[str, str]


class Retired(Message, frozen=True):
    key: str
    reason: str


class BrokeDown(Message, frozen=True):
    """Its `times` is 0 if this only adds the outcome of retrying an earlier breakdown."""

    breakdown: Breakdown


class ScopeExhausted(Message, frozen=True):
    scope: Exhausted


class NewBehaviour(Message, frozen=True):
    entry: CorpusEntry


class Covered(Message, frozen=True):
    """What has run since the last such message. It is not stored, as the code may soon change."""

    lines: Lines
    functions: Functions


class Failed(Message, frozen=True):
    error: ErrorRecord
    our_fault: bool = False
    """Whether the error lies in fitlaws or in a law, so that no other worker makes up for it."""


class Done(Message, frozen=True):
    peak_kb: int


class Ended(Message, frozen=True):
    """The run's own note that a worker's process is gone."""

    cause: str | None


class Elapsed(Message, frozen=True):
    """The run's own note of the time since it last wrote the store."""

    millis: int
    behaviours: int


class Shared(Message, frozen=True):
    """To a worker: what other workers, runs and machines have found."""

    findings: list[FindingRecord] = []
    entries: list[CorpusEntry] = []
    cases: list[Data] = []


class Stop(Message, frozen=True):
    """To a worker. Unless `at_once`, it first judges what it has sent to the adapter."""

    at_once: bool


def pack(message: Message) -> bytes:
    return encode_any_text({"type": type(message).__name__, **structs.asdict(message)})


unpack = json.Decoder(
    Said
    | Started
    | Ready
    | Counted
    | Reported
    | Merged
    | Retired
    | BrokeDown
    | ScopeExhausted
    | NewBehaviour
    | Covered
    | Failed
    | Done,
    float_hook=read_number,
).decode

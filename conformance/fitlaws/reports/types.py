"""The JSON report's records, as docs/reports.md describes them.

`fitlaws fuzz` stores some of them, so a key that a stored record may lack is `NotRequired`.
"""

from typing import Literal, NotRequired, TypedDict

from fitlaws.core.wire import Data

LawStatus = Literal["passed", "failed", "known", "unchecked", "not-applicable", "unsupported"]


class Repeats(TypedDict):
    failed: int
    of: int


class FailureRecord(TypedDict):
    law: str
    symptom: str
    detail: str
    step: int
    case: Data
    observed: object
    lines: list[str]


class FormRecord(FailureRecord):
    crash: str | None
    needs: list[str]
    has: list[str]
    unsure: bool
    replay: str | None


class SuspectRecord(TypedDict):
    file: str
    line: int
    source: str
    changed: bool


class FindingRecord(FailureRecord):
    id: str
    target: str
    meaning: str
    expected: object
    diagnosis: str | None
    mutants: list[str]
    needs: NotRequired[str | None]
    disturbances: NotRequired[list[str]]
    evidence: NotRequired[str | None]
    amounts: NotRequired[Literal["ordinary", "extreme"]]
    explained_by: NotRequired[dict[str, object]]
    suspects: NotRequired[list[SuspectRecord]]
    laws: list[str]
    traits: list[str]
    covers: list[dict[str, object]]
    forms: NotRequired[list[FormRecord]]
    failures: int
    presumed: int
    flaky: Repeats | None
    replay: str | None
    note: NotRequired[str]
    """Only a finding that does not fail the run has a note and a link."""
    link: NotRequired[str]
    key: NotRequired[str]
    """What a long search stores it under. Reports leave it out."""
    unshrunk: NotRequired[bool]


class LawRecord(TypedDict):
    name: str
    operation: str
    status: LawStatus
    cases: int
    reason: str | None
    findings: list[str]
    required: NotRequired[bool]


class OperationRecord(TypedDict):
    checked: int
    refused: int
    recorded: int
    classes: dict[str, int]
    sampled: NotRequired[int]


class ErrorRecord(TypedDict):
    message: str
    case: Data | None
    replay: NotRequired[str | None]


class Breakdown(TypedDict):
    """A case on which the adapter died, hung or broke the protocol."""

    message: str
    case: Data
    times: int
    repeats: Repeats | None
    key: NotRequired[str]
    replay: NotRequired[str | None]


class ReplayRecord(TypedDict):
    case: Data
    status: Literal["passed", "failed", "known", "unchecked"]
    detail: str
    observed: NotRequired[object]
    lines: NotRequired[list[str]]


class StaleRecord(TypedDict):
    id: str
    target: str
    law: str
    case: Data


class Unjudged(TypedDict):
    operation: str
    cause: str
    law: NotRequired[str]


class Exhausted(TypedDict):
    operation: str
    scope: str
    cases: int


class Moment(TypedDict):
    seconds: float
    checked: int
    findings: int
    behaviours: int


class WorkerRecord(TypedDict):
    gateway: str
    host: str | None
    pid: int | None
    stream: str
    checked: int
    peak_kb: int | None
    error: str | None


class FunctionRecord(TypedDict):
    name: str
    line: int
    ran: int


class FileRecord(TypedDict):
    file: str
    functions: list[FunctionRecord]
    lines: dict[str, int]


class CoverageRecord(TypedDict):
    functions: int
    ran: int
    files: list[FileRecord]


class TargetRecord(TypedDict):
    target: str
    name: str | None
    version: str | None
    checked: int
    seconds: float
    error: ErrorRecord | None
    laws: list[LawRecord]
    findings: list[FindingRecord]
    known: list[FindingRecord]
    fixed: NotRequired[list[FindingRecord]]
    stale: list[StaleRecord]
    unjudged: NotRequired[list[Unjudged]]
    notes: list[str]
    operations: dict[str, OperationRecord]
    against: NotRequired[str | None]
    coverage: NotRequired[CoverageRecord]
    # The rest come from `replay`, `upgrade` and `fuzz`.
    replays: NotRequired[list[ReplayRecord]]
    upgraded_from: NotRequired[str]
    breakdowns: NotRequired[list[Breakdown]]
    exhausted: NotRequired[list[Exhausted]]
    runs: NotRequired[int]
    timeline: NotRequired[list[Moment]]
    workers: NotRequired[list[WorkerRecord]]
    # A long search stores these, and its reports leave them out.
    edition: NotRequired[str]
    """A digest of the adapter's name, version and dialect."""
    min_judged: NotRequired[float]
    recorded: NotRequired[dict[str, int]]


class Report(TypedDict):
    format: int
    command: str
    seed: int | None
    status: int
    checked: int
    findings: list[FindingRecord]
    known: list[FindingRecord]
    fixed: list[FindingRecord]
    stale: list[StaleRecord]
    targets: list[TargetRecord]
    timeline: NotRequired[list[Moment]]

import pytest

from fitlaws.adapters.base import read_hello
from fitlaws.adapters.reference import ReferenceAdapter
from fitlaws.core.registry import MUTANTS, OPERATIONS, read_case
from fitlaws.core.source import RandomSource
from fitlaws.core.wire import plain
from fitlaws.domains.specs.dialect import SPEC
from fitlaws.domains.specs.reference import SpecSystem
from fitlaws.engine.check import Check
from fitlaws.engine.judge import Judge
from fitlaws.errors import AdapterError, Invalid
from fitlaws.formats.baseline import load_baseline
from fitlaws.formats.files import read_documents
from fitlaws.targets.dstack import TARGET as DSTACK
from fitlaws_models.specs import InvalidSpec

OPS = ("spec", "match")
SPEC_MUTANTS = [name for name, mutant in MUTANTS.items() if issubclass(mutant.changes[0], SpecSystem)]
DIALECTS = {
    "own": SPEC.reference,
    "exact": {**SPEC.reference, "number": "exactly", "groups": "literal"},
    "bare": {},
    "few steps": {"steps": ["demand"], "kinds": {"cpu": {"step": 4, "least": 8, "most": 16, "default": 4}}},
    "dstack": read_documents(DSTACK.folder / "shim" / "dialect.json")[0]["spec"],
}


def system(choices, *mutants, name="system"):
    """The reference under another dialect."""
    hello = read_hello(plain({"name": name, "operations": OPS, "dialect": {"spec": choices}}))
    adapter = ReferenceAdapter(*(MUTANTS[each].changes[0] for each in mutants), playing=hello.dialects)
    adapter.hello = hello
    return adapter


def checked(adapter, cases, baseline=()):
    check = Check(adapter, seed=1)
    check.load_baseline(baseline)
    for op in OPS:
        check.search(op, cases)
    return check


@pytest.mark.parametrize("dialect", DIALECTS)
def test_the_reference_conforms_and_is_sent_only_what_the_dialect_allows(dialect):
    adapter = system(DIALECTS[dialect])
    judge, answer = Judge(adapter), adapter.answer

    def vetted(request):
        assert judge.cannot_send(read_case(request.data)) is None, request
        return answer(request)

    adapter.answer = vetted
    check = checked(adapter, 200)
    assert not check.tally.broken
    assert check.tally.checked == {"spec": 200, "match": 200}
    applicable = [law for op in OPS for law in OPERATIONS[op].laws if not law.skip(judge.dialects[op])]
    fewest = 20 if dialect == "own" else 1
    assert [law.name for law in applicable if check.tally.laws[law.name] < fewest] == []


def test_every_mutant_is_caught_and_every_law_catches_one():
    dialects = ReferenceAdapter().hello.dialects
    sources = {op: RandomSource(f"0/{op}") for op in OPS}
    cases = {op: [OPERATIONS[op].generate(sources[op], dialects[op]) for _ in range(800)] for op in OPS}
    catching = set()
    for name in SPEC_MUTANTS:
        judge = Judge(ReferenceAdapter(*MUTANTS[name].changes))
        broken = set()
        for start in range(0, 800, 50):
            verdicts = judge.judge([case for op in OPS for case in cases[op][start : start + 50]])
            broken.update(*(verdict.broken for verdict in verdicts))
            if broken and start:
                break
        assert broken, name
        catching |= broken
    assert len(SPEC_MUTANTS) >= 15
    assert [law.name for op in OPS for law in OPERATIONS[op].laws if law.name not in catching] == []


@pytest.mark.parametrize(
    ("mutant", "law", "spec"),
    [
        ("null-compared-with-zero", "spec.no-late-crash", {"resources": {"gpu": None}}),
        ("set-means-not-default", "spec.stays-valid", {"groups": [{}]}),
    ],
)
def test_the_founding_faults_are_shrunk_and_named(mutant, law, spec):
    check = Check(ReferenceAdapter(*MUTANTS[mutant].changes), seed=1)
    check.search("spec", 200)
    [finding] = [it for it in check.triage.findings if it.verdict.law == law]
    assert finding.diagnosis.mutants == (mutant,)
    assert finding.verdict.case.spec in (spec, {"resources": {"gpu_memory": None}})


def test_a_spec_that_crashes_the_parser_is_one_finding_for_both_operations():
    class ChokesOnNull(SpecSystem):
        def parse(self, written):
            if None in (written.get("resources") or {}).values():
                raise KeyError("null")
            return super().parse(written)

    [finding] = checked(ReferenceAdapter(ChokesOnNull), 150).triage.findings
    assert finding.laws == {"spec.no-crash", "match.no-crash"}


@pytest.mark.parametrize(
    ("beside", "accepts", "broken"),
    [
        ({"gpu_memory": {"min": 0}}, ["zero"], []),
        ({"gpu_memory": {"min": 0}}, ["null", "zero"], ["spec.accepts-valid", "spec.spellings-agree"]),
        ({"cpu": {"min": 2}}, ["zero"], ["spec.spellings-agree"]),
    ],
)
def test_a_system_may_want_a_count_for_what_a_spec_describes(beside, accepts, broken):
    class WantsACount(SpecSystem):
        def parse(self, written):
            resources = written.get("resources") or {}
            if not resources.get("gpu", 1) and beside.keys() <= resources.keys():
                raise InvalidSpec("how many GPUs?")
            return super().parse(written)

    dialects = system(DIALECTS["dstack"] | {"accepts": accepts}).hello.dialects
    case = {"op": "spec", "spec": {"resources": {"gpu": None, **beside}}, "steps": ["parse"]}
    [verdict] = Judge(ReferenceAdapter(WantsACount, playing=dialects), dialects).judge([read_case(case)])
    assert list(verdict.broken) == broken


@pytest.mark.parametrize("planted", ["upper-bound-exclusive", "never-all-shares", "dump-omits-zero"])
def test_dstacks_baseline_hides_no_other_fault(planted):
    entries = [entry for entry in load_baseline(DSTACK.folder / "baseline.json") if entry.behaves_as]
    known = [name for entry in entries for name in entry.behaves_as]
    check = checked(system(DIALECTS["dstack"], planted, *known, name="dstack"), 150, entries)
    assert not check.stale
    assert any(not finding.entry for finding in check.triage.findings)


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ({"op": "spec", "spec": {}, "steps": []}, "the first step"),
        ({"op": "spec", "spec": {}, "steps": ["parse", "load"]}, "right after 'dump'"),
        ({"op": "spec", "spec": {"resource": {}}, "steps": ["parse"]}, "did you mean 'resources'"),
        ({"op": "spec", "spec": {"resources": {"cpu": True}}, "steps": ["parse"]}, "resources.cpu: expected"),
        ({"op": "spec", "spec": {"resources": {"cpu": "2"}}, "steps": ["parse"]}, "resources.cpu: expected"),
        ({"op": "spec", "spec": {"groups": [{"groups": []}]}, "steps": ["parse"]}, "unknown field 'groups'"),
        ({"op": "match", "specs": [], "offer": {"resources": {}}}, "one spec or two"),
        ({"op": "match", "specs": [{"attributes": {"a": {}}}], "offer": {"resources": {}}}, "either 'in'"),
        ({"op": "match", "specs": [{}], "offer": {"resources": {"cpu": -1}}}, "offer.resources.cpu"),
    ],
)
def test_a_malformed_case_is_explained(case, message):
    with pytest.raises(Invalid, match=message):
        read_case(case)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ([], "an outcome for each of 2 steps"),
        ([{"result": 1}], "an outcome for each of 2 steps"),
        ([{"error": {"type": "oops", "message": ""}}], "unknown value 'oops'"),
        ([{"error": {"type": "crash", "message": ""}}, {"result": []}], "unknown field 'error'"),
        ([{"result": 1}, {"result": {"resources": {}}}], "expected a list"),
        ([{"result": 1}, {"result": [{"resources": {"cpu": "1GB"}}]}], "without units"),
    ],
)
def test_a_malformed_answer_is_a_broken_adapter_and_no_finding(answer, message):
    case = {"op": "spec", "spec": {}, "steps": ["parse", "demand"]}
    adapter = system(DIALECTS["few steps"])
    adapter.answer, adapter.typed = lambda request: answer, False
    with pytest.raises(AdapterError, match=message):
        Judge(adapter).judge([read_case(case)])

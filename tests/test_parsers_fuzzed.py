"""The parsers read what is sound, and meet anything else with a message and never a traceback.

For a longer search: FITLAWS_TEST_EXAMPLES=5000 pytest tests/test_parsers_fuzzed.py
"""

import json
import os
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fitlaws.adapters.base import read_hello
from fitlaws.adapters.reference import ReferenceAdapter
from fitlaws.adapters.reply import Lines, read_reply
from fitlaws.core import codec
from fitlaws.core.law import Failure
from fitlaws.core.registry import OPERATIONS, TRAITS, read_case
from fitlaws.core.source import RandomSource
from fitlaws.core.wire import decode, encode, plain
from fitlaws.docker.convert import import_docker
from fitlaws.docker.notes import Notes
from fitlaws.engine.judge import Judge
from fitlaws.errors import AdapterError, InputError, Invalid
from fitlaws.export.markdown import markdown
from fitlaws.export.sources import gather
from fitlaws.export.tests import pytest_module
from fitlaws.formats.baseline import load_baseline
from fitlaws.formats.cases import load_cases
from fitlaws.formats.settings import load_settings
from fitlaws.formats.strict_json import parse_values
from fitlaws.reports.html.bars import bars
from fitlaws.reports.html.lanes import lanes
from fitlaws.reports.layout import json_lines

fuzzed = settings(
    max_examples=int(os.environ.get("FITLAWS_TEST_EXAMPLES", 60)),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)

DOCKER = Path(__file__).parent / "data" / "docker"
JUDGE = Judge(ReferenceAdapter())
WORDS = st.text(st.sampled_from('ab:[]{}"\\\n\0é😀\u2028'), max_size=4)
SCALARS = st.sampled_from([None, True, 0, 1, -1, 0.5, 2**63, 10**300, "", "*", "gpu", "a==b"]) | WORDS
VALUES = st.recursive(SCALARS, lambda it: st.lists(it, max_size=3) | st.dictionaries(WORDS, it, max_size=3))
CASE = {"op": "has_resource", "want": {"gpu": 1}}


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzzed") / "input.json"


def slots(value):
    if isinstance(value, (dict, list)):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


def damaged(data, value):
    """A copy in which up to three parts are gone, are something else, or are another part."""
    root = [plain(value)]
    for _ in range(data.draw(st.integers(1, 3))):
        places = list(slots(root))
        holder, key = data.draw(st.sampled_from(places))
        how = data.draw(st.sampled_from(["replace", "drop", "copy"]))
        if how == "drop" and holder is not root:
            del holder[key]
        elif how == "copy":
            source, at = data.draw(st.sampled_from(places))
            holder[key] = plain(source[at])
        else:
            holder[key] = plain(data.draw(SCALARS | VALUES))
    return root[0]


def written(answer):
    return answer if isinstance(answer, Failure) else codec.write(answer)


def generated(op, seed):
    return OPERATIONS[op].generate(RandomSource(str(seed)), JUDGE.dialects[op])


@fuzzed
@given(VALUES, st.booleans())
def test_json_reads_as_it_was_written(value, escaped):
    line = json.dumps({"id": 1, "result": value}, ensure_ascii=escaped)
    assert read_reply(line.encode(), 1) == plain(value)
    assert list(parse_values("\n".join(json_lines([plain(value)] * 9)))) == [[plain(value)] * 9]


@fuzzed
@given(st.lists(st.tuples(WORDS, VALUES), max_size=4), st.booleans())
def test_a_reply_is_refused_exactly_if_it_repeats_a_key(pairs, escaped):
    def spelt(key):
        return json.dumps(key).replace(":", "\\u003a" if escaped else ":")

    fields = ",".join(f"{spelt(key)}:{json.dumps(value)}" for key, value in pairs)
    line = b'{"id":1,"result":{%b}}' % fields.encode()
    if len(dict(pairs)) == len(pairs):
        assert read_reply(line, 1) == plain(dict(pairs))
    else:
        with pytest.raises(Invalid, match="is there twice"):
            read_reply(line, 1)


@fuzzed
@given(st.lists(VALUES, min_size=1), st.sampled_from(["utf-8", "utf-16", "utf-16-be"]), st.integers(1, 9))
def test_output_reads_alike_wherever_the_pipe_cuts_it(values, encoding, size):
    text = "\r\n".join(json.dumps({"id": 1, "result": value}, ensure_ascii=False) for value in values)
    output, lines = text.encode(encoding), Lines()
    chunks = [*(output[start : start + size] for start in range(0, len(output), size)), b""]
    assert [read_reply(line, 1) for chunk in chunks for line in lines.feed(chunk)] == plain(values)


@fuzzed
@given(st.data(), st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]))
def test_damaged_bytes_get_a_message(scratch, data, encoding):
    content = json.dumps({"id": 1, "result": [0.5, "é"], **CASE}).encode(encoding)
    start, end = sorted(data.draw(st.tuples(*[st.integers(0, len(content))] * 2)))
    content = content[:start] + data.draw(st.binary(max_size=4) | WORDS.map(str.encode)) + content[end:]
    scratch.write_bytes(content)
    with suppress(InputError):
        load_cases(scratch)
    with suppress(InputError):
        import_docker([scratch], None, Notes())
    with suppress(Invalid):
        lines = Lines()
        for line in lines.feed(content) + lines.feed(b""):
            read_reply(line, 1)


@pytest.mark.parametrize("op", OPERATIONS)
@fuzzed
@given(st.data(), st.integers(0, 1000))
def test_a_damaged_case_is_refused_or_can_be_judged(op, data, seed):
    try:
        case = read_case(damaged(data, generated(op, seed).data))
    except Invalid:
        return
    assert read_case(decode(case.text)) == case
    if not JUDGE.cannot_send(case):
        assert not JUDGE.judge([case])[0].broken


@pytest.mark.parametrize("op", OPERATIONS)
@fuzzed
@given(st.data(), st.integers(0, 1000))
def test_a_damaged_answer_is_refused_or_judged(op, data, seed):
    case = generated(op, seed)
    (answer,) = JUDGE.adapter.ask([case])
    if isinstance(answer, (bool, list, dict)):
        adapter, first = ReferenceAdapter(), [[damaged(data, codec.write(answer))]]
        adapter.typed = False
        adapter.ask = lambda cases: first.pop() if first else list(map(written, JUDGE.adapter.ask(cases)))
        with suppress(AdapterError):
            (verdict,) = Judge(adapter).judge([case])
            assert verdict.traits <= TRAITS.keys()
            step = verdict.violation.step if verdict.broken else 0
            assert all(
                panel.amounts or panel.devices for panel in bars(case.data, written(verdict.answer), step)
            )
            assert bool(lanes(case.data, written(verdict.answer), step)) == (op == "history")
            assert verdict.operation.describe(
                case, verdict.answer, verdict.violation if verdict.broken else None
            )


@fuzzed
@given(st.data())
def test_a_damaged_hello_gets_a_message(data):
    dialect = {
        "fractions": 3,
        "absent": "unlimited",
        "availability": ["pause"],
        "per_operation": {"history": {"restart": False}},
        "sources": {"fractions": "docs"},
        "quantity": {"places": [0, 3], "units": ["m"]},
        "spec": {"kinds": ["cpu"], "steps": ["parse", "demand"]},
    }
    hello = {"name": "x", "operations": list(OPERATIONS), "cases": {"history": 5}, "dialect": dialect}
    with suppress(AdapterError):
        assert isinstance(read_hello(damaged(data, hello)).name, str)


@fuzzed
@given(st.data())
def test_a_damaged_baseline_gets_a_message(scratch, data):
    covers = [{"law": "history.*", "symptom": "x", "needs": ["named"], "also_with": ["*"]}]
    entry = {"id": "a", "law": "has_resource.agrees", "note": "b", "covers": covers, "case": CASE}
    entry["behaves_as"] = ["inverted-comparison"]
    scratch.write_bytes(encode(damaged(data, {"format": 1, "entries": [entry]})))
    with suppress(InputError):
        assert all(each.id for each in load_baseline(scratch))


@fuzzed
@given(
    st.sampled_from(["tool", "tools", "tool.fitlaws", *(f"tool.fitlaws.{it}" for it in ["targets", "seed"])])
    | st.sampled_from([f"tool.fitlaws.{it}" for it in ["cases", "timeout", "baseline"]]),
    VALUES.map(json.dumps) | st.sampled_from(["inf", "nan", "2020-01-01", "07:00:00", "{a = 1}", "0x1"]),
)
def test_any_setting_is_read_or_gets_a_message(scratch, key, value):
    scratch.with_name("pyproject.toml").write_text(f"{key} = {value}")
    with suppress(InputError):
        assert load_settings(scratch.parent).baseline.exists() in (True, False)


@fuzzed
@given(st.data(), st.sampled_from([None, "history", "enforce"]))
def test_damaged_docker_output_gives_a_message_or_a_case(scratch, data, op):
    names = data.draw(st.sets(st.sampled_from(["node", "service", "tasks", "daemon"]), min_size=2))
    objects = [json.loads((DOCKER / f"{name}.json").read_bytes()) for name in sorted(names)]
    scratch.write_bytes(
        b"\n".join(encode(damaged(data, it) if data.draw(st.booleans()) else it) for it in objects)
    )
    with suppress(InputError):
        for case in import_docker([scratch], op, Notes()):
            assert read_case(case).data == case


@fuzzed
@given(st.data())
def test_a_damaged_report_is_exported_or_gets_a_message(scratch, data):
    finding = {"id": "a", "target": "t", "law": "has_resource.agrees", "case": CASE, "observed": True}
    finding |= {"lines": ["b"], "detail": "c", "diagnosis": "d", "flaky": {"failed": 1, "of": 2}}
    report = {"format": 1, "findings": [finding], "targets": [{"target": "t", "name": "n"}]}
    scratch.write_bytes(encode(damaged(data, report)))
    with suppress(InputError):
        exhibits = gather(scratch, None, [], True, print)
        assert markdown(exhibits).startswith("## `")
        compile(pytest_module(exhibits), "exported.py", "exec")

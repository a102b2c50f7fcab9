import json

import pytest
from jsonschema import Draft202012Validator

from fitlaws.adapters.reference import Reference, ReferenceAdapter
from fitlaws.core import codec
from fitlaws.core.law import Failure
from fitlaws.core.registry import OPERATIONS
from fitlaws.core.source import RandomSource
from fitlaws.core.wire import encode
from fitlaws.formats.schema import schema

SCHEMA = json.loads(encode(schema()))


def errors(name, value):
    validator = Draft202012Validator(SCHEMA | {"$ref": f"#/$defs/{name}"})
    return [error.message for error in validator.iter_errors(json.loads(encode(value)))]


def test_it_is_a_schema_and_the_published_one_is_current(root):
    Draft202012Validator.check_schema(SCHEMA)
    published = json.loads((root / "docs/protocol.schema.json").read_text())
    assert published == SCHEMA, "run: fitlaws schema > docs/protocol.schema.json"


@pytest.mark.parametrize("op", OPERATIONS)
def test_generated_requests_and_their_results_conform(op):
    adapter, source = ReferenceAdapter(), RandomSource(0)
    for _ in range(40):
        case = OPERATIONS[op].generate(source, adapter.hello.dialects[op])
        assert errors("case", case.data) == errors("request", {"id": 1, **case.data}) == []
        answer = adapter.answer(case)
        assert isinstance(answer, Failure) or errors(f"result.{op}", codec.write(answer)) == []


def test_bundled_dialects_and_baselines_conform(root):
    targets = root / "conformance/fitlaws/targets"
    for dialect in [
        Reference.dialect,
        *(json.loads(it.read_text()) for it in targets.glob("*/shim/dialect.json")),
    ]:
        assert errors("result.hello", {"name": "x", "operations": [], "dialect": dialect}) == []
    for baseline in targets.glob("*/baseline.json"):
        for entry in json.loads(baseline.read_text())["entries"]:
            assert errors("case", entry["case"]) == []


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("case", {"op": "has_resource", "want": {"gpu": -1}}),
        ("case", {"op": "has_resource", "want": {"gpu": ["A", "A"]}}),
        ("case", {"op": "enforce", "node": {"id": "n1", "resource": {}}}),
        ("case", {"op": "history", "events": [{"event": "reboot"}]}),
        ("case", {"want": {}}),
        ("result.hello", {"name": "x", "operations": [], "dialect": {"queue": "lifo"}}),
    ],
)
def test_wrong_data_does_not(name, value):
    assert errors(name, value)

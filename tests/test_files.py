"""Cases, baselines and settings read alike however they were saved, and what is ambiguous is refused."""

import gzip
import io
import json
import sys
from fractions import Fraction
from pathlib import Path

import pytest

from fitlaws.adapters.reference import ReferenceAdapter
from fitlaws.core.registry import OPERATIONS, TRAITS
from fitlaws.domains.cluster.cases import HasResource
from fitlaws.engine.check import Check
from fitlaws.engine.events import BatchJudged
from fitlaws.errors import InputError
from fitlaws.formats import files
from fitlaws.formats.baseline import load_baseline
from fitlaws.formats.cases import load_cases
from fitlaws.formats.settings import load_settings

CASE = {"op": "has_resource", "want": {"größe": 0.1}, "available": {"größe": 1, "gpu": ["A"]}}
READ = HasResource({"größe": Fraction(1, 10)}, CASE["available"])
TEXT = json.dumps(CASE, indent=2, ensure_ascii=False) + "\n"

SAVINGS = {
    "plain": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "no-last-newline": lambda text: text.rstrip().encode(),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "utf-16-le-unmarked": lambda text: text.encode("utf-16-le"),
    "utf-16-be-unmarked": lambda text: text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
}
savings = pytest.mark.parametrize("save", SAVINGS.values(), ids=SAVINGS)


@pytest.fixture
def saved(tmp_path):
    def write(content, name="input.json"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


def complaint(read, path):
    with pytest.raises(InputError) as caught:
        read(path)
    assert str(caught.value).startswith(str(path))
    return str(caught.value).removeprefix(str(path)).removeprefix(": ")


def baseline(**entry):
    entries = [{"id": "größe", "law": "has_resource.agrees", "case": CASE} | entry]
    return json.dumps({"format": 1, "entries": entries}, indent=1, ensure_ascii=False)


@savings
def test_a_case_reads_alike_however_it_was_saved(saved, save):
    assert load_cases(saved(save(TEXT))) == [READ]


@savings
def test_a_baseline_reads_alike_however_it_was_saved(saved, save):
    (entry,) = load_baseline(saved(save(baseline(note=None, covers=None))))
    assert (entry.id, entry.case, entry.note, entry.covers) == ("größe", READ, "", ())


@savings
def test_settings_read_alike_however_they_were_saved(saved, save):
    path = saved(save('[tool.fitlaws]\ntargets = ["größe:A"]\nseed = 7\n'), "pyproject.toml")
    settings = load_settings(path.parent)
    assert (settings.targets, settings.seed) == (("größe:A",), 7)


@pytest.mark.parametrize(
    "text",
    [
        json.dumps([CASE, CASE]),
        f"{json.dumps(CASE)}\n\n{json.dumps(CASE)}\n",
        f"\ufeff{TEXT}\ufeff[{TEXT}]",
        f"```json\n{TEXT}```\n$ cat case.json\n{TEXT}",
    ],
    ids=["array", "lines", "files-joined", "pasted"],
)
def test_several_cases_in_one_file(saved, text):
    assert load_cases(saved(text)) == [READ, READ]


def test_null_and_missing_sections_are_empty(saved):
    path = saved('{"op":"enforce","node":{"id":"n","resources":null,"labels":null}}')
    assert [it.data for it in load_cases(path)] == [
        {"op": "enforce", "node": {"id": "n", "resources": {}}, "tasks": []}
    ]


def test_a_whole_number_may_be_spelt_as_a_float(saved):
    (case,) = load_cases(saved('{"op":"has_resource","want":{"a":4.0,"b":1.6E+10,"c":9007199254740993.0}}'))
    assert case.want == {"a": 4, "b": 16 * 10**9, "c": 2**53 + 1}
    assert {type(amount) for amount in case.want.values()} == {int}


def test_a_dash_is_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode("utf-16"))))
    assert load_cases(Path("-")) == [READ]
    with pytest.raises(InputError, match=r"^standard input: is empty$"):
        load_cases(Path("-"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (" \n", "is empty"),
        ("[]", "holds no case"),
        ('{"want":{"a":1,"a":2}}', "want: the key 'a' is there twice"),
        ('{}\n[{"x":{"a":1,"a":1}}]', "the value from line 2, [0].x: the key 'a' is there twice"),
        ('{"want":{"a":NaN}}', "want.a: NaN is not a number that JSON allows"),
        ('{"want":{"a":1e999999999}}', "want.a: the number 1e999999999 is out of range"),
        ('{"want":{"a":%s}}' % ("9" * 5000), f"want.a: the number {'9' * 40} is out of range"),
        ('{"want":["\\ud800"]}', "want[0]: holds half of a surrogate pair, which is not text"),
        ('{\n  // why\n  "op": 1}', "line 2, column 3: not JSON: JSON has no comments"),
        ('{\r  // why\r  "op": 1}', "line 2, column 3: not JSON: JSON has no comments"),
        ("{“op”: 1}", 'line 1, column 2: not JSON: JSON needs straight double quotes (")'),
        ('{"op": [1,\n', "line 2, column 1: not JSON: it ends too early; was it cut short?"),
        ('{"op": [1, ...]}', "line 1, column 12: not JSON: something was left out here"),
        ('{"op": "a', "line 1, column 8: not JSON: unterminated string"),
        (TEXT.encode("cp1252"), "line 4: is not valid utf-8; save the file as UTF-8"),
        (gzip.compress(TEXT.encode(), mtime=0), "is compressed with gzip; unpack it first"),
        ('{"op":"ENFORCE"}', "op: unknown value 'ENFORCE'; did you mean 'enforce'?"),
        ('{"op":"history","events":[{"task":"t"}]}', "events[0]: the field 'event' is missing"),
        ('{"op":"has_resource","wnat":{}}', "unknown field 'wnat'; did you mean 'want'?"),
        (
            '{"op":"has_resource","want":{"a\\nb":"1"}}',
            'want.a\\nb: expected a number of 0 or more, found "1"',
        ),
        (
            '{"op":"enforce","node":{"id":"n","max_tasks":1.5}}',
            "node.max_tasks: expected a whole number of 1 or more, found 1.5",
        ),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_bad_case_gets_its_place_and_cause(saved, content, message):
    assert complaint(load_cases, saved(content)) == message


def test_a_trailing_comma_is_named(saved):
    assert complaint(load_cases, saved('{"op": [1,\n]}')).endswith("no comma may follow the last item")


def test_a_file_that_cannot_be_read(tmp_path):
    assert complaint(load_cases, tmp_path / "none.json") == "cannot be read: No such file or directory"
    assert complaint(load_cases, tmp_path) == "cannot be read: Is a directory"


def test_nesting_has_a_limit(saved):
    assert files.read_documents(saved("[" * 100 + "]" * 100))
    for text in ("[" * 101 + "]" * 101, '{"a":' * 1_000_000):
        assert complaint(files.read_documents, saved(text)) == "is nested more than 100 levels deep"


def test_size_has_a_limit(saved, monkeypatch):
    sparse = saved("")
    with sparse.open("wb") as file:
        file.truncate(files.MAX_BYTES + 1)
    assert complaint(load_cases, sparse) == "is larger than the limit of 256 MB"
    monkeypatch.setattr(files, "MAX_BYTES", 1 << 20)
    assert complaint(load_cases, Path("/dev/zero")) == "is larger than the limit of 1 MB"


@pytest.mark.parametrize(
    ("covers", "message"),
    [
        (
            {"law": "history.*", "needs": ["fractions"]},
            "needs[0]: unknown value 'fractions'; did you mean 'fr",
        ),
        (
            {"law": "history.*", "also_with": ["restrat"]},
            "also_with[0]: unknown value 'restrat'; did you mean",
        ),
        ({"law": "enforce.*", "needs": ["node-grows"]}, "needs[0]: unknown value 'node-grows'"),
        ({"law": "histroy.*", "needs": ["named"]}, "law: no law matches 'histroy.*'"),
        ({"law": "history.fit-runs"}, "law: no law matches 'history.fit-runs'; did you mean 'history.fits-r"),
    ],
)
def test_a_misspelling_in_a_baseline_is_refused(saved, covers, message):
    assert complaint(load_baseline, saved(baseline(covers=[covers]))).startswith(
        f"entries[0].covers[0].{message}"
    )


def test_a_baseline_entry_needs_an_id(saved):
    assert complaint(load_baseline, saved(baseline(id=None))) == "entries[0].id: is empty"
    assert complaint(load_baseline, saved(baseline(id=0))) == "entries[0].id: expected text, found 0"


@pytest.mark.parametrize("op", OPERATIONS)
def test_a_baseline_may_name_every_trait_that_cases_have(op):
    check = Check(ReferenceAdapter())
    traits = set()

    def note(event):
        if isinstance(event, BatchJudged):
            traits.update(*(verdict.traits for verdict in event.batch.verdicts))

    check.listener = note
    check.search(op, 300)
    assert traits
    assert traits | OPERATIONS[op].incidental <= TRAITS.keys()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[tool.fitlaws]\nseeds = 1", "tool.fitlaws: unknown field 'seeds'; did you mean 'seed'?"),
        (
            "[tool.fitlaws]\ncases = 1.5",
            "tool.fitlaws.cases: expected a whole number of 1 or more, found 1.5",
        ),
        ("[tool.fitlaws]\nseed = 1\nseed = 2", "not valid TOML: Cannot overwrite a value"),
        ("[tool.fitlaw]\nseed = 1", "[tool.fitlaw]: is not read; did you mean [tool.fitlaws]?"),
        ("[tools.fitlaws]\nseed = 1", "[tools.fitlaws]: is not read; did you mean [tool.fitlaws]?"),
        ("[fitlaws]\nseed = 1", "[fitlaws]: is not read; did you mean [tool.fitlaws]?"),
        ("a = " + "[" * 100_000, "not valid TOML"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_setting_is_refused(saved, text, message):
    path = saved(text, "pyproject.toml")
    assert complaint(lambda it: load_settings(it.parent), path).startswith(message)


def test_other_tools_settings_are_left_alone(saved):
    path = saved("[tool.flake8]\nx = 1\n[tool.flit]\n[tool.pytest.ini_options]\n", "pyproject.toml")
    assert load_settings(path.parent).targets == ()


def test_a_failed_write_leaves_the_old_file(saved, monkeypatch):
    path = saved("old")

    def full(self, target):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "replace", full)
    assert complaint(lambda it: files.write_text(it, "new"), path).endswith("No space left on device")
    assert [each.read_text() for each in path.parent.iterdir()] == ["old"]

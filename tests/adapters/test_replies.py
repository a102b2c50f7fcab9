"""What an adapter may write on its standard output, and what it is told if it writes something else."""

import sys
from fractions import Fraction

import pytest

from fitlaws.adapters import reply
from fitlaws.adapters.base import read_hello
from fitlaws.adapters.process import ProcessAdapter
from fitlaws.adapters.reply import Lines, read_reply
from fitlaws.core.registry import trusted_case
from fitlaws.errors import AdapterError, Invalid

ADAPTER = """
import json, sys
sys.stdout.reconfigure(encoding=sys.argv[1], newline="\\r\\n")
for line in sys.stdin.buffer:
    request = json.loads(line)
    hello = {"name": "Zürich", "operations": ["parse_resources"]}
    result = json.dumps(hello, ensure_ascii=False) if request["op"] == "hello" else request["terms"][0]
    print('{"id": %d, "result": %s}' % (request["id"], result), flush=True)
"""


def echo(adapter, text):
    return adapter.ask([trusted_case({"op": "parse_resources", "terms": [text]})])[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_a_program_may_write_in_any_unicode_encoding(encoding):
    with ProcessAdapter([sys.executable, "-c", ADAPTER, encoding], 60) as adapter:
        assert adapter.hello.name == "Zürich"
        assert echo(adapter, '{"上\u0a0a": ["😀"]}') == {
            "上\u0a0a": ["😀"]
        }  # In UTF-16 these hold the byte \n.


def test_a_repeated_key_stops_the_run_with_its_case():
    with ProcessAdapter([sys.executable, "-c", ADAPTER, "utf-8"], 60) as adapter:
        with pytest.raises(AdapterError, match="result: the key 'gpu' is there twice") as caught:
            echo(adapter, '{"gpu": 1, "gpu": 2}')
        assert caught.value.case["op"] == "parse_resources"


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        ('{"a:b":"c:d","e":0.1}', {"a:b": "c:d", "e": Fraction(1, 10)}),
        ('["\\u003a","\\u003cb\\u003e"]', [":", "<b>"]),
        ('["%s"]' % ("[" * 300), ["[" * 300]),
        ('[{"a":1},{"a":1}]', [{"a": 1}, {"a": 1}]),
    ],
    ids=["colons", "escapes", "brackets-in-text", "one-key-in-two-objects"],
)
def test_what_only_looks_wrong_is_read(result, expected):
    assert read_reply(b'{"id":1,"result":%b}' % result.encode(), 1) == expected


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b'{"id":1,"result":true,"result":false}', "the key 'result' is there twice"),
        (b'{"id":1,"result":[{"t":1,"\\u0074":"\\u003a"}]}', "result[0]: the key 't' is there twice"),
        (b'{"id":1,"result":%b}' % (b"[" * 100 + b"]" * 100), "nested more than 100 levels"),
        (b'{"id":1,"result":%b}' % (b"[" * 10**5 + b"]" * 10**5), "nested more than 100 levels"),
        (b'{"id":1,"result":NaN}', "result: NaN is not a number"),
        (b'{"id":1,"result":1e999}', "result: the number 1e999 is out of range"),
        (b'{"id":1,"result":"Z\xfcrich"}', "not UTF-8"),
        (b"{'id': 1, 'result': True}", "straight double quotes"),
        (b'{"id":1,"result":true}{"id":2,"result":true}', "several values on one line"),
        (b"{\r", "write each on one line"),
        (b"starting up", "logs belong on standard error"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_a_bad_line_gets_its_cause(line, message):
    with pytest.raises(Invalid) as caught:
        read_reply(line, 1)
    assert message in str(caught.value)


def test_nesting_up_to_the_limit_is_read():
    assert read_reply(b'{"id":1,"result":%b}' % (b"[" * 99 + b"]" * 99), 1)


@pytest.mark.parametrize("end", [b"", b"\n"])
def test_a_line_has_a_limit(monkeypatch, end):
    monkeypatch.setattr(reply, "MAX_LINE", 1 << 20)
    lines = Lines()
    assert lines.feed(b"x" * (1 << 20)) == []
    with pytest.raises(Invalid, match="more than 1 MB without ending a line"):
        lines.feed(b"x" + end)


def test_output_that_changes_its_encoding_is_refused():
    with pytest.raises(Invalid, match="began in utf-16 and did not keep to it"):
        Lines().feed("{}\n".encode("utf-16") + b"\x00\xd8ab")


def test_a_hello_may_have_further_fields_but_no_misspelt_one():
    hello = {"name": "mine", "operations": ["enforce"]}
    assert read_hello(hello | {"homepage": "", "protocol": 1}).name == "mine"
    with pytest.raises(AdapterError, match="unknown field 'Dialects'; did you mean 'dialect'"):
        read_hello(hello | {"Dialects": {"named": False}})

import json
import subprocess
import sys
from decimal import Decimal

import pytest

from fitlaws.targets._python import RUNNER

SHIM = """
import os, subprocess, sys
from decimal import Decimal
from fractions import Fraction

print("noise at import")

class Refused(Exception): pass
class TooLarge(Refused): pass
class AdapterError(Exception): pass

def compare():
    return None > 0

def throw(error):
    raise error

class Adapter:
    operations = ("evaluate", "echo", "unwritten")
    version = "1.2"
    cases = {"echo": 5}

    def evaluate(self, code):
        return eval(code)

    def echo(self, value):
        return [type(value).__name__, value]

    def private(self):
        return "not an operation"

ADAPTER = Adapter()
"""


@pytest.fixture
def shim(tmp_path):
    path = tmp_path / "json.py"  # The name of a module that the runner needs.
    path.write_text(SHIM)
    return path


def serve(shim, *lines):
    command = [sys.executable, "-S", RUNNER, shim]  # Without site-packages, so without fitlaws.
    done = subprocess.run(command, input="\n".join(lines), capture_output=True, encoding="utf-8")
    return [json.loads(line, parse_float=Decimal) for line in done.stdout.splitlines()], done


def evaluating(*codes):
    return [json.dumps({"id": n, "op": "evaluate", "code": code}) for n, code in enumerate(codes)]


def test_hello_has_only_the_attributes_that_are_there(shim):
    answers, done = serve(shim, '{"id":1,"op":"hello","protocol":1}')
    operations = ["evaluate", "echo", "unwritten"]
    hello = {"name": "Adapter", "operations": operations, "version": "1.2", "cases": {"echo": 5}}
    assert answers == [{"id": 1, "result": hello | {"coverage": True}}]
    assert done.returncode == 0


def test_numbers_cross_exactly(shim):
    numbers = [
        "0.1",
        "9223372036854775807.001",
        "-0.000000000000000000000000000000125",
        "18446744073709551617",
    ]
    answers, _ = serve(shim, *(f'{{"id":1,"op":"echo","value":{number}}}' for number in numbers))
    types = ["Fraction", "Fraction", "Fraction", "int"]
    assert [answer["result"] for answer in answers] == [
        [name, Decimal(number)] for name, number in zip(types, numbers, strict=True)
    ]


def test_results_become_plain_json(shim):
    code = "[Decimal('1.50'), 0.1, Fraction(4, 2), {'b', 'a'}, (True, None), {'é\\n': '\\u2028'}]"
    answers, _ = serve(shim, *evaluating(code))
    assert answers[0]["result"] == [
        Decimal("1.5"),
        Decimal("0.1"),
        2,
        ["a", "b"],
        [True, None],
        {"é\n": "\u2028"},
    ]


def test_errors_are_classed_and_do_not_end_the_session(shim):
    codes = ["throw(TooLarge('no'))", "throw(AdapterError('stuck'))", "compare()", "sys.exit(3)", "7"]
    answers, _ = serve(shim, *evaluating(*codes))
    comparison = (
        "TypeError: '>' not supported between instances of 'NoneType' and 'int' (in compare, json.py:13)"
    )
    assert answers == [
        {"id": 0, "error": {"type": "refused", "message": "no"}},
        {"id": 1, "error": {"type": "adapter", "message": "stuck"}},
        {"id": 2, "error": {"type": "crash", "message": comparison}},
        {"id": 3, "error": {"type": "crash", "message": "SystemExit: 3 (in <module>, <string>:1)"}},
        {"id": 4, "result": 7},
    ]


def test_faults_of_the_shim_or_the_request_are_never_crashes(shim):
    causes = {
        "not json": "not JSON",
        "[1]": "not a JSON object",
        '{"id":1,"op":"hello","protocol":2}': "protocol 1, not 2",
        '{"id":1,"op":"private"}': "no operation 'private'",
        '{"id":1,"op":"unwritten"}': "no operation 'unwritten'",
        '{"id":1,"op":["echo"]}': "no operation ['echo']",
        '{"id":1,"op":"echo","other":1}': "echo() cannot take this request",
        evaluating("float('nan')")[0]: "not a JSON number",
        evaluating("Decimal('sNaN')")[0]: "not a JSON number",
        evaluating("object()")[0]: "not plain data",
        evaluating("{1: 2}")[0]: "not text",
    }
    answers, _ = serve(shim, *causes)
    for answer, cause in zip(answers, causes.values(), strict=True):
        assert answer["error"]["type"] == "adapter"
        assert cause in answer["error"]["message"]


def test_the_system_cannot_touch_the_wire(shim):
    codes = ["print('one')", "os.write(1, b'two')", "subprocess.call(['echo', 'three'])", "sys.stdin.read()"]
    answers, done = serve(shim, *evaluating(*codes, *["0"] * 5000))
    assert [answer["result"] for answer in answers] == [None, 3, 0, "", *[0] * 5000]
    assert done.stderr == "noise at import\none\ntwothree\n"


def test_answers_given_before_the_system_dies_are_kept(shim):
    answers, done = serve(shim, *evaluating("1", "os._exit(9)", "3"))
    assert (answers, done.returncode) == ([{"id": 0, "result": 1}], 9)


def test_a_shim_imports_its_siblings_without_being_on_the_path(shim):
    shim.with_name("sibling.py").write_text("VALUE = 42")
    shim.write_text("from . import sibling\n" + SHIM)
    answers, _ = serve(shim, *evaluating("sibling.VALUE", "sys.path"))
    assert answers[0]["result"] == 42
    assert not {"", str(shim.parent), str(RUNNER.parent)} & set(answers[1]["result"])


def test_a_file_that_is_no_shim_is_named(shim):
    shim.write_text("")
    assert f"{shim} must define ADAPTER" in serve(shim)[1].stderr
    shim.unlink()
    assert f"{shim} is not a Python file" in serve(shim)[1].stderr

"""What an adapter raises is a finding that names its place, in this process and in another."""

import re
import sys

import pytest

from fitlaws.adapters.process import ProcessAdapter
from fitlaws.adapters.reply import read_reply
from fitlaws.core.registry import read_case
from fitlaws.targets._python import RUNNER
from fitlaws.targets._target import Target

CASE = read_case({"op": "has_resource", "want": {}, "available": {}})
ADAPTER = """import asyncio, fractions, sys
class Mute(Exception):
    __str__ = None
class Adapter:
    operations = ["has_resource"]
    def has_resource(self, want, available):
        {body}
ADAPTER = Adapter()
"""
OPENERS = {
    "here": lambda path: Target(f"{path}:Adapter").open(),
    "apart": lambda path: Target(f"{path}:Adapter", apart=True).open(),
    "runner": lambda path: ProcessAdapter([sys.executable, str(RUNNER), str(path)], 60),
}
PLACE = r"has_resource, pool \[1\]\.py:7\)"


@pytest.mark.parametrize("where", OPENERS)
@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("want['gpu']", r"KeyError: 'gpu' \(in "),
        ("fractions.Fraction(1, 0)", r"ZeroDivisionError: .* \(in __new__, fractions\.py:\d+, from "),
        ("raise asyncio.CancelledError('stop')", r"CancelledError: stop \(in "),
        (r"raise ValueError('\udcff')", r"ValueError: \\udcff \(in "),
        ("raise Mute", r"Mute: its message cannot be shown \(in "),
    ],
)
def test_a_crash_reads_the_same_everywhere(project, where, body, message):
    with OPENERS[where](project("pool (1).py", ADAPTER.format(body=body))) as adapter:
        (failure,) = adapter.ask([CASE])
    assert failure.type == "crash"
    assert re.fullmatch(message + PLACE, failure.message)


@pytest.mark.parametrize("where", OPENERS)
def test_half_a_surrogate_pair_in_an_answer_is_spelt_out(project, where):
    body = r"return {'\ud800': ['\udcff', '\U0001f600', r'\ud800']}"
    with OPENERS[where](project("pool.py", ADAPTER.format(body=body))) as adapter:
        assert adapter.ask([CASE]) == [{r"\ud800": [r"\udcff", "\U0001f600", r"\ud800"]}]


def test_half_a_surrogate_pair_in_a_programs_message_is_spelt_out():
    assert read_reply(rb'{"id":1,"error":{"type":"crash","message":"\uD800"}}', 1).message == r"\ud800"


def test_ctrl_c_is_no_crash(command, project):
    project("pool.py", ADAPTER.format(body="raise KeyboardInterrupt"))
    assert command("check", "pool.py:Adapter").status == 130

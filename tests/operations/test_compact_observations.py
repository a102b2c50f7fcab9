"""An adapter may say only what has changed."""

import json

import pytest

from fitlaws.adapters.reference import Reference
from fitlaws.core.registry import OPERATIONS, read_dialect
from fitlaws.core.source import RandomSource
from fitlaws.core.wire import plain
from fitlaws.domains.cluster.history.answers import read_answer

ADAPTER = """
from fitlaws.adapters.reference import Reference
from fitlaws.core.registry import MUTANTS


def compact(answer):
    last = {{"running": {{}}, "pending": []}}
    for seen in answer:
        was, listed = last["running"], {{*seen["running"], *seen["pending"]}}
        yield seen | {{
            "changes_only": True,
            "running": {{name: it for name, it in seen["running"].items() if it != was.get(name)}},
            "pending": [] if seen["pending"] == last["pending"] else seen["pending"],
            "gone": [it for it in (*last["running"], *last["pending"]) if it not in listed],
        }}
        last = seen


class Whole:
    dialect, system = Reference.dialect, Reference({rules})

    def history(self, events):
        return self.system.history(events)


class Compact(Whole):
    def history(self, events):
        return compact(super().history(events))
"""


def test_both_forms_read_alike():
    module = {}
    exec(ADAPTER.format(rules=""), module)
    dialect, source = read_dialect(Reference.dialect, "history"), RandomSource("compact")
    for _ in range(200):
        case = OPERATIONS["history"].generate(source, dialect)
        whole = plain(Reference().history(case.data["events"]))
        short, long = (read_answer(case, it, dialect) for it in (plain(module["compact"](whole)), whole))
        assert (list(short), short[-1], list(short[:2])) == (list(long), long[-1], list(long[:2]))


def test_both_forms_give_the_same_finding_in_every_form_of_report(project, command):
    rules = "type('Lossy', (__import__('fitlaws_models').Allocator,), {'release': lambda self, task: None})"
    project("mine.py", ADAPTER.format(rules=rules))
    options = "--seed", 0, "--cases", 100, "--no-saved", "--json", "report.json", "--html", "report.html"
    whole, short = (command("check", f"mine.py:{it}", *options).report for it in ("Whole", "Compact"))
    assert whole["findings"]
    for key in ("case", "detail", "lines"):
        assert [it[key] for it in short["findings"]] == [it[key] for it in whole["findings"]]


@pytest.mark.parametrize(
    ("change", "status", "words"),
    [
        ({"gone": ["t1"]}, 0, "ok"),
        ({}, 1, "t1 is still listed"),
        ({"gone": "t1"}, 2, "result[2].gone"),
        ({"changes_only": "yes"}, 2, "result[2].changes_only"),
    ],
)
def test_what_is_not_named_stays(project, command, change, status, words):
    idle = {"running": {}, "pending": []}
    started = {"running": {"t1": {"node": "n1", "assignment": {"cpu": 1}}}, "pending": []}
    answer = [idle, started, idle | {"changes_only": True} | change]
    events = [
        {"event": "node", "node": {"id": "n1", "resources": {"cpu": 1}}},
        {"event": "submit", "task": {"id": "t1", "reservation": {"cpu": 1}}},
        {"event": "finish", "task": "t1"},
    ]
    project("case.json", json.dumps({"op": "history", "events": events}))
    project("fixed.py", f"def history(events):\n    return {answer!r}[: len(events)]")
    run = command("replay", "case.json", "fixed.py:")
    assert (run.status, words in run.out + run.err) == (status, True)

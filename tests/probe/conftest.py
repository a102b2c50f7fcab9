"""Ways to hold a suggested dialect against the truth."""

import pytest

from fitlaws.adapters.base import read_hello
from fitlaws.core.dialect import CHOICES
from fitlaws.core.registry import OPERATIONS
from fitlaws.core.source import RandomSource
from fitlaws.core.wire import plain
from fitlaws.engine.judge import Judge


@pytest.fixture
def failures():
    """The failures among generated cases, when an adapter is given another declaration."""

    def under(adapter, dialect, count):
        ops = [op for op in ("has_resource", "enforce", "history") if op in adapter.hello.dialects]
        judge = Judge(adapter, read_hello({"name": "probed", "operations": ops, "dialect": dialect}).dialects)
        sources = {op: RandomSource(f"1/{op}") for op in ops}
        for _ in range(count):
            cases = [OPERATIONS[op].generate(sources[op], judge.dialects[op]) for op in ops]
            yield from (it for it in judge.judge(cases) if it.broken)

    return under


@pytest.fixture
def score():
    """Sorts the declared choices into those that a report recovers, cannot tell, and gets wrong."""

    def sort(report, truth, only_declared=False):
        result = {"recovered": set(), "cannot tell": set(), "wrong": set()}
        for it in report["choices"]:
            name = it["choice"]
            for op in it["operations"]:
                declared = truth | truth.get("per_operation", {}).get(op, {})
                true = declared.get(name, plain(CHOICES[name].default))
                same = set(true) == set(it["value"] or ()) if isinstance(true, list) else true == it["value"]
                if name in declared or not only_declared:
                    result["cannot tell" if it["status"] != "sure" else "recovered" if same else "wrong"].add(
                        name
                    )
        result["cannot tell"] -= result["wrong"]
        result["recovered"] -= result["wrong"] | result["cannot tell"]
        return result

    return sort

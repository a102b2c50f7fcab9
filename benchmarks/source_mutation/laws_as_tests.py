"""The only tests that the mutation tool is given: the laws, on generated cases, in several dialects."""

import pytest

from fitlaws.adapters.reference import Reference, ReferenceAdapter
from fitlaws.core.registry import OPERATIONS, read_dialect
from fitlaws.core.source import RandomSource
from fitlaws.domains.quantities.dialect import notation_of
from fitlaws.domains.quantities.reference import answer_with
from fitlaws.domains.specs.dialect import SPEC
from fitlaws.domains.specs.reference import system_for
from fitlaws.engine.judge import Judge
from fitlaws_models.quantities import QuantityReader

EXACT = {"spec": {**SPEC.reference, "number": "exactly", "groups": "literal"}}
RUNS = [
    *((op, {}) for op in OPERATIONS),
    ("spec", EXACT),
    ("match", EXACT),
    ("quantity", {"quantity": {"rounding": "down"}}),
    ("quantity", {"quantity": {"rounding": "refuse", "overflow": "saturate"}, "max_amount": 100}),
]


@pytest.mark.parametrize(("op", "choices"), RUNS)
def test_the_laws_hold(op: str, choices: dict[str, object]) -> None:
    system_for.cache_clear()
    dialects = {name: read_dialect(Reference.dialect | choices, name) for name in OPERATIONS}
    adapter = ReferenceAdapter(playing=dialects)
    if op == "quantity" and choices:
        notation = notation_of(dialects[op])
        reader = QuantityReader(notation.limit, notation.rounding, notation.overflow, notation.sum)
        adapter.answer = lambda case: answer_with(reader, case.texts, case.places)
    judge, source = Judge(adapter, dialects), RandomSource(f"0/{op}")
    for _ in range(OPERATIONS[op].cases * (5 if op == "match" else 1)):
        (verdict,) = judge.judge([OPERATIONS[op].generate(source, dialects[op])])
        assert verdict.judged
        assert not verdict.broken

"""The laws of `quantity`, on answers written out by hand and on the reference in several dialects."""

import re
from itertools import islice

import pytest
from hypothesis import given, settings

from fitlaws.adapters.reference import ReferenceAdapter
from fitlaws.core.registry import MUTANTS, OPERATIONS, TRAITS, read_case, read_dialect
from fitlaws.core.source import RandomSource
from fitlaws.domains.quantities.dialect import notation_of
from fitlaws.domains.quantities.reference import answer_with
from fitlaws.engine.judge import Judge
from fitlaws.errors import Invalid
from fitlaws.strategies import quantities
from fitlaws_models.quantities import QuantityReader

QUANTITY = OPERATIONS["quantity"]
LIMIT = 2**63 - 1
PLAIN = {"decimals": False, "exponents": False, "negative": False, "fine_units": False}


def dialect(max_amount=LIMIT, **choices):
    return read_dialect({"max_amount": max_amount, "quantity": choices}, "quantity")


def case(*texts, places=0):
    return read_case({"op": "quantity", "texts": list(texts), "places": places})


def broken(texts, answer, **choices):
    chosen = dialect(**{"print": "printed" in answer, "sum": "unsupported", **choices})
    answer = QUANTITY.read_answer(case(*texts), answer, chosen)
    verdict = Judge(ReferenceAdapter(), {"quantity": chosen}).rule(case(*texts), answer)
    return {law.removeprefix("quantity."): violation.symptom for law, violation in verdict.broken.items()}


def generated(chosen, count):
    source = RandomSource(1)
    return [QUANTITY.generate(source, chosen) for _ in range(count)]


@pytest.mark.parametrize(
    ("texts", "answer", "choices", "expected"),
    [
        (["1Ki"], {"counts": [1024]}, {}, {}),
        (["1Ki"], {"counts": [1000]}, {}, {"exact": "wrong-count"}),
        (["1Ki"], {"counts": [None]}, {}, {"exact": "refused"}),
        (["-1.5"], {"counts": [-2]}, {}, {}),
        (["-1.5"], {"counts": [-1]}, {}, {"rounding": "misrounded"}),
        (["-1.5"], {"counts": [-1]}, {"rounding": "down"}, {}),
        (["1.5"], {"counts": [2]}, {"rounding": "refuse"}, {"rounding": "misrounded"}),
        (["8Ei"], {"counts": [LIMIT]}, {}, {"limit": "overflowed"}),
        (["8Ei"], {"counts": [None]}, {"overflow": "saturate"}, {"limit": "refused"}),
        (["-8Ei"], {"counts": [-LIMIT - 1]}, {}, {}),
        (["-9Ei", "-8Ei"], {"counts": [-LIMIT, -LIMIT - 1]}, {"overflow": "saturate"}, {}),
        (["1e4294967296"], {"counts": [None]}, {"overflow": "saturate"}, {}),
        (["Gi"], {"counts": [0]}, {}, {"refuses-malformed": "accepted"}),
        (["1.5", "1500m"], {"counts": [1, 2]}, {"rounding": "either"}, {"spellings-agree": "differ"}),
        (["1.1", "1.2"], {"counts": [2, 1]}, {"rounding": "either"}, {"monotone": "reversed"}),
        (["1Ki"], {"counts": [1024], "printed": ["1.024e3"]}, {}, {}),
        (["1Ki"], {"counts": [1024], "printed": ["1k"]}, {}, {"round-trip": "changed"}),
        (["1Ki"], {"counts": [1024], "printed": [None]}, {}, {"round-trip": "unreadable"}),
        (["1", "2"], {"counts": [1, 2], "sum": 2}, {"sum": "refuse"}, {"sum": "wrong-sum"}),
        (["0.5", "0.5"], {"counts": [1, 1], "sum": 1}, {"sum": "refuse"}, {}),
        (["4Ei", "4Ei"], {"counts": [2**62] * 2, "sum": None}, {"sum": "refuse"}, {}),
        (
            ["4Ei", "4Ei"],
            {"counts": [2**62] * 2, "sum": -(2**63)},
            {"sum": "saturate"},
            {"sum": "overflowed"},
        ),
        (["1000E"], {"counts": [0], "printed": ["1"]}, {"overflow": "saturate"}, {"round-trip": "changed"}),
        # Of two faults in one case, the later text's is not laid at the door of the first.
        (["1Ki", "Gi"], {"counts": [1000, 0]}, {}, {"exact": "wrong-count"}),
    ],
)
def test_rulings(texts, answer, choices, expected):
    assert broken(texts, answer, **choices) == expected


@pytest.mark.parametrize(
    "choices",
    [
        {},
        {"rounding": "down", "overflow": "saturate", "sum": "saturate", "places": [0, 1, 9, 18]},
        {"rounding": "refuse", "overflow": "saturate", "max_amount": 2**31 - 1},
        {"rounding": "either", "max_amount": 100},
        {**PLAIN, "units": ["m", "k", "Gi"], "print": False},
        {**PLAIN, "units": []},
    ],
)
def test_the_reference_keeps_every_law_and_every_case_is_in_the_dialect(choices):
    chosen = dialect(**choices)
    notation = notation_of(chosen)
    reader = QuantityReader(notation.limit, notation.rounding, notation.overflow, notation.sum)
    judge = Judge(ReferenceAdapter(), {"quantity": chosen})
    held = set()
    for each in generated(chosen, 400):
        assert QUANTITY.outside(read_case(each.data), chosen) is None
        assert QUANTITY.traits(each) <= TRAITS.keys()
        verdict = judge.rule(each, answer_with(reader, each.texts, each.places))
        assert not verdict.broken, each
        held.update(verdict.held)
    assert held == {law.name for law in QUANTITY.laws if not law.skip(chosen)}


def test_every_mutant_is_caught_and_every_law_catches_one():
    cases = generated(ReferenceAdapter().hello.dialects["quantity"], 400)
    catchers = set()
    for mutant in MUTANTS.values():
        if mutant.family == "quantities":
            verdicts = Judge(ReferenceAdapter(*mutant.changes)).judge(cases)
            laws = {law for verdict in verdicts for law in verdict.broken}
            assert laws, mutant.name
            catchers |= laws
    assert catchers == {law.name for law in QUANTITY.laws}


def test_shrinking_always_makes_progress():
    def size(it):
        return len(it.texts), it.places, [(len(text), text) for text in it.texts]

    for each in generated(dialect(), 100):
        for simpler in islice(QUANTITY.shrinks(each, True), 200):
            assert size(simpler) < size(each)


@pytest.mark.parametrize(
    ("sent", "choices", "reason"),
    [
        (case("1", places=6), {}, "6 decimal places"),
        (case("1 Gi"), {}, "some systems give it a meaning"),
        (case("1e999999999"), {}, "hours"),
        (case("1", "1e4294967296"), {}, "hours"),
        (case("-1"), PLAIN, "a sign"),
        (case("1.0"), PLAIN, "a decimal point"),
        (case("1e1"), PLAIN, "an exponent"),
        (case("1000m"), PLAIN, "the unit m"),
    ],
)
def test_cases_outside_the_dialect(sent, choices, reason):
    assert reason in QUANTITY.outside(sent, dialect(**choices))


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"roundng": "up"}, "did you mean 'rounding'"),
        ({"rounding": "nearest"}, "dialect.quantity.rounding"),
        ({"units": ["GB"]}, "unknown value 'GB'"),
        ({"places": []}, "at least one"),
        ({"places": [19]}, "at most 18"),
        ({"print": "no"}, "true or false"),
    ],
)
def test_a_bad_dialect_is_named(choices, message):
    with pytest.raises(Invalid, match=re.escape(message)):
        dialect(**choices)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ({"counts": [1], "sum": 1}, "'printed' is missing"),
        ({"counts": [], "printed": ["1"], "sum": 1}, "has 0 items for 1 texts"),
        ({"counts": [True], "printed": ["1"], "sum": 1}, "result.counts[0]"),
        ({"counts": [1], "printed": [1], "sum": 1}, "result.printed[0]"),
        ({"counts": [1], "printed": ["1"], "sum": "1"}, "result.sum"),
    ],
)
def test_a_misshapen_answer_is_named(answer, message):
    with pytest.raises(Invalid, match=re.escape(message)):
        QUANTITY.read_answer(case("1"), answer, dialect())


@pytest.mark.parametrize(("texts", "message"), [([], "at least one"), (["1" * 201], "longer than")])
def test_a_bad_case_is_named(texts, message):
    with pytest.raises(Invalid, match=message):
        case(*texts)


@settings(derandomize=True, database=None, deadline=None)
@given(quantities({"quantity": {"negative": False}}, places=3))
def test_the_strategy_gives_each_text_its_value(quantity):
    text, value = quantity
    assert QuantityReader().value(text) == value >= 0

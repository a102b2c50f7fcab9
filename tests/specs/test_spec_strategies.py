import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

from fitlaws import strategies
from fitlaws.adapters.reference import Reference
from fitlaws.errors import Invalid

DIALECT = Reference.dialect
QUICK = settings(derandomize=True, database=None, deadline=None, max_examples=40)


@QUICK
@given(strategies.specs(DIALECT, nonsense=False), st.data())
def test_the_reference_takes_any_sensible_spec_and_its_offers(spec, data):
    assert all("result" in outcome for outcome in Reference().spec(["parse", "normalise"], spec))
    offer = data.draw(strategies.offers(spec, DIALECT))
    assert offer["resources"]["disk"] >= 1


def test_hypothesis_shrinks_a_spec_to_its_oddity():
    def has_null(spec):
        return None in (spec.get("resources") or {}).values()

    spec = find(strategies.specs(), has_null, settings=settings(QUICK, max_examples=500))
    assert list(spec["resources"].values()) == [None]


def test_offers_for_a_spec_outside_the_dialect_are_an_error():
    with pytest.raises(Invalid, match="no kind 'gpu'"):
        strategies.offers({"resources": {"gpu": 1}})

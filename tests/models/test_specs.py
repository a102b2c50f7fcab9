from fractions import Fraction

import pytest

from fitlaws_models import specs
from fitlaws_models.specs import InvalidSpec, Kind, Offer, Range, Rules

ANY = Range(Fraction(0), None)


def at_least(amount):
    return Range(Fraction(amount), None)


RULES = Rules(
    kinds={
        "cpu": Kind(at_least(2), at_least(2), at_least(1), Fraction(1, 10), {}, divided=True),
        "disk": Kind(ANY, ANY, ANY, Fraction(1), {"GB": Fraction(1024)}, divided=False),
        "gpu": Kind(ANY, at_least(1), ANY, Fraction(1), {}, divided=True),
    },
    describes={"vendor": "gpu"},
    exact=False,
    group_defaults=True,
)


def demand(**written):
    [request] = specs.demand(specs.parse(written, RULES), RULES)
    return request


def test_unset_null_zero_and_default_are_four_specs_before_and_after_storage():
    parsed = [specs.parse({"resources": it}, RULES) for it in ({}, {"cpu": None}, {"cpu": 0}, {"cpu": 2})]
    assert len({specs.dump(spec) for spec in parsed}) == 4
    assert [specs.load(specs.dump(spec), RULES) for spec in parsed] == parsed
    assert [specs.demand(spec, RULES)[0].resources["cpu"].min for spec in parsed] == [2, 1, 0, 2]


def test_units_and_fractions_are_exact():
    wanted = demand(resources={"disk": {"min": "0.5GB", "max": 600}, "cpu": 0.1}).resources
    assert wanted["disk"] == Range(512, 600)
    assert wanted["cpu"] == at_least("1/10")


@pytest.mark.parametrize(
    ("need", "cause"),
    [
        (-1, "negative"),
        ("nan", "not a finite"),
        ({"max": "inf"}, "not a finite"),
        ({"min": 2, "max": 1}, "ends before"),
        ({"max": 0.25}, "multiple"),
    ],
)
def test_nonsense_is_refused_in_a_group_too(need, cause):
    with pytest.raises(InvalidSpec, match=cause):
        specs.parse({"groups": [{}, {"resources": {"cpu": need}}]}, RULES)


def test_groups_inherit_nothing():
    assert demand(resources={"cpu": 8}, groups=[{}]) == demand()


def test_a_vendor_implies_a_device_unless_the_count_says_otherwise():
    bare = Offer({"cpu": 2}, {})
    assert not specs.fits(demand(attributes={"vendor": "amd"}), bare, RULES)
    optional = demand(resources={"gpu": 0}, attributes={"vendor": "amd"})
    assert specs.fits(optional, bare, RULES)
    assert not specs.fits(optional, Offer({"cpu": 2, "gpu": 1}, {"vendor": "nvidia"}), RULES)


def test_shares_split_only_what_is_divided():
    request = demand(resources={"cpu": {"min": 2, "max": 2}, "disk": 100})
    offer = Offer({"cpu": 8, "disk": 100}, {})
    assert [specs.fits_shares(request, offer, shares, RULES) for shares in (2, 4)] == [False, True]


def test_combining_intersects():
    first = demand(resources={"cpu": {"max": 4}}, attributes={"zone": {"in": ["a", "b"]}})
    second = demand(resources={"cpu": 3}, attributes={"zone": {"not_in": ["a"]}})
    assert specs.combine(first, second) == demand(
        resources={"cpu": {"min": 3, "max": 4}}, attributes={"zone": "b"}
    )

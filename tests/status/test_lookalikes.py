from types import SimpleNamespace

import pytest

from fitlaws.adapters.base import read_hello
from fitlaws.adapters.python import PythonAdapter
from fitlaws.errors import FitlawsError


def method():
    pass


def lookalikes(**members):
    return PythonAdapter(SimpleNamespace(quantity=method, **members), 60).hello.lookalikes


@pytest.mark.parametrize(
    ("name", "op"),
    [
        ("enfroce", "enforce"),
        ("Enforce", "enforce"),
        ("hasResource", "has_resource"),
        ("has_resources", "has_resource"),
        ("parse_resource", "parse_resources"),
        ("macth", "match"),
    ],
)
def test_a_near_miss_is_named(name, op):
    assert lookalikes(**{name: method}) == {op: name}
    assert lookalikes(**{name: method, op: method}) == {}
    assert read_hello({"name": "it", "operations": ["quantity", name]}).lookalikes == {op: name}
    hint = f"is '{name}' meant to be '{op}'"
    with pytest.raises(FitlawsError, match=hint):
        read_hello({"name": "it", "operations": [name]})
    for listing in ({}, {"operations": [op]}):
        with pytest.raises(FitlawsError, match=hint):
            PythonAdapter(SimpleNamespace(**{name: method}, **listing), 60)


def test_helpers_are_not():
    helpers = dict.fromkeys(["_enforce", "force", "specs", "matches", "patch", "get_resources"], method)
    assert lookalikes(enforcer=object(), Enforcer=dict, History=list, **helpers) == {}

import re
from pathlib import Path
from typing import get_args

import pytest
from attrs import fields_dict

from fitlaws.core.registry import read_dialect
from fitlaws.core.wire import decode
from fitlaws.domains.specs.dialect import Attribute, Feature, Kind, SpecDialect, spec_dialect
from fitlaws.errors import Invalid

MANUAL = (Path(__file__).parents[2] / "docs" / "specs.md").read_text(encoding="utf-8")


def read(choices):
    return spec_dialect(read_dialect({"spec": choices}, "spec"))


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"range": True}, "did you mean 'ranges'"),
        ({"kinds": {}}, "at least one kind"),
        ({"kinds": {"cpu": {"step": 0}}}, "kinds.cpu.step: expected a number above 0"),
        ({"kinds": {"cpu": {"step": 2, "least": 1}}}, "multiples of 'step'"),
        ({"kinds": {"cpu": {"default": "1GB"}}}, "kinds.cpu.default: expected a number"),
        ({"kinds": {"cpu": {"default": {"max": 2}}}}, "kinds.cpu.default: a range needs 'ranges'"),
        ({"kinds": {"cpu": {"default": 3, "step": 2}}}, "kinds.cpu.default: 3 is no amount"),
        ({"kinds": {"cpu": {"units": {"1k": 1000}}}}, "not made of letters"),
        ({"kinds": {"cpu": {"of": "cpu"}}}, "kinds.cpu.of"),
        ({"attributes": {"arch": {}}}, "arch.values: at least one value"),
        ({"attributes": {"cpu": {"values": ["x"]}}}, "'cpu' is there twice"),
        ({"options": {"image": "ubuntu"}}, "options.image: expected a list"),
        ({"steps": ["dump"]}, "go together"),
        ({"routes": {"blocks": "share"}}, "first route"),
        ({"accepts": ["zero"], "refuses": ["zero"]}, "'zero' is in 'accepts' too"),
    ],
)
def test_a_wrong_choice_is_named(choices, message):
    with pytest.raises(Invalid, match=re.escape(message)):
        read(choices)


def test_the_manual_has_every_choice_and_feature():
    names = [*fields_dict(SpecDialect), *fields_dict(Kind), *fields_dict(Attribute), *get_args(Feature)]
    assert [name for name in names if f"`{name}`" not in MANUAL] == []


def test_the_manuals_dialect_is_valid():
    [example] = re.findall(r'```json\n(\{"spec".*?)```', MANUAL, re.DOTALL)
    assert read(decode(example)["spec"]).kinds["memory"].units["GB"] == 1024
